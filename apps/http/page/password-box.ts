import type { Api } from "./api.js";
import { byId, setText } from "./dom.js";
import type { Entry } from "./entries.js";

/** How long a password waits for a program to ask. Longer, and it might answer a question that the person never saw. */
const DEADLINE_S = 3;

export interface PasswordBoxOptions {
  api: Api;
  notify(text: string): void;
}

/** Opens by itself at a password prompt, and on request for a prompt that echoes. */
export class PasswordBox {
  readonly #options: PasswordBoxOptions;
  readonly #form = byId<HTMLFormElement>("password-form");
  readonly #input = byId<HTMLInputElement>("password");
  readonly #toggle = byId("ask-password");
  #entry: Entry | undefined;
  #requested = false;

  constructor(options: PasswordBoxOptions) {
    this.#options = options;
    this.#toggle.addEventListener("click", () => {
      this.#request(!this.#requested);
      this.focus();
    });
    this.#form.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#request(false);
    });
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#send();
    });
  }

  show(entry: Entry | undefined): void {
    // What was typed for one prompt must never go to another.
    if (entry?.id !== this.#entry?.id || entry?.asksPassword !== this.#entry?.asksPassword) {
      if (entry?.id !== this.#entry?.id || !entry?.asksPassword) this.#input.value = "";
      this.#requested = false;
    }
    this.#entry = entry;
    this.#render();
  }

  focus(): void {
    if (!this.#form.hidden) this.#input.focus();
  }

  #request(wanted: boolean): void {
    this.#requested = wanted;
    this.#render();
  }

  #render(): void {
    const entry = this.#entry;
    const live = entry !== undefined && entry.group !== "ended";
    const open = live && (entry.asksPassword || this.#requested);
    const hadFocus = this.#form.contains(document.activeElement);
    const toggleHadFocus = document.activeElement === this.#toggle;
    this.#toggle.hidden = !live || entry.asksPassword;
    this.#toggle.ariaExpanded = `${open}`;
    this.#form.hidden = !open;
    setText(byId("password-label"), `Password for ${entry?.id ?? ""}`);
    // As when sudo asks again: focus goes back to where it was for the first try.
    if (toggleHadFocus && this.#toggle.hidden) this.focus();
    if (open) return;
    this.#input.value = "";
    if (hadFocus) this.#toggle.focus();
  }

  async #send(): Promise<void> {
    const { api, notify } = this.#options;
    const session_id = this.#entry?.id as string;
    const password = this.#input.value;
    this.#input.value = "";
    notify("");
    const { error } = await api.call("send_password", { session_id, password, deadline_s: DEADLINE_S });
    if (session_id !== this.#entry?.id) return;
    if (error) notify(error);
    else this.#request(false);
  }
}
