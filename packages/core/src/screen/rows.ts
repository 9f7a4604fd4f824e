import type { IBuffer, IBufferCell, IBufferLine } from "@xterm/headless";

/** A stretch of a row whose cells look alike. Colours are -1 for the default, 0 to 255, or above for RGB. */
export interface Span {
  text: string;
  width: number;
  foreground: number;
  background: number;
  inverse: boolean;
  /** Bold or underlined. */
  strong: boolean;
  dim: boolean;
}

export const DEFAULT_COLOUR = -1;
const RGB = 0x1000000;

export function rowTexts(buffer: IBuffer): string[] {
  return Array.from({ length: buffer.length }, (_, y) =>
    trimSpaces(buffer.getLine(y)?.translateToString(true) ?? ""),
  );
}

/** Unlike `trimEnd`, keeps a no-break space, and unlike a pattern it takes linear time. */
export function trimSpaces(text: string): string {
  let end = text.length;
  while (end > 0 && text[end - 1] === " ") end--;
  return text.slice(0, end);
}

export function spansOf(line: IBufferLine, cell: IBufferCell): Span[] {
  const spans: Span[] = [];
  let span: Span | undefined;
  for (let x = 0; x < line.length; x++) {
    line.getCell(x, cell);
    const width = cell.getWidth();
    if (width === 0) continue;
    const foreground = cell.getFgColor() + (cell.isFgRGB() ? RGB : 0);
    const background = cell.getBgColor() + (cell.isBgRGB() ? RGB : 0);
    const inverse = cell.isInverse() !== 0;
    const strong = cell.isBold() !== 0 || cell.isUnderline() !== 0;
    const dim = cell.isDim() !== 0;
    if (
      span?.foreground !== foreground ||
      span.background !== background ||
      span.inverse !== inverse ||
      span.strong !== strong ||
      span.dim !== dim
    ) {
      span = { text: "", width: 0, foreground, background, inverse, strong, dim };
      spans.push(span);
    }
    span.text += cell.getChars() || " ";
    span.width += width;
  }
  return spans;
}
