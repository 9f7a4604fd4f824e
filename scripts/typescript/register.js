// `node --import ./scripts/typescript/register.js FILE.ts` runs TypeScript on any Node that we support.
import { register } from "node:module";

register("./hooks.js", import.meta.url);
