#!/usr/bin/env node
import { main } from "@ptykeep/mcp";

await main(process.argv.slice(2));
