#!/usr/bin/env node
import { main } from "@ptykeep/cli";

await main(process.argv.slice(2));
