#!/usr/bin/env node
process.argv.splice(2, 0, "http");
await import("./ptykeep.js");
