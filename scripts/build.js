// `npm run build`
import { ensureBuilt } from "./setup/setup.js";

await ensureBuilt({ force: true });
