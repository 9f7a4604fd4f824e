// For ptykeep's own packages, which always share this one's version. Not a public interface.

export { checkNative } from "./host/local/check-native.js";
export { removeStaleFolders } from "./host/local/folder-places.js";
export { leaveTree } from "./host/local/leftovers.js";
export { withoutTreeMarks } from "./host/local/tree-marks.js";
export * from "./index.js";
export { encodeControl, encodeKeys, type KeyModes } from "./keys/encode.js";
export { type EndTreesOptions, endTrees } from "./processes/end-trees.js";
export { DEFAULT_GRACE_MS, escalate } from "./processes/escalate.js";
export { parseSignal, signalName } from "./processes/signals.js";
export type { Modes } from "./screen/modes.js";
export { QueryFilter } from "./screen/queries.js";
export { Screen, type ScreenOptions } from "./screen/screen.js";
export { diffScreens, type ScreenDiff } from "./screen/snapshot.js";
export type { ScreenView } from "./screen/view.js";
export { type Evidence, judge, type Verdict } from "./state/judge.js";
