// For ptykeep's own packages, which always share this one's version. Not a public interface.
export { IDENTITY_WORDS, parseIdentity } from "./detect.js";
export * from "./dialect.js";
export { dialectFor } from "./dialects/index.js";
export { mayChangeState } from "./effects.js";
export * from "./index.js";
export * from "./marks.js";
export { toLines } from "./words.js";
