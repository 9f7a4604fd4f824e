export interface Row {
  work: string;
  value: number;
  /** Default `ms`. */
  unit?: string;
  against?: { name: string; value: number };
  /** The goal: the most that the ratio may be, or the value where nothing is compared. */
  most?: number;
}

export function isMissed({ value, against, most = Infinity }: Row): boolean {
  return !(value / (against?.value ?? 1) <= most);
}

function round(value: number): string {
  return value >= 100 ? value.toFixed(0) : value.toFixed(value >= 10 ? 1 : 2);
}

function cells(row: Row): string[] {
  const { work, value, unit = "ms", against, most } = row;
  return [
    work,
    `${round(value)} ${unit}`,
    against ? `${against.name}: ${round(against.value)} ${unit}` : "",
    against ? round(value / against.value) : "",
    most === undefined ? "" : `≤ ${most}${against ? "" : ` ${unit}`}`,
    most === undefined ? "" : isMissed(row) ? "MISSED" : "met",
  ];
}

export function asText(row: Row): string {
  const widths = [52, 10, 46, 6, 9];
  const padded = cells(row).map((cell, column) => cell.replaceAll("`", "").padEnd(widths[column] ?? 0));
  return `  ${padded.join(" ").trimEnd()}`;
}

export function asMarkdown(rows: Row[]): string {
  const head = ["Work", "ptykeep", "Against", "Ratio", "Goal", "Result"];
  return [head, head.map(() => "---"), ...rows.map(cells)]
    .map((line) => `| ${line.join(" | ")} |`)
    .join("\n");
}
