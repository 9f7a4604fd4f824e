/** Whole lines, however they wrap. Each look during a flood parses this many, and the log has the rest. */
export const SCROLLBACK_LINES = 1000;

/** Bounds the memory that very long lines take, at the price of keeping fewer of them. */
const MAX_CHARACTERS = 400_000;

/** The lines that have scrolled off the screen. Kept as text, they take a twentieth of what xterm's cells do. */
export class History {
  /** A row that starts a line begins with a line feed. */
  #rows: string[] = [];
  #first = 0;
  #lines = 0;
  #characters = 0;
  olderLinesGone = false;

  add(row: string, continues: boolean): void {
    if (continues && row === "") return;
    const text = continues ? row : `\n${row}`;
    this.#rows.push(text);
    this.#characters += text.length;
    if (!continues) this.#lines++;
    while (this.#lines > SCROLLBACK_LINES || this.#characters > MAX_CHARACTERS) this.#dropOldest();
  }

  /** Each line is preceded by a line feed, unless its beginning is gone. */
  text(): string {
    return this.#rows.slice(this.#first).join("");
  }

  clear(): void {
    this.olderLinesGone ||= this.#characters > 0;
    this.#rows = [];
    this.#first = this.#lines = this.#characters = 0;
  }

  #dropOldest(): void {
    this.olderLinesGone = true;
    do {
      const row = this.#rows[this.#first] as string;
      this.#rows[this.#first++] = "";
      this.#characters -= row.length;
      if (row[0] === "\n") this.#lines--;
      // A line goes as a whole, unless it is the only one.
    } while (this.#lines > 0 && this.#rows[this.#first]?.[0] !== "\n");
    if (this.#first * 2 > this.#rows.length) {
      this.#rows = this.#rows.slice(this.#first);
      this.#first = 0;
    }
  }
}
