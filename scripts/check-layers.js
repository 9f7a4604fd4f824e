// `npm run check:layers [-- ROOT]`. The rules are in layers/rules.js.
import { resolve } from "node:path";
import { checkLayers } from "./layers/check.js";
import { fail } from "./lib/run.js";
import { ROOT } from "./lib/workspace.js";

const problems = checkLayers(resolve(process.argv[2] ?? ROOT));
if (problems.length > 0) fail(problems.join("\n"));
console.log("The layers are in order.");
