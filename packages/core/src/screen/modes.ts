import type { Terminal } from "@xterm/headless";
import { hiddenState } from "./xterm.js";

/** What the program has asked of the terminal. */
export interface Modes {
  applicationCursor: boolean;
  applicationKeypad: boolean;
  bracketedPaste: boolean;
  altScreen: boolean;
  mouse: boolean;
  focusEvents: boolean;
  cursorHidden: boolean;
}

export function modesOf(terminal: Terminal): Modes {
  const { modes } = terminal;
  return {
    applicationCursor: modes.applicationCursorKeysMode,
    applicationKeypad: modes.applicationKeypadMode,
    bracketedPaste: modes.bracketedPasteMode,
    altScreen: terminal.buffer.active.type === "alternate",
    mouse: modes.mouseTrackingMode !== "none",
    focusEvents: modes.sendFocusMode,
    cursorHidden: hiddenState(terminal).cursorHidden,
  };
}
