// `npm start -s -- ARGS`: sets up, then becomes ptykeep, so that stdio, signals and the exit code are its own.
import { delimiter, join } from "node:path";
import { ROOT } from "./lib/workspace.js";
import { ensureBuilt } from "./setup/setup.js";

/**
 * npm runs a script in the package's folder, with our development tools at the front of PATH.
 * Sessions take both from this process, and should have the caller's.
 * @returns {void}
 */
function returnToCaller() {
  const { INIT_CWD, PATH = "" } = process.env;
  if (!INIT_CWD || process.cwd() !== ROOT) return;
  process.chdir(INIT_CWD);
  process.env.PWD = INIT_CWD;
  const folders = PATH.split(delimiter);
  const lastAdded = folders.findIndex((folder) => folder.endsWith("/node-gyp-bin"));
  process.env.PATH = folders.slice(lastAdded + 1).join(delimiter);
}

await ensureBuilt();
returnToCaller();
process.argv[1] = join(ROOT, "bin/ptykeep.js");
await import("../bin/ptykeep.js");
