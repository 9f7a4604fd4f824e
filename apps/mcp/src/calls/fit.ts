import type { WireResult } from "@ptykeep/service/client";

/**
 * The SDK's client hangs up on a message over 10 MiB. A result goes out twice, and once of those it may be
 * JSON inside JSON, which at worst doubles it. The largest ordinary output still fits whole.
 */
const MAX_RESULT_BYTES = 3_000_000;

const NOTICE =
  "This result was too large for one message, so its longest parts were cut. Read output in pages with read_output.";

function clipText(text: string, most: number): string {
  if (text.length <= most) return text;
  const head = text.slice(0, most / 2).replace(/[\ud800-\udbff]$/, "");
  const tail = text.slice(-most / 2).replace(/^[\udc00-\udfff]/, "");
  return `${head}\n[${text.length - head.length - tail.length} characters left out]\n${tail}`;
}

/** Keeps at most this many characters of each string, and items of each list. */
function clip(value: unknown, most: number): unknown {
  if (typeof value === "string") return clipText(value, most);
  if (Array.isArray(value)) return value.slice(0, most).map((item) => clip(item, most));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).slice(0, most);
  return Object.fromEntries(entries.map(([key, item]) => [key, clip(item, most)]));
}

function fits(result: WireResult): boolean {
  return Buffer.byteLength(JSON.stringify(result)) <= MAX_RESULT_BYTES;
}

/** The result itself, unless it could break the connection. */
export function fitResult(result: WireResult): WireResult {
  if (fits(result)) return result;
  let cut = result;
  for (let most = 2 ** 21; !fits(cut); most /= 2) cut = clip(result, most) as WireResult;
  if (cut.output !== result.output) {
    const lost = Buffer.byteLength(result.output ?? "") - Buffer.byteLength(cut.output ?? "");
    cut = { ...cut, output_truncated: true, dropped_bytes: (result.dropped_bytes ?? 0) + Math.max(lost, 0) };
  }
  return { ...cut, notices: [...(cut.notices ?? []), NOTICE] };
}
