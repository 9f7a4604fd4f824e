#!/usr/bin/env node
// Every CLI call passes through here, so this file imports nothing but the app that it picks.
const args = process.argv.slice(2);
const app = args[0] === "mcp" || args[0] === "http" ? args.shift() : "cli";

/** @type {{ main(args: string[]): Promise<void> }} */
const { main } = await import(`../dist/${app}.js`);
await main(args);
