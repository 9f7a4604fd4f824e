#!/usr/bin/env node
process.argv.splice(2, 0, "http");
require("./ptykeep.js");
