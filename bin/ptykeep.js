#!/usr/bin/env node
// Every CLI call passes through here, so this file loads nothing but the app that it picks.
// This folder is CommonJS: Node's loader of ES modules would add a tenth to each call.
const args = process.argv.slice(2);
const app = args[0] === "mcp" || args[0] === "http" ? args.shift() : "cli";

if (app === "cli") require(`../dist/${app}.cjs`).main(args);
else import(`../dist/${app}.js`).then(({ main }) => main(args));
