import type { CommandSummary } from "@ptykeep/service/client";
import type { Api } from "./api.js";
import { arrange, byId, element, moveByArrows, setText } from "./dom.js";
import { type Badge, exitBadge } from "./entries.js";
import { formatDuration, formatTime } from "./format.js";

/** The least time between two fetches. An agent may run hundreds of commands a second. */
const REFRESH_MS = 150;
/** How much of a command the list holds. A heredoc may have megabytes. */
const COMMAND_CHARS = 400;
const OUTPUT_LINES = 2_000;
const OUTPUT_BYTES = 200_000;

class Row {
  readonly #state = element("span", "state");
  readonly #duration = element("span", "duration");
  readonly button: HTMLButtonElement;
  readonly item: HTMLLIElement;

  constructor(command: CommandSummary) {
    const time = element("time", "", formatTime(command.started_at));
    time.dateTime = command.started_at;
    const text = element("code", "", command.command.slice(0, COMMAND_CHARS));
    this.button = element("button", "command", text, " ", this.#state, " ", this.#duration, " ", time);
    this.button.ariaHasPopup = "dialog";
    this.item = element("li", "", this.button);
  }

  update(command: CommandSummary): void {
    const ended = command.exit_reason !== undefined || command.exit_code !== undefined;
    const { label, tone }: Badge = ended ? exitBadge(command) : { label: "Running", tone: "busy" };
    setText(this.#state, label);
    this.#state.dataset.tone = tone;
    setText(
      this.#duration,
      ended && command.duration_ms !== undefined ? formatDuration(command.duration_ms) : "",
    );
  }
}

/** One session's recent commands, newest first. Each opens its own output. */
export class History {
  readonly #api: Api;
  readonly #list = byId("commands");
  #id: string | undefined;
  #rows = new Map<string, Row>();
  #fetching = false;
  #stale = false;

  constructor(api: Api) {
    this.#api = api;
    moveByArrows(this.#list, "button");
    const fold = byId("fold");
    fold.addEventListener("click", () => {
      fold.ariaExpanded = `${!byId("detail").classList.toggle("folded")}`;
    });
    // So that the keyboard can scroll it.
    byId("output-text").tabIndex = 0;
  }

  follow(id: string | undefined): void {
    this.#id = id;
    this.#show([]);
    byId("no-commands").hidden = true;
    void this.refresh();
  }

  async refresh(): Promise<void> {
    this.#stale = true;
    if (this.#fetching) return;
    this.#fetching = true;
    while (this.#stale && this.#id !== undefined) {
      this.#stale = false;
      const id = this.#id;
      const { commands } = await this.#api.call("get_metadata", { session_id: id });
      if (commands && id === this.#id) this.#show(commands);
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }
    this.#fetching = false;
  }

  #show(commands: readonly CommandSummary[]): void {
    const rows = new Map<string, Row>();
    for (const command of commands.toReversed()) {
      const key = `${command.command_id} ${command.started_at}`;
      const row = this.#rows.get(key) ?? new Row(command);
      row.button.onclick = () => this.#showOutput(command);
      row.update(command);
      rows.set(key, row);
    }
    this.#rows = rows;
    const all = [...rows.values()];
    const tabStop = all.find(({ button }) => button === document.activeElement) ?? all[0];
    for (const row of all) row.button.tabIndex = row === tabStop ? 0 : -1;
    arrange(
      this.#list,
      all.map(({ item }) => item),
    );
    byId("no-commands").hidden = all.length > 0;
  }

  async #showOutput({ command, command_id }: CommandSummary): Promise<void> {
    const session_id = this.#id as string;
    const { output, error } = await this.#api.call("read_output", {
      session_id,
      command_id,
      tail_lines: OUTPUT_LINES,
      max_output_bytes: OUTPUT_BYTES,
    });
    const text = byId("output-text");
    const long = output && (output.length > OUTPUT_BYTES / 4 || output.split("\n").length >= OUTPUT_LINES);
    const note = long ? `This may be only the end. For all of it: ptykeep transcript ${session_id}` : "";
    setText(byId("output-title"), command.slice(0, OUTPUT_BYTES));
    setText(byId("output-note"), error ?? (output ? note : "No output."));
    setText(text, output ?? "");
    text.hidden = !output;
    byId<HTMLDialogElement>("output").showModal();
    text.scrollTop = text.scrollHeight;
  }
}
