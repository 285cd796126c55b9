// Pictures and recordings are fetched whole, and proved to decode, some trials before they are needed.

import { backOff, betweenTrials, deadline, nextQuiet } from "./network.js";
import { decodedSound } from "./sound.js";

// What is held in readiness, so that an outage goes unnoticed: whichever of these reaches further.
// Until the first trial is over only the bytes count, which bounds what starting costs.
const TRIALS_AHEAD = 4;
const BYTES_AHEAD = 1_500_000;
const WAIT_MS = 30000;

async function decoded({ url, blob }) {
  if (blob.type.startsWith("audio/")) return decodedSound(blob);
  const image = Object.assign(new Image(), { src: url, alt: "", decoding: "sync", draggable: false });
  await image.decode();
  return image;
}

/** Resolves to the file and a local URL, which need no network to show. */
async function fetchPicture(name, bytes, onTrouble) {
  for (let failures = 0; ; ) {
    await betweenTrials();
    const interruption = nextQuiet();
    try {
      const cache = failures ? "reload" : "default";
      // Each try may take longer, or a large picture would never arrive over a slow line.
      const signal = deadline(WAIT_MS * (failures + 1), interruption);
      const reply = await fetch(`${document.body.dataset.home}pictures/${name}`, { cache, signal });
      const blob = await reply.blob();
      // Browsers will decode half a JPEG without complaint, so the size is checked too.
      if (reply.ok && blob.size === bytes) {
        await betweenTrials();
        const held = { url: URL.createObjectURL(blob), blob };
        await decoded(held);
        return held;
      }
    } catch {
      if (interruption.aborted) continue;
    }
    onTrouble();
    await backOff(failures++);
  }
}

export class Pictures {
  onTrouble = () => {};
  #sizes;
  #needed;
  #urls = new Map(); // a promise for each name that has been asked for
  #current = 0;
  #filling = false;

  /** `sizes` are in bytes by name, and `needed` lists the names of each trial in turn. */
  constructor(sizes, needed) {
    [this.#sizes, this.#needed] = [sizes, needed];
  }

  /** Resolves to the images and samples of the trial `at`. Those of earlier trials are let go. */
  async of(at, onProgress = () => {}) {
    this.#current = at;
    const later = new Set(this.#needed.slice(at).flat());
    for (const [name, held] of this.#urls) {
      if (!later.has(name)) held.then(({ url }) => URL.revokeObjectURL(url)), this.#urls.delete(name);
    }
    this.#fill();
    const names = this.#needed[at];
    let done = 0;
    const count = (image) => (onProgress((done += 1), names.length), image);
    onProgress(0, names.length);
    return Promise.all(names.map((name) => this.#url(name).then(decoded).then(count)));
  }

  #url(name) {
    if (!this.#urls.has(name)) this.#urls.set(name, fetchPicture(name, this.#sizes[name], () => this.onTrouble()));
    return this.#urls.get(name);
  }

  /** A trial at a time, so that on a slow line the next one never waits for later ones. */
  async #fill() {
    if (this.#filling) return;
    this.#filling = true;
    for (let at = this.#current; this.#isDue(at); at = Math.max(at + 1, this.#current)) {
      await Promise.all(this.#needed[at].map((name) => this.#url(name)));
    }
    this.#filling = false;
  }

  #isDue(at) {
    const names = new Set(this.#needed.slice(this.#current, at + 1).flat());
    const bytes = [...names].reduce((sum, name) => sum + this.#sizes[name], 0);
    const isNear = this.#current > 0 && at - this.#current <= TRIALS_AHEAD;
    return at < this.#needed.length && (isNear || bytes <= BYTES_AHEAD);
  }
}
