import type { SessionSummary } from "@ptykeep/service/client";
import { Api } from "./api.js";
import { Channel } from "./channel.js";
import { Detail } from "./detail.js";
import { byId, setText } from "./dom.js";
import { type Entry, type Tone, toEntries } from "./entries.js";
import { SessionList } from "./session-list.js";

type ListEvent = { type: "sessions"; sessions: SessionSummary[] } | { type: "error"; error: string };

const WRONG_TOKEN = "That is not this server's token.";

/** The page: signed out, or following the list of sessions. The address holds the selection, as `#/ID`. */
export class App {
  readonly #api = new Api(() => this.#signOut(WRONG_TOKEN));
  readonly #list = new SessionList();
  readonly #detail = new Detail(this.#api);
  #channel: Channel<ListEvent> | undefined;
  #entries: Entry[] | undefined;

  constructor() {
    byId("sign-in-form").addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#submitToken();
    });
    addEventListener("hashchange", () => void this.route());
  }

  /** Acts on the address: a link's code, or a selection. */
  async route(): Promise<void> {
    const code = /^#code=(.*)/.exec(location.hash)?.[1];
    if (code !== undefined) history.replaceState(null, "", location.pathname);
    const problem = code === undefined ? undefined : await this.#api.redeem(code);
    if (!this.#api.token) this.#signOut(problem ?? "");
    else if (this.#channel) this.#render();
    else this.#connect();
  }

  async #submitToken(): Promise<void> {
    const input = byId<HTMLInputElement>("token");
    const token = input.value.trim();
    input.value = "";
    // Anything else would not fit a header.
    if (!/^[ -~]+$/.test(token)) return this.#signOut(WRONG_TOKEN);
    this.#api.signIn(token);
    const { error } = await this.#api.call("list_sessions", {});
    if (!error) this.#connect();
    else if (this.#api.token) this.#signOut(error);
  }

  #signOut(problem: string): void {
    this.#channel?.close();
    this.#channel = undefined;
    this.#entries = undefined;
    this.#detail.show(undefined);
    document.title = "ptykeep";
    byId("app").hidden = true;
    byId("sign-in").hidden = false;
    setText(byId("sign-in-problem"), problem);
    byId("token").focus();
  }

  #connect(): void {
    byId("sign-in").hidden = true;
    byId("app").hidden = false;
    showLink("Connecting", "quiet");
    this.#channel?.close();
    this.#channel = new Channel<ListEvent>({
      open: () => this.#api.open("events"),
      onEvent: (event) => {
        if (event.type === "sessions") this.#update(toEntries(event.sessions));
      },
      onBreak: () => {
        showLink("Reconnecting", "bad");
        // A browser does not say why a WebSocket failed. If the token is the cause, this call signs out.
        void this.#api.call("list_sessions", {}).then(({ error }) => {
          byId("link").title = error ?? "";
        });
      },
    });
  }

  #update(entries: Entry[]): void {
    const waiting = entries.filter(({ group }) => group === "waiting");
    const known = new Set(this.#entries?.map(({ id, label }) => `${id}: ${label}.`));
    const news = waiting.map(({ id, label }) => `${id}: ${label}.`).filter((line) => !known.has(line));
    if (news.length > 0 || waiting.length === 0) setText(byId("announcer"), news.join(" "));
    document.title = waiting.length > 0 ? `(${waiting.length}) ptykeep` : "ptykeep";
    showLink("Connected", "good");
    this.#entries = entries;
    this.#render();
  }

  #render(): void {
    const entries = this.#entries;
    if (!entries) return;
    const id = /^#\/(.+)/.exec(location.hash)?.[1] ?? entries[0]?.id;
    // Fixed in the address, so that the view does not jump when the order changes.
    if (id !== undefined && location.hash !== `#/${id}`) history.replaceState(null, "", `#/${id}`);
    const selected = entries.find((entry) => entry.id === id);
    byId("empty").hidden = selected !== undefined;
    setText(byId("empty-title"), id === undefined ? "No sessions yet" : `There is no session ${id}`);
    this.#list.show(entries, id);
    this.#detail.show(selected);
  }
}

function showLink(label: string, tone: Tone): void {
  const link = byId("link");
  setText(link, label);
  link.dataset.tone = tone;
  if (tone === "good") link.title = "";
}
