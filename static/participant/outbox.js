// Responses wait here, in the browser's storage, until the server says that it has stored them.

import { forget, keys, recall, remember } from "./memory.js";
import { backOff, betweenTrials, postJson } from "./network.js";

/** The unsent responses of the run at one address. `onChange` hears of each reply or failure. */
export class Outbox {
  failures = 0;
  gone = false; // the run was withdrawn, or this server does not know it
  #sending = null;
  #queue;

  constructor(run, onChange = () => {}) {
    this.run = run;
    this.onChange = onChange;
    this.#queue = keys(`${run}#response`).map(recall).filter(Boolean);
    this.#queue.sort((a, b) => a.trial - b.trial || Boolean(a.ratings) - Boolean(b.ratings));
  }

  get size() {
    return this.#queue.length;
  }

  /** Whether a trial's answer is waiting, or with `rated` its ratings. */
  holds(trial, rated = false) {
    return this.#queue.some((response) => response.trial === trial && Boolean(response.ratings) === rated);
  }

  add(response) {
    // Another tab may have answered this trial already, and the first answer is the timed one.
    const first = recall(this.#key(response)) ?? response;
    remember(this.#key(first), first);
    this.#queue.push(first);
    this.flush();
  }

  /** Resolves when nothing is left to send. */
  flush() {
    return (this.#sending ??= this.#sendAll());
  }

  #key(response) {
    return `${this.run}#response${response.trial}${response.ratings ? "rated" : ""}`;
  }

  async #sendAll() {
    await betweenTrials();
    while (this.size && !this.gone) {
      const response = this.#queue[0];
      const { status, body } = await postJson(`${this.run}/responses`, response);
      await betweenTrials(); // a slow reply may come during the next trial, which it must not disturb
      // Only our own server's words count: a hotel's login page also answers with a 200.
      const stored = status === 200 && body?.stored === response.trial;
      const refused = Boolean(body?.error) && [410, 413, 422].includes(status);
      this.gone = Boolean(body?.error) && [404, 410].includes(status);
      if (stored || refused) {
        // A refused trial is still open on the server, which will offer it again.
        forget(this.#key(this.#queue.shift()));
        this.failures = 0;
      } else this.failures += 1;
      if (refused && this.gone) keys(`${this.run}#`).forEach(forget); // withdrawn: deleted here too
      this.onChange(stored ? body : null);
      if (this.failures && !this.gone) await backOff(this.failures);
      await betweenTrials();
    }
    this.#sending = null;
  }
}

/** Send what earlier visitors left unsent on this computer, each to their own run. */
export function sendLeftovers(exceptRun) {
  const waiting = keys(`${document.body.dataset.home}run/`).filter((key) => key.includes("#response"));
  for (const run of new Set(waiting.map((key) => key.split("#")[0]))) {
    if (run !== exceptRun) new Outbox(run).flush();
  }
}
