// Typing a description of the marked thing: one trial, from its onset to Enter.

import { eventClock, present } from "../clock.js";
import { watch } from "../flags.js";
import { forget, recall, remember } from "../memory.js";

const HALF_A_CHARACTER = /\p{Surrogate}/gu; // what a cut can leave of an emoji; no server takes it

/** Run a trial that the click `start` has just begun. `onShow` is called before any of it is seen. */
export async function runTrial({ start, trial, images, stage, seen, onShow, run }) {
  const listening = new AbortController();
  const timeOf = eventClock(start);
  const form = document.getElementById("typing").content.firstElementChild.cloneNode(true);
  const field = Object.assign(form.querySelector("input"), { maxLength: trial.most });
  // What was typed before a reload comes back, with what was known of it.
  const draftKey = `${run}#draft${trial.number}`;
  const draft = recall(draftKey) ?? { text: "", flags: [], isReal: false };
  const flags = new Set([...draft.flags, ...(seen ? ["seen"] : [])]);
  let first = null;
  field.value = draft.text;
  // Keys say nothing under an input method or dictation, so these follow the text itself.
  field.addEventListener("input", (event) => {
    first ??= timeOf(event).time;
    if (/^insertFrom(Paste|Drop)/.test(event.inputType)) flags.add("pasted");
    if (!event.isTrusted) flags.add("scripted");
    draft.isReal ||= event.isTrusted;
    remember(draftKey, { ...draft, text: field.value, flags: [...flags] });
  });

  watch(flags, listening.signal, { resizing: false }); // a phone's keyboard resizes the window
  const children = [...stage.display.arrange(trial, images, stage.area), ...stage.display.mark(trial, images)];
  stage.phraseBar.replaceChildren(form);
  field.focus();
  onShow();
  const sent = new Promise((done) => (form.onsubmit = (event) => (event.preventDefault(), done(timeOf(event)))));
  const onset = await (await present(null, () => stage.present(children))).onset;
  const end = await sent;
  listening.abort();
  const box = stage.element.getBoundingClientRect();
  stage.clear();
  forget(draftKey);

  const since = (time) => (seen || time === null ? null : Math.max(0.001, +(time - onset.time).toFixed(3)));
  return {
    trial: trial.number,
    text: field.value.replace(HALF_A_CHARACTER, "\ufffd").slice(0, trial.most),
    rt_ms: since(Math.max(end.time, first)),
    first_key_ms: since(first),
    flags: [...flags],
    clock: end.clock ?? onset.clock,
    viewport_width: Math.round(innerWidth),
    viewport_height: Math.round(innerHeight),
    stage_width: Math.round(box.width),
    stage_height: Math.round(box.height),
    pointer: draft.isReal ? "keyboard" : null,
  };
}
