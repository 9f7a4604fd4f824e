// Runs one group, and sends its rows to main.ts.
import { GROUPS } from "./groups/index.js";
import { Stage } from "./support/stage.js";

const stage = new Stage();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"])
  process.on(signal, () => void stage.close().finally(() => process.exit(1)));

try {
  for await (const row of GROUPS[process.argv[2] ?? ""]?.(stage) ?? [])
    await new Promise((resolve) => process.send?.(row, resolve));
} catch (error) {
  console.error(error);
  process.exitCode = 1;
}
await stage.close();
process.exit();
