// Tells the server when this browser is at the trials, and how far it got when it left them.
// Another browser then knows which trials it may not time. See storage/devices.py.

import { recall, remember } from "./memory.js";
import { backOff, postJson } from "./network.js";

export class Presence {
  seenElsewhere = null; // the last trial that another browser may have shown; null if there was none
  #run;
  #away = true;
  #arriving = null;
  #listening = new AbortController();

  /** `reached()` is the last trial begun here, and `connected()` whether the server answers. */
  constructor(run, reached, connected) {
    this.#run = run;
    const leave = () => {
      if (this.#away) return;
      this.#away = true;
      this.#tell({ left_after: reached() }, { keepalive: true });
    };
    const { signal } = this.#listening;
    addEventListener("pagehide", leave, { signal });
    // Having left, we must be heard before going on. So without a connection we do not leave.
    const toggled = () => (document.hidden ? connected() && leave() : this.arrive());
    document.addEventListener("visibilitychange", toggled, { signal });
  }

  /** Resolves once the server knows that we are here. No trial may be shown before that. */
  async arrive(onTrouble = () => {}) {
    this.onTrouble = onTrouble;
    if (this.#away) await (this.#arriving ??= this.#insist());
  }

  /** Ask again, without waiting. `begun` says that the person has chosen to continue here. */
  refresh(begun = false) {
    if (!this.#away) this.#tell({ left_after: null, begun });
  }

  end() {
    this.#listening.abort();
  }

  async #insist() {
    for (let failures = 0; !(await this.#tell({ left_after: null })); failures += 1) {
      this.onTrouble();
      await backOff(failures);
    }
    [this.#away, this.#arriving] = [false, null];
  }

  async #tell(news, options) {
    const key = `${this.#run}#device`;
    const { device, turn } = recall(key) ?? { device: Math.random().toString(36).slice(2, 14), turn: 0 };
    remember(key, { device, turn: turn + 1 });
    const { body } = await postJson(`${this.#run}/presence`, { device, turn, ...news }, options);
    if (body?.seen === undefined) return false;
    this.seenElsewhere = body.seen;
    return true;
  }
}
