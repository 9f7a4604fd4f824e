/** The way round everything that ssh2 cannot do. */
export const USE_OPENSSH = 'open a session with argv: ["ssh", HOST], and run commands in it with adopt: true';

/** Text from a server, made safe to show: it cannot move the cursor or rewrite a question. */
export function printable(text: string): string {
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, "");
}

export function causeOf(error: unknown): string {
  return printable(error instanceof Error ? error.message : String(error));
}
