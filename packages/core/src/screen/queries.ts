import { C1_LEAD, CAN, MAX_SEQUENCE_LENGTH, Scanner, type Sequence } from "./scanner.js";

/** Whatever makes some terminal write back, whether or not the screen has an answer to it. */
const QUERY = new RegExp(
  `^(?:${[
    /\[\??[\d;]*n/, // status and cursor position
    /\[[>=]?[\d;]*c|Z/, // device attributes
    /\[\??[\d;]*\$p/, // a mode
    /\[>[\d;]*q/, // name and version
    /\[0*(?:1[1345689]|2[01])(?:;[\d;]*)?t/, // window size, position and title
    /\[\?[\d;]*[umS]/, // keyboard protocols and graphics limits
    /\](?:[45]|1\d|52);(?:.*;)?\?(?:;.*)?/, // colours and the clipboard
    /P[\d;]*[$+]q.*/, // settings and terminfo
  ]
    .map((part) => part.source)
    .join("|")})$`,
);

export function isQuery(sequenceText: string): boolean {
  return QUERY.test(sequenceText);
}

/** Takes the queries out of what a viewer is shown, so that the program gets the screen's answer and no other. */
export class QueryFilter {
  readonly #scanner = new Scanner((sequence) => {
    if (isQuery(sequence.text)) this.#queries.push(sequence);
  });
  readonly #queries: Sequence[] = [];
  #held: Buffer = Buffer.alloc(0);
  #offset = 0;

  /** Holds back an unfinished sequence until it is known to be no query. */
  push(bytes: Uint8Array): Buffer {
    const data = Buffer.concat([this.#held, bytes]);
    const base = this.#offset - this.#held.length;
    this.#scanner.push(bytes);
    this.#offset += bytes.length;

    const parts: Buffer[] = [];
    let from = 0;
    for (const { start, end, cutsIn } of this.#queries.splice(0)) {
      parts.push(data.subarray(from, Math.max(from, start - base)));
      // Else the text after the query would complete the sequence before it.
      if (cutsIn) parts.push(Buffer.of(CAN));
      from = Math.max(from, end - base);
    }
    const to = Math.max(from, data.length - this.#undecided(data));
    this.#held = Buffer.from(data.subarray(to));
    const rest = data.subarray(from, to);
    return parts.length === 0 ? rest : Buffer.concat([...parts, rest]);
  }

  /** How many of the last bytes may yet turn out to be part of a query. */
  #undecided(data: Buffer): number {
    const open = this.#offset - (this.#scanner.openAt ?? this.#offset);
    // One more than the longest query, for the ESC that ends a string and may begin the next sequence.
    if (open > 0 && open <= MAX_SEQUENCE_LENGTH + 1) return open;
    return data.at(-1) === C1_LEAD || data.at(-1) === 0x1b ? 1 : 0;
  }
}
