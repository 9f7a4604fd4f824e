import type { Api } from "./api.js";
import { byId, element, setText } from "./dom.js";
import type { Entry } from "./entries.js";
import { History } from "./history.js";
import { PasswordBox } from "./password-box.js";
import { Console } from "./terminal/console.js";

/** Long enough to read twice. */
const NOTICE_MS = 12_000;
/** Time for the list of sessions to say whether a terminal that ended has been restarted. */
const RESTART_CHECK_MS = 500;

/** All that is shown of the selected session or job. */
export class Detail {
  readonly #api: Api;
  readonly #history: History;
  readonly #password: PasswordBox;
  #console: Console | undefined;
  #entry: Entry | undefined;
  #noticeTimer: number | undefined;

  constructor(api: Api) {
    this.#api = api;
    this.#history = new History(api);
    this.#password = new PasswordBox({ api, notify: (text) => this.#notify(text) });
  }

  show(entry: Entry | undefined): void {
    const before = this.#entry;
    this.#entry = entry;
    byId("detail").hidden = !entry;
    this.#password.show(entry);
    if (entry) showHeading(entry, before);
    const same = before?.id === entry?.id && before?.startedAt === entry?.startedAt;
    const restarted = entry && entry.group !== "ended" && !this.#console?.live;
    if (same && !restarted) {
      void this.#history.refresh();
      return;
    }
    // Made only now, since xterm.js measures its font as it opens.
    this.#console ??= new Console({
      api: this.#api,
      notify: (text) => this.#notify(text),
      onStatus: () => void this.#history.refresh(),
      onEnd: () => void setTimeout(() => this.show(this.#entry), RESTART_CHECK_MS),
    });
    this.#notify("");
    this.#console.follow(entry);
    this.#history.follow(entry?.id);
    // Only for a session that has just been chosen: a prompt must never take keys meant for something else.
    this.#password.focus();
  }

  #notify(text: string): void {
    setText(byId("notice"), text);
    clearTimeout(this.#noticeTimer);
    if (text) this.#noticeTimer = window.setTimeout(() => this.#notify(""), NOTICE_MS);
  }
}

function showHeading(entry: Entry, before: Entry | undefined): void {
  const state = byId("state");
  setText(byId("name"), entry.id);
  setText(byId("description"), entry.description);
  setText(state, entry.label);
  state.dataset.tone = entry.tone;
  state.title = entry.reason;
  byId("detail").dataset.kind = entry.kind;
  if (JSON.stringify(entry.facts) === JSON.stringify(before?.facts)) return;
  byId("facts").replaceChildren(
    ...entry.facts.flatMap(([name, value]) =>
      value ? [element("div", "", element("dt", "", name), element("dd", "", value))] : [],
    ),
  );
}
