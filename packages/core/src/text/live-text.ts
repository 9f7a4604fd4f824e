import { type RenderOptions, TextRenderer } from "./renderer.js";

/** Complete lines are given this soon. Later would keep more first frames of a redrawn block out of the text. */
const LINES_MS = 50;
/** An unfinished line is given after this much silence, so a prompt appears and a busy progress bar does not. */
const UNFINISHED_MS = 100;
/** A line or block that has been redrawn is taken to be at its last frame after this much silence. */
const REDRAWN_MS = 1000;

export interface LiveTextOptions extends RenderOptions {
  /** Never called with empty text. */
  onText: (text: string) => void;
  /** Hold an unfinished line until it ends. */
  wholeLines?: boolean;
}

/**
 * Renders output as it comes, and gives each piece of text once. For output that is only appended,
 * the pieces add up to the rendered text. What is redrawn after it was given follows on a new line.
 */
export class LiveText {
  private readonly renderer: TextRenderer;
  private readonly options: LiveTextOptions;
  /** The start of the renderer's pending text, as it was when it was given. */
  private given = "";
  private timer: NodeJS.Timeout | undefined;
  private timerDueAt = 0;
  private pushedAt = 0;
  private redraws = 0;
  private redrawnAt = -Infinity;

  constructor(options: LiveTextOptions) {
    this.options = options;
    this.renderer = new TextRenderer(options);
  }

  push(bytes: Uint8Array): void {
    this.pushedAt = performance.now();
    if (!this.timer || this.timerDueAt > this.pushedAt + LINES_MS) this.settleIn(LINES_MS);
    const text = this.renderer.push(bytes);
    if (this.renderer.redraws > this.redraws) this.redrawnAt = this.pushedAt;
    this.redraws = this.renderer.redraws;
    this.giveFinal(text);
  }

  /** Gives all of the text so far without waiting for a pause. More may be pushed. */
  flush(): void {
    this.dispose();
    this.giveFinal(this.renderer.settleLines());
    if (!this.options.wholeLines) this.giveUnfinished();
  }

  /** Gives the rest. */
  end(): void {
    this.dispose();
    this.giveFinal(this.renderer.end());
    this.given = "";
  }

  /** Stops its timer, and gives nothing. */
  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private settleIn(ms: number): void {
    clearTimeout(this.timer);
    this.timerDueAt = performance.now() + ms;
    this.timer = setTimeout(() => this.settle(), ms);
  }

  private settle(): void {
    this.timer = undefined;
    const now = performance.now();
    if (now < this.redrawnAt + REDRAWN_MS) {
      this.settleIn(this.redrawnAt + REDRAWN_MS - now);
      this.giveFinal(this.renderer.settleAboveRedrawn());
      return;
    }
    this.giveFinal(this.renderer.settleLines());
    if (this.options.wholeLines) return;
    const dueAt =
      this.pushedAt + (this.renderer.pending().startsWith(this.given) ? UNFINISHED_MS : REDRAWN_MS);
    if (now < dueAt) this.settleIn(dueAt - now);
    else this.giveUnfinished();
  }

  private giveFinal(text: string): void {
    const fresh = this.withoutGiven(text);
    if (fresh !== "") this.options.onText(fresh);
  }

  private giveUnfinished(): void {
    const pending = this.renderer.pending();
    if (this.given.startsWith(pending)) return;
    const fresh = this.withoutGiven(pending);
    this.given = pending;
    if (fresh !== "") this.options.onText(fresh);
  }

  private withoutGiven(text: string): string {
    const { given } = this;
    const covered = given.startsWith(text);
    this.given = covered ? given.slice(text.length) : "";
    if (covered) return "";
    if (text.startsWith(given)) return text.slice(given.length);
    let same = 0;
    while (given[same] === text[same]) same++;
    // The line only lost its end, as a prompt does when its hint is erased.
    if (text[same] === "\n") return text.slice(same);
    const changed = text.slice(given.slice(0, same).lastIndexOf("\n") + 1);
    return given.endsWith("\n") ? changed : `\n${changed}`;
  }
}
