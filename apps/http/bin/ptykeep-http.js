#!/usr/bin/env node
import { main } from "@ptykeep/http";

await main(process.argv.slice(2));
