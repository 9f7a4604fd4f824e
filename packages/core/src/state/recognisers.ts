import type { ScreenView } from "../screen/view.js";
import type { TerminalState } from "../session/results.js";
import type { ProgramKind } from "./programs.js";

/** What a recogniser may look at. */
export interface Scene {
  view: ScreenView;
  /** The cursor's line up to the cursor. Empty when nothing has been drawn lately, since old text never decides. */
  prompt: string;
  /** The last line of text, when the cursor is at the start of the empty line below it. Empty when old, too. */
  lineAbove: string;
  /** Whether anything has been drawn since the command began or since the last input. */
  fresh: boolean;
  kind: ProgramKind | undefined;
  /** The program behind the prompt has no known name, as through a relay. */
  hidden: boolean;
  /** The program takes keys one at a time. Undefined where that cannot be seen. */
  raw: boolean | undefined;
  /** The kernel shows a blocked read, so the only question is what kind of wait it is. */
  reading: boolean;
}

export interface Recogniser {
  state: TerminalState;
  /** What was seen, as it reads in a reason. */
  sees: string;
  matches(scene: Scene): boolean;
  /** The screen, and not the output, is what the caller needs. */
  showScreen?: true;
  /** A busy program can look like this for a moment, so short of a blocked read it counts only after a silence. */
  weak?: true;
}

const PASSWORD =
  /\b(?:pass(?:word|phrase|code| phrase)|passwort|mot de passe|contraseña|senha|pin|otp|(?:verification|security|authentication|one-time|2fa|mfa) code|(?:api|access|secret) (?:key|token)|token|secret)\b[^:?]*(?::[^:]*)?[:?›»>]\s*[*•]*$|(?:密码|パスワード|пароль)[^:：]*[:：]\s*$/i;
/** A password is mentioned, and something else is asked for. */
const NOT_PASSWORD =
  /\b(?:password|token|secret|key) (?:file|name|length|hint|path|policy)\b|^\W*(?:user ?name|login)\b/i;
const CHOICES =
  /[[(]\s*y(?:es)?\s*(?:[/|,]|or)\s*no?\b[^\])]*(?:\][^\])]*)?[\])]+|[[(]no?\s*[/|]\s*y(?:es)?[\])]|\by(?:es)?\/no?\b|\[y\]es\b|\(y(?:es)?\)|'yes', 'no'/i;
const CONFIRM = new RegExp(`(?:${CHOICES.source})[^\\n]{0,40}?[\\s:?>›»]*$`, "i");
const YES_OR_NO =
  /^(?:rm|cp|mv|ln): .*\?\s*$|\b(?:are you sure|do you (?:really )?(?:want|wish)|would you like|continue|proceed|overwrite|is this ok)\b[^?]*\?\s*$/i;
const OPEN_QUESTION = /^\W*(?:what|which|where|who|how|when)\b/i;
const REPL =
  /^(?:>>>|\(Pdb\+*\)|\((?:gdb|lldb|Cmd)\)|i?pdb>|In \[\d+\]:|\s*\.\.\.[:>]|(?:sqlite|mysql|irb|pry|ghci|iex|julia|jshell|sftp|ftp|debug|MariaDB)\b[^>]{0,40}>|\w+[=-][*!]?[#>]|\s*DB<+\d+>+)(?: |$)/;
const SHELL =
  /(?:\$|(?<![#\s]\s?)#|^#|[\])~/] #|(?<![\d\s])%|^%|[^\d\s] %|\w@\S+ .*%|[❯➜λ]|\w@[\w.-]+[ :].*>)\s?$|^➜ .* $/;
const PAGER =
  /^(?::|.*\(END\).*|\s*-+\s?More\s?-+.*|lines \d+-\d+.*|.*\(press h for help or q to quit\).*|.*\(press RETURN\))\s*$/i;
const PRESS_A_KEY = /\b(?:press|hit)\b.{0,24}\b(?:key|enter|return|space)\b|--Type <RET>/i;
const QUESTION = /[:?>›»：？]\s*$|[:?] ?[[(][^\])]*[\])]\s*$|\[[^\]]*\] $|^\? \S/;
const PROGRESS = /[\u2800-\u28ff◐◓◑◒█▓▒░]|(?:\.\.\.|…)\s*$|\d\s?%|^\s*[-\\|/](?:\s|$)|\s[-\\|/]\s*$|[=#]{3}/;

const isDrawn = ({ view }: Scene): boolean => view.lines.some((line) => line !== "");
const isFullScreen = (scene: Scene): boolean =>
  scene.view.modes.altScreen && scene.kind !== "multiplexer" && scene.raw !== false && isDrawn(scene);
const isAtRest = ({ prompt }: Scene): boolean => prompt.trim() !== "" && !PROGRESS.test(prompt);

function looksLikeEditor({ view }: Scene): boolean {
  const { lines } = view;
  return (
    lines.filter((line) => line === "~").length >= 2 ||
    lines
      .slice(-2)
      .some((line) => /^-- (?:INSERT|VISUAL|REPLACE)|^\^G (?:Get )?Help|^".+" .*\d+L, \d+[BC]/.test(line))
  );
}

function isShellPrompt(scene: Scene): boolean {
  const { prompt, kind, hidden, raw, view } = scene;
  if (hidden) return SHELL.test(prompt);
  if (kind !== "shell") return false;
  // A shell's `read` builtin has the shell's name too. Its line editor turns on bracketed paste.
  if (raw === false) return /[$#] $/.test(prompt);
  return (
    SHELL.test(prompt) || (view.modes.bracketedPaste && prompt !== "" && !/[:?]\s*$|^[\w ]*> $/.test(prompt))
  );
}

/** The first that matches names the wait. To teach ptykeep a prompt, add a row here and one to the situations. */
export const RECOGNISERS: readonly Recogniser[] = [
  {
    state: "editor",
    sees: "an editor",
    showScreen: true,
    matches: (scene) =>
      scene.kind === "editor" &&
      scene.raw !== false &&
      (scene.view.modes.altScreen || scene.view.modes.applicationCursor || scene.reading) &&
      isDrawn(scene),
  },
  {
    state: "pager",
    sees: "a pager",
    showScreen: true,
    matches: (scene) => {
      const { kind, view, prompt, raw, reading, hidden } = scene;
      if (raw === false) return false;
      if (kind !== "pager") return PAGER.test(prompt) && (hidden || prompt.trim() !== ":");
      // Until its input has filled the screen, less polls the terminal too, with no prompt up.
      return reading || (view.beforeCursor !== "" && !view.beforeCursor.includes("Waiting for data"));
    },
  },
  {
    state: "editor",
    sees: "an editor",
    showScreen: true,
    matches: (scene) => (isFullScreen(scene) || scene.kind === "multiplexer") && looksLikeEditor(scene),
  },
  {
    state: "pager",
    sees: "a pager",
    showScreen: true,
    // less begins with the file's name, in inverse video on the last row.
    matches: (scene) => {
      const { cursorY, lines } = scene.view;
      if (!scene.hidden || cursorY !== lines.length - 1 || !scene.view.modes.applicationCursor) return false;
      return scene.view.highlights.some(({ row, text }) => row === cursorY && text === scene.prompt.trim());
    },
  },
  {
    state: "repl",
    sees: "a REPL prompt",
    matches: (scene) => REPL.test(scene.prompt) && !isFullScreen(scene),
  },
  { state: "confirm", sees: "a yes/no question", matches: ({ prompt }) => CONFIRM.test(prompt) },
  {
    state: "password",
    sees: "a password prompt",
    matches: ({ prompt }) => PASSWORD.test(prompt) && !NOT_PASSWORD.test(prompt),
  },
  {
    state: "unknown",
    sees: "a menu",
    showScreen: true,
    matches: ({ view, fresh, raw }) =>
      raw !== false && (fresh || view.modes.cursorHidden) && view.menuRow !== undefined,
  },
  {
    state: "confirm",
    sees: "a yes/no question",
    matches: ({ prompt }) => YES_OR_NO.test(prompt) && !OPEN_QUESTION.test(prompt),
  },
  {
    state: "ready",
    sees: "a shell prompt",
    matches: (scene) => isShellPrompt(scene) && !(isFullScreen(scene) && !scene.hidden),
  },
  {
    state: "unknown",
    sees: "a full screen",
    showScreen: true,
    matches: (scene) => {
      const { cursorHidden, applicationCursor } = scene.view.modes;
      // top stays on the normal screen.
      const isMonitor = scene.kind === "monitor" || (scene.hidden && applicationCursor);
      return isFullScreen(scene) || (isMonitor && cursorHidden && scene.raw !== false && isDrawn(scene));
    },
  },
  {
    state: "repl",
    sees: "a REPL prompt",
    matches: ({ prompt, kind, hidden }) =>
      kind !== "shell" &&
      (/^\S*(?<![=-])> ?$|^\.\.\. +$/.test(prompt) ||
        (!hidden && /^\S*[$#] $/.test(prompt)) ||
        (kind === "repl" && /^(?:>|\.\.\.|\|) /.test(prompt))),
  },
  {
    state: "unknown",
    sees: "a request for a key",
    matches: ({ prompt }) =>
      PRESS_A_KEY.test(prompt) && !/\bto (?:show|quit|stop|exit|restart)\b/i.test(prompt),
  },
  {
    state: "unknown",
    sees: "a question",
    matches: (scene) => QUESTION.test(scene.prompt) && isAtRest(scene),
  },
  {
    state: "confirm",
    sees: "a yes/no question",
    weak: true,
    matches: ({ lineAbove }) => CONFIRM.test(lineAbove) && /[\])?:]$/.test(lineAbove),
  },
  {
    state: "password",
    sees: "a password prompt",
    matches: ({ lineAbove, reading }) => reading && PASSWORD.test(lineAbove) && !NOT_PASSWORD.test(lineAbove),
  },
  {
    state: "unknown",
    sees: "a line editor",
    matches: (scene) =>
      scene.raw !== false &&
      scene.view.modes.bracketedPaste &&
      !scene.view.modes.cursorHidden &&
      scene.kind !== "multiplexer" &&
      isAtRest(scene),
  },
  {
    state: "unknown",
    sees: "a prompt",
    weak: true,
    matches: (scene) => scene.raw === true && !scene.view.modes.cursorHidden && isAtRest(scene),
  },
];
