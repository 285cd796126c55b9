// A participant's trials, from the instructions until the server holds every response.

import { measureDevice } from "./clock.js";
import * as grid from "./displays/grid.js";
import * as photograph from "./displays/photograph.js";
import { recall, remember } from "./memory.js";
import { backOff } from "./network.js";
import { Outbox, sendLeftovers } from "./outbox.js";
import { Pictures } from "./pictures.js";
import { Presence } from "./presence.js";
import { askRatings } from "./ratings.js";
import { wake } from "./sound.js";
import { checkSound } from "./soundcheck.js";
import { Stage } from "./stage.js";
import { runTrial as describe } from "./tasks/describe.js";
import { runTrial as identify } from "./tasks/identify.js";

const DISPLAYS = { grid, photograph };
const TASKS = { identify, describe };
const FAILURES_BEFORE_SAYING = 2;
const PATIENCE_MS = 400; // for a picture, before we say that it is being waited for

const byId = (id) => document.getElementById(id);
const plan = JSON.parse(byId("plan").textContent);
const { procedure } = plan;
const scales = byId("ratings"); // if the study has any
const say = (name, values = {}) => plan.messages[name].replace(/\{(\w+)\}/g, (_, slot) => values[slot]);

const shownKey = `${plan.run}#shown`;
const lastShown = () => recall(shownKey) ?? -1;
const outbox = new Outbox(plan.run, showDelivery);
let lastAnswered = null;
let lastBegun = -1;

/** Never resolves, so that nothing more happens on this page. */
const reload = () => new Promise(() => location.reload());

function showDelivery(reply) {
  if (outbox.gone) reload();
  byId("unsent").hidden = byId("saving-slow").hidden = outbox.failures < FAILURES_BEFORE_SAYING;
  byId("saving-count").textContent = say("saving", { count: outbox.size });
  // The server's verdict is shown when it comes. The next trial never waits for it.
  if (reply?.feedback && reply.stored === lastAnswered) byId("feedback").textContent = say(reply.feedback);
}

function showLoading(done, total) {
  const [bar, text] = byId("loading").children;
  Object.assign(bar, { max: total, value: done });
  text.textContent = say("loading", { done, total });
}

function showProgress({ number }) {
  const practising = number < plan.practice;
  const done = practising ? number : number - plan.practice;
  const total = practising ? plan.practice : plan.total - plan.practice;
  byId("progress-text").textContent = say(practising ? "practice_progress" : "progress", { number: done + 1, total });
  Object.assign(byId("progress"), { max: total, value: done });
  const resting = !practising && done > 0 && done % procedure.break_every === 0;
  const practiceOver = number > 0 && number === plan.practice;
  byId("pause").textContent = resting ? say("rest") : practiceOver ? say("practice_over") : "";
}

async function answer(trial, shown, presence, device) {
  const start = await shown.stage.started(trial.task === "describe");
  if (shown.sound) wake();
  await presence.arrive(() => (byId("reconnecting").hidden = false));
  byId("reconnecting").hidden = true;
  lastBegun = trial.number;
  const seenElsewhere = trial.number <= (presence.seenElsewhere ?? -1);
  const seen = seenElsewhere || trial.number <= lastShown();
  const onShow = () => remember(shownKey, Math.max(trial.number, lastShown()));
  const response = await TASKS[trial.task]({ start, trial, ...shown, procedure, seen, onShow, run: plan.run });
  lastAnswered = trial.number;
  byId("feedback").textContent = response.click_x === null ? say("timeout") : "";
  byId("reminder").hidden = !response.flags.includes("moved");
  outbox.add({ ...response, ...device });
  if (seenElsewhere) presence.refresh(); // the other browser may have said by now where it stopped
}

async function runAll(trials) {
  // If the style sheet did not arrive, the pictures would stand in a heap and not in their cells.
  if (getComputedStyle(byId("screen")).position !== "fixed") await backOff(3).then(reload);

  byId("welcome-back").hidden = trials[0].number === 0 && !trials[0].answered;
  const connected = () => navigator.onLine && !outbox.failures;
  const presence = new Presence(plan.run, () => Math.max(lastBegun, lastShown()), connected);
  const slow = () => (byId("loading-slow").hidden = false);
  const display = DISPLAYS[plan.display];
  const needed = trials.map((trial) => display.picturesOf(trial).concat(trial.sound ?? []));
  const pictures = Object.assign(new Pictures(plan.pictures, needed), { onTrouble: slow });
  const canHear = trials.some((trial) => trial.sound) && checkSound(byId("sound-check"), say);
  const [, , device] = await Promise.all([pictures.of(0, showLoading), presence.arrive(slow), measureDevice()]);
  pictures.onTrouble = () => {};
  // Responses from a browser that never reported: the trial at which it stopped may have been seen.
  if (presence.seenElsewhere === null && lastShown() < plan.lastStored) {
    remember(shownKey, Math.max(trials[0].number, plan.lastStored));
  }
  byId("loading").hidden = byId("loading-slow").hidden = true;
  await canHear;
  byId("begin").disabled = false;
  if (canHear) byId("begin").focus(); // the button that had the focus has gone
  await new Promise((pressed) => (byId("begin").onclick = pressed));
  if (!plan.consentedHere) presence.refresh(true); // which brings a withdrawal code

  const stage = new Stage(display, plan.needs, plan.trials.map((trial) => trial.phrase));
  stage.show(true);
  byId("feedback").textContent = say("step_start"); // the first screen would otherwise be bare
  for (const [at, trial] of trials.entries()) {
    showProgress(trial);
    const saying = setTimeout(() => (byId("waiting").hidden = false), PATIENCE_MS);
    const images = await pictures.of(at);
    const sound = trial.sound && images.pop();
    clearTimeout(saying);
    byId("waiting").hidden = true;
    if (!trial.answered) await answer(trial, { images, sound, stage }, presence, device);
    if (scales) outbox.add({ trial: trial.number, rt_ms: null, ratings: await askRatings(scales, trial, sound) });
  }
  presence.end();
  stage.show(false);
}

byId("stalled").remove();
if (plan.offerResume) remember(`${document.body.dataset.home}#unfinished`, plan.run);
addEventListener("pageshow", (event) => event.persisted && reload());
byId("screen").oncontextmenu = (event) => event.preventDefault();

for (const trial of plan.trials) trial.answered ||= outbox.holds(trial.number);
const unfinished = plan.trials.filter((trial) => !outbox.holds(trial.number, Boolean(scales)));
outbox.flush();
sendLeftovers(plan.run);
if (unfinished.length) await runAll(unfinished);

byId("instructions").hidden = true;
byId("saving").hidden = false;
showDelivery();
await outbox.flush();
reload(); // the server now has everything, and answers with the next step
