#!/usr/bin/env node
// Every CLI call passes through here, so this file loads nothing but the app that it picks.
// This folder is CommonJS: Node's loader of ES modules would add a tenth to each call.
const args = process.argv.slice(2);
const app = args[0] === "mcp" || args[0] === "http" ? args.shift() : "cli";

async function load() {
  return app === "cli" ? require(`../dist/${app}.cjs`) : import(`../dist/${app}.js`);
}

/** @param {unknown} error */
function explain(error) {
  if (require("node:fs").existsSync(`${__dirname}/../dist`)) throw error;
  console.error("ptykeep: This checkout is not built. In it, run: npm run build");
  process.exitCode = 1;
}

load().then(({ main }) => main(args), explain);
