// The scales that follow an answer. They are not timed.

import { earliestSound, play, wake } from "./sound.js";

const DEAF_MS = 400; // the rest of a double click or a tap must not rate anything

/** Resolves to the points by each scale's name. */
export async function askRatings(form, trial, sound) {
  const again = form.querySelector("#again");
  let playing = new AbortController();
  again.onclick = async () => {
    playing.abort();
    const { signal } = (playing = new AbortController());
    wake();
    play(sound, await earliestSound(), signal);
  };
  again.hidden = !sound;
  form.querySelector("q").textContent = trial.phrase;
  form.reset();
  form.style.pointerEvents = "none";
  setTimeout(() => (form.style.pointerEvents = ""), DEAF_MS);
  form.hidden = false;
  form.focus();
  await new Promise((sent) => (form.onsubmit = (event) => (event.preventDefault(), sent())));
  playing.abort();
  form.hidden = true;
  return Object.fromEntries([...new FormData(form)].map(([field, points]) => [field.slice("scale-".length), +points]));
}
