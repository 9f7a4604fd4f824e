import type { Command } from "../../shell/command.js";
import type { ScreenSnapshot } from "../results.js";

/** What a reader was last told is waiting for it. */
export interface ToldWait {
  command: Command | undefined;
  pid: number | undefined;
  program: string | undefined;
  /** Tells this question from the next. */
  question: string;
}

/** One caller's place in the session. */
export interface Reader {
  /** Output before this offset has been given to it. */
  cursor: number;
  nextNotice: number;
  toldWait?: ToldWait;
  /** The command that its last result showed still running. */
  unfinished?: Command;
  lastScreen?: ScreenSnapshot;
  /** Its last match ended this many characters into the text that starts at this offset. */
  lastMatch?: { from: number; length: number };
}

interface Notice {
  number: number;
  sentence: string;
  /** Typing now would land somewhere else than the reader thinks. */
  movesForeground: boolean;
  told: boolean;
}

/** Older notices are dropped, and a reader who missed some is told how many. */
const MAX_NOTICES = 100;
/** A caller that makes up a reader for each call must not fill the memory. The least recent one is forgotten. */
const MAX_READERS = 256;
const DEFAULT_READER = "library";

export class Readers {
  readonly #readers = new Map<string, Reader>();
  readonly #notices: Notice[] = [];
  #count = 0;

  get(name = DEFAULT_READER): Reader {
    let reader = this.#readers.get(name);
    if (!reader) {
      // What another reader has heard of the foreground is no news to one that has only just come.
      const known = this.#notices.findLast((notice) => notice.movesForeground && notice.told);
      reader = { cursor: 0, nextNotice: known ? known.number + 1 : 0 };
    }
    this.#readers.delete(name);
    this.#readers.set(name, reader);
    if (this.#readers.size > MAX_READERS) this.#readers.delete(this.#readers.keys().next().value as string);
    return reader;
  }

  notify(sentence: string, { movesForeground = false } = {}): void {
    this.#notices.push({ number: this.#count++, sentence, movesForeground, told: false });
    if (this.#notices.length > MAX_NOTICES) this.#notices.shift();
  }

  /** For what happens in bursts, such as a person's typing. */
  notifyOnce(sentence: string): void {
    const last = this.#notices.at(-1);
    if (last?.sentence !== sentence || last.told) this.notify(sentence);
  }

  /** The change of foreground that this reader has not heard of. */
  unheardMove(reader: Reader): string | undefined {
    return this.#unheard(reader).findLast((notice) => notice.movesForeground)?.sentence;
  }

  hasUnheard(reader: Reader): boolean {
    return reader.nextNotice < this.#count;
  }

  takeNotices(reader: Reader): string[] {
    const notices = this.#unheard(reader);
    const missed = this.#count - reader.nextNotice - notices.length;
    reader.nextNotice = this.#count;
    for (const notice of notices) notice.told = true;
    const sentences = [...new Set(notices.map((notice) => notice.sentence))];
    return missed > 0 ? [`${missed} older notices were dropped.`, ...sentences] : sentences;
  }

  #unheard(reader: Reader): Notice[] {
    return reader.nextNotice === this.#count
      ? []
      : this.#notices.filter(({ number }) => number >= reader.nextNotice);
  }
}
