// `npm run bench -- [--markdown] [GROUP...]`. The method is in docs/performance.md.
import { fork } from "node:child_process";
import { once } from "node:events";
import { cpus, loadavg, type } from "node:os";
import { GROUPS } from "./groups/index.js";
import { asMarkdown, asText, isMissed, type Row } from "./support/report.js";

const args = process.argv.slice(2);
const markdown = args.includes("--markdown");
const chosen = args.filter((arg) => arg !== "--markdown");
const unknown = chosen.find((name) => !Object.hasOwn(GROUPS, name));
if (unknown !== undefined) {
  console.error(
    `There is no group ${unknown}. Give --markdown, or any of: ${Object.keys(GROUPS).join(" ")}.`,
  );
  process.exit(2);
}

// With --markdown, stdout holds the table alone.
const say = markdown ? console.error : console.log;
const load = loadavg()[0]?.toFixed(1);
say(`${cpus().length} x ${cpus()[0]?.model}, ${type()}, Node ${process.version}, load ${load}`);

const rows: Row[] = [];
for (const name of chosen.length > 0 ? chosen : Object.keys(GROUPS)) {
  say(`\n${name}`);
  // A process of its own, so that no group inherits another's heap.
  const worker = fork(new URL("./worker.ts", import.meta.url), [name]);
  worker.on("message", (row: Row) => {
    rows.push(row);
    say(asText(row));
  });
  const [code] = await once(worker, "close");
  if (code !== 0) process.exitCode = 1;
}

const goals = rows.filter((row) => row.most !== undefined);
say(`\n${goals.length - goals.filter(isMissed).length} of ${goals.length} goals met`);
if (process.exitCode) say("A group FAILED, so its figures are missing.");
if (markdown) console.log(asMarkdown(rows));
