// Finding the thing that a phrase describes: one trial, from the fixation cross to its outcome.

import { eventClock, present } from "../clock.js";
import { watch } from "../flags.js";
import { sleep, withoutNetwork } from "../network.js";
import { earliestSound, play, ring } from "../sound.js";

const LATE_PRESS_WAIT_MS = 50; // a press made in time may reach the page just after the deadline
const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PX = 8;
const MOST_PATH_POINTS = 1000;
const HALF_A_FRAME_MS = 8;
const SPOKEN = "♪"; // stands where the words would

const paragraph = (textContent, className = "") =>
  Object.assign(document.createElement("p"), { textContent, className });
const rounded = (value, digits = 3) => +value.toFixed(digits);
const doubles = (first, second) =>
  second.timeStamp - first.timeStamp < DOUBLE_CLICK_MS &&
  Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY) < DOUBLE_CLICK_PX;

/**
 * Wait for the first press that is an answer, and begins after onset.
 * Resolves to {event, answer, ms, clock}, with no event after a time-out.
 */
function firstPress({ inFrame, onset }, timeOf, timeoutMs, answerOf, signal) {
  return new Promise((resolve) => {
    const pressed = async (event) => {
      const answer = event.button === 0 && answerOf(event);
      if (!answer) return;
      const press = timeOf(event);
      const { time, clock: onsetClock } = await onset;
      const [ms, clock] = [rounded(press.time - time), press.clock ?? onsetClock];
      if (ms > 0) resolve(ms <= timeoutMs ? { event, answer, ms, clock } : { clock });
    };
    addEventListener("pointerdown", pressed, { signal });
    onset.then(({ time, clock }) => {
      const left = Math.max(time, inFrame) + timeoutMs - performance.now();
      setTimeout(resolve, left + LATE_PRESS_WAIT_MS, { clock });
    });
  });
}

/**
 * Record every position that the device reports, from `first` if there is one. A path that grows too
 * long keeps every other point. Returns a function that gives them, with times from `onset`.
 */
function followPointer(first, place, timeOf, signal) {
  let points = first ? [[performance.now(), ...first]] : [];
  let step = 0;
  const moved = (event) => {
    const shift = timeOf(event).time - event.timeStamp;
    const reports = event.getCoalescedEvents?.() ?? []; // browsers deliver one event a frame
    for (const report of reports.length ? reports : [event]) {
      const time = report.timeStamp + shift;
      if (time - (points.at(-1)?.[0] ?? -Infinity) >= step) points.push([time, ...place(report)]);
      if (points.length > MOST_PATH_POINTS) {
        points = points.filter((_, at) => at % 2 === 0);
        step = Math.max(2 * step, 2);
      }
    }
  };
  addEventListener("pointermove", moved, { signal });
  return (onset) =>
    points.map(([time, x, y]) => `${Math.max(0, Math.round(time - onset))}:${x}:${y}`).join(" ");
}

/** Make `change` in the frame nearest to the time `at`, or in the next if that has passed. */
async function presentAt(at, text, change) {
  const wait = at - performance.now() - HALF_A_FRAME_MS;
  if (wait > 0) await sleep(wait);
  return present(text, change);
}

/** Run a trial that the click `start` has just begun. `onShow` is called before any of it is seen. */
export async function runTrial({ start, trial, images, sound, stage, procedure, seen, onShow }) {
  const listening = new AbortController();
  const flags = new Set(seen ? ["seen"] : []);
  const timeOf = eventClock(start);
  let pointer = null; // where it last moved to
  addEventListener("pointermove", (event) => (pointer = event), { signal: listening.signal });
  const things = stage.display.arrange(trial, images, stage.area);
  const box = stage.element.getBoundingClientRect();
  const share = (offset, length) => rounded(Math.min(1, Math.max(0, offset / length)), 4);
  const place = (event) => [share(event.clientX - box.x, box.width), share(event.clientY - box.y, box.height)];
  const words = sound ? SPOKEN : trial.phrase;

  /** Start a recording at the time `at`. Returns what `present` gives for a change on the screen. */
  function speak(samples, at) {
    const onset = play(samples, at, listening.signal).then((time) => {
      if (time === null) flags.add("silent");
      return { time: time ?? at, clock: "sound" };
    });
    return { inFrame: at, onset };
  }

  /** One screen, brought on by the press `before`, whose double does not answer it. */
  async function phase(before, children, answerOf) {
    const accepted = (event) => !doubles(before, event) && answerOf(event);
    const over = new AbortController();
    const text = paragraph(words);
    const lead = procedure.scene_lead_ms;
    const isSpoken = sound && before === start;
    // A sound is planned ahead, since it takes time to reach the output. The screen then follows it.
    const first = isSpoken ? await earliestSound() : 0;
    const spoken = isSpoken && speak(sound, first + Math.max(lead, 0));
    const scene = lead > 0 && (await presentAt(first, null, () => (stage.phraseBar.replaceChildren(), stage.present(children))));
    const written = await presentAt(spoken ? spoken.inFrame : scene && scene.inFrame + lead, !spoken && text, () => {
      stage.phraseBar.replaceChildren(text);
      if (!lead) stage.present(children);
    });
    const shown = spoken || written;
    const atOnset = before === start && pointer;
    const resting = pointer ?? start;
    const path = followPointer(resting.pointerType === "mouse" ? place(resting) : null, place, timeOf, over.signal);
    if (lead < 0) await presentAt(shown.inFrame - lead, null, () => stage.present(children));
    const press = await firstPress(shown, timeOf, procedure.timeout_ms, accepted, over.signal);
    over.abort();
    if (atOnset && stage.isAwayFromStart(atOnset)) flags.add("moved");
    if (press.event?.isTrusted === false || !before.isTrusted) flags.add("scripted");
    if (stage.phraseBar.textContent !== words || text.children.length) flags.add("altered");
    return { ...press, path: path((await shown.onset).time) };
  }

  watch(flags, listening.signal, { resizing: true });
  if (procedure.bell) ring();
  if (procedure.fixation_ms) stage.phraseBar.replaceChildren(paragraph("+", "cross"));
  await sleep(procedure.fixation_ms);
  onShow();
  const answerOf = (event) => {
    const unable = event.target.dataset?.unable;
    return unable ? { unable } : stage.display.answerOf(event, trial, images);
  };
  const [reading, last] = await withoutNetwork(async () => {
    const twoPhase = procedure.kind === "two-phase";
    const read = twoPhase ? await phase(start, [], () => true) : null;
    if (read && !read.event) return [read, read];
    return [read, await phase(read?.event ?? start, things, answerOf)];
  });
  listening.abort();
  stage.clear();

  const { event } = last;
  const [x, y] = event ? place(event) : [null, null];
  return {
    trial: trial.number,
    ...last.answer,
    rt_ms: seen ? null : (last.ms ?? null),
    reading_ms: seen ? null : (reading?.ms ?? null),
    flags: [...flags],
    clock: last.clock,
    viewport_width: Math.round(innerWidth),
    viewport_height: Math.round(innerHeight),
    stage_width: Math.round(box.width),
    stage_height: Math.round(box.height),
    pointer: ["mouse", "touch", "pen"].includes(event?.pointerType) ? event.pointerType : null,
    click_x: x,
    click_y: y,
    path: last.path,
  };
}
