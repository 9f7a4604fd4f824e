import { DEFAULT_COLOUR, type Span } from "./rows.js";

export interface Highlight {
  row: number;
  text: string;
}

/** A background on more rows than this is a panel or a diff, and no selection. */
const MAX_SELECTED_ROWS = 3;
/** This many patches in one row are a legend of keys, as at the foot of nano. */
const LEGEND_PATCHES = 4;

/** The foreground and background pairs that `ls` gives to sticky folders, setuid files, devices and the like. */
const LS_COLOURS = new Set(["4/2", "0/2", "7/4", "7/1", "0/3", "0/1", "3/0", "1/0"]);

/** The rows, or the parts of rows, that inverse video or a background sets apart. */
export function findHighlights(rows: readonly Span[][], fullScreen: boolean): Highlight[] {
  const cells = new Map<number, number>();
  const rowCounts = new Map<number, number>();
  for (const spans of rows) {
    for (const span of spans) cells.set(backdrop(span), (cells.get(backdrop(span)) ?? 0) + span.width);
    for (const key of new Set(spans.map(backdrop))) rowCounts.set(key, (rowCounts.get(key) ?? 0) + 1);
  }
  const [usual] = [...cells].reduce((most, entry) => (entry[1] > most[1] ? entry : most));
  const standsOut = (span: Span): boolean => {
    const key = backdrop(span);
    if (key === usual || key === DEFAULT_COLOUR) return false;
    if (span.inverse) return true;
    if (!fullScreen && LS_COLOURS.has(`${span.foreground}/${span.background}`) && !span.text.includes(" "))
      return false;
    return (rowCounts.get(key) ?? 0) <= MAX_SELECTED_ROWS;
  };

  return rows.flatMap((spans, row) => {
    const patches = patchesOf(spans, standsOut);
    if (patches.length === 0 || patches.length >= LEGEND_PATCHES) return [];
    const whole = spans.map((span) => span.text).join("");
    const marked = letters(patches.join(""));
    if (marked > 0 && marked === letters(whole)) return [{ row, text: whole.trim() }];
    // One cell is a drawn cursor. Outside a full screen, a small coloured patch is a badge such as PASS.
    const isBadge = !fullScreen && marked * 2 < letters(whole) && !spans.some((span) => span.inverse);
    if (marked < 2 || isBadge) return [];
    // Of two buttons in a row, only the patch says which is chosen.
    return [{ row, text: patches.join(" ") }];
  });
}

/** A key for the colour behind the text. */
function backdrop(span: Span): number {
  return span.inverse ? -3 - span.foreground : span.background;
}

function patchesOf(spans: readonly Span[], standsOut: (span: Span) => boolean): string[] {
  const text = spans.map((span) => (standsOut(span) ? span.text : "\n")).join("");
  return text
    .split("\n")
    .map((patch) => patch.trim())
    .filter((patch) => patch !== "");
}

function letters(text: string): number {
  return text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
}
