/** The first retry is quick, for a restart. Later ones slow to this, for a server that stays away. */
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 3_000;

const CLOSE_NORMAL = 1000;

export interface ChannelOptions<Event> {
  open(): WebSocket;
  /** The server's next events wait for a promise. */
  onEvent(event: Event): void | Promise<void>;
  onBreak(): void;
}

/** A WebSocket that opens again after a break, until the server ends it or it is closed. */
export class Channel<Event extends { type: string }> {
  readonly #options: ChannelOptions<Event>;
  readonly #closed = new AbortController();
  #socket: WebSocket;
  #retryMs = FIRST_RETRY_MS;
  #timer: number | undefined;

  constructor(options: ChannelOptions<Event>) {
    this.#options = options;
    this.#socket = this.#open();
  }

  /** False when there is no link. Nothing is kept for later: by then another program may be reading. */
  send(message: object | Uint8Array<ArrayBuffer>): boolean {
    if (this.#socket.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
    return true;
  }

  close(): void {
    this.#closed.abort();
    clearTimeout(this.#timer);
    this.#socket.close();
  }

  #open(): WebSocket {
    const socket = this.#options.open();
    const { signal } = this.#closed;
    let handled = Promise.resolve();
    const handle = async (event: Event): Promise<void> => {
      if (signal.aborted) return;
      await this.#options.onEvent(event);
      if (event.type === "error") return;
      this.#retryMs = FIRST_RETRY_MS;
      if (socket.readyState === WebSocket.OPEN) socket.send('{"type":"ack"}');
    };
    socket.addEventListener("message", ({ data }) => {
      handled = handled.then(() => handle(JSON.parse(data))).catch(reportError);
    });
    socket.addEventListener("close", ({ code }) => {
      if (signal.aborted || code === CLOSE_NORMAL) return;
      this.#timer = window.setTimeout(() => {
        this.#socket = this.#open();
      }, this.#retryMs);
      this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
      this.#options.onBreak();
    });
    return socket;
  }
}
