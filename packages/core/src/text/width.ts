import unicode11 from "@xterm/addon-unicode11";

interface WidthTable {
  wcwidth(codePoint: number): number;
}

const TAB = 0x09;
const TAB_STOP = 8;
const FIRST_COMBINING = 0x300;

/** Marks past this many UTF-16 units start a cell of their own, so that a row's size has a bound. */
export const MAX_CELL_LENGTH = 32;

let table: WidthTable | undefined;

/** The screen's own table, so that text and screen agree on where a line wraps. */
function loadTable(): WidthTable {
  let loaded: WidthTable = { wcwidth: () => 1 };
  const register = (provider: WidthTable): void => {
    loaded = provider;
  };
  new unicode11.Unicode11Addon().activate({ unicode: { register } } as never);
  return loaded;
}

/** The cells that a character takes when the cursor is at `col`. */
export function widthAt(codePoint: number, col: number, cols: number): number {
  if (codePoint === TAB) {
    const from = col < cols ? col : 0;
    return Math.min(TAB_STOP - (from % TAB_STOP), cols - from);
  }
  if (codePoint < FIRST_COMBINING) return 1;
  table ??= loadTable();
  return table.wcwidth(codePoint);
}

const NOT_ONE_CELL_EACH = /[^ -\u02ff]/;

/** Where the last `count` rows of one wrapped line begin in it; 0 when it has no more than that. */
export function startOfLastRows(line: string, count: number, cols: number): number {
  if (!NOT_ONE_CELL_EACH.test(line)) return Math.max(0, Math.ceil(line.length / cols) - count) * cols;
  const starts = [0];
  let col = 0;
  let cellLength = MAX_CELL_LENGTH;
  for (let index = 0; index < line.length; ) {
    const codePoint = line.codePointAt(index) as number;
    const length = codePoint > 0xffff ? 2 : 1;
    const width = widthAt(codePoint, col, cols);
    if (width === 0 && cellLength < MAX_CELL_LENGTH) {
      cellLength += length;
    } else {
      if (col + (width || 1) > cols) {
        starts.push(index);
        col = 0;
      }
      col += width || 1;
      cellLength = length;
    }
    index += length;
  }
  return starts.at(-count) ?? 0;
}
