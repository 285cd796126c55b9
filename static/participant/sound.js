// All that is heard. The bell and the beeps are synthesised, so there is nothing to fetch.

import { sleep } from "./network.js";

const HEADROOM_S = 0.03; // between asking for a sound and its first sample
const SETTLE_MS = 60; // after the onset, until the output's clock is read
const [WAKE_TRIES, WAKE_MS] = [50, 20];

let context;
const audio = () => (context ??= new AudioContext());

/** Resolves to a recording's samples. */
export const decodedSound = async (blob) => audio().decodeAudioData(await blob.arrayBuffer());

function tone(frequency, at, seconds) {
  const volume = new GainNode(audio(), { gain: 0.15 });
  volume.gain.setTargetAtTime(0, at, seconds / 5.6);
  const source = new OscillatorNode(audio(), { frequency });
  source.connect(volume).connect(audio().destination);
  source.start(at);
  source.stop(at + seconds);
}

/** Call from a click: browsers start sound only then. A silent device does not stop the study. */
export function ring() {
  try {
    audio().resume();
    tone(1175, audio().currentTime, 0.45);
  } catch {
    context = undefined;
  }
}

let hum;

/** Call from a click. An output that has gone to sleep would swallow the start of a phrase. */
export function wake() {
  if (navigator.audioSession) navigator.audioSession.type = "playback"; // despite an iPhone's mute switch
  audio().resume();
  if (hum) return;
  hum = new ConstantSourceNode(audio(), { offset: 1e-6 });
  hum.connect(audio().destination);
  hum.start();
}

/** Call from a click. */
export function beep(times, apartS = 0.45) {
  wake();
  for (let at = 1; at <= times; at += 1) tone(660, audio().currentTime + at * apartS, 0.3);
}

/** How far the page's clock is ahead of the sound's at the output, in ms. Null while it is silent. */
function offset() {
  const { contextTime, performanceTime } = audio().getOutputTimestamp();
  return audio().state === "running" && contextTime > 0 ? performanceTime - 1000 * contextTime : null;
}

/** Resolves to the first time, on the page's clock, at which a sound could leave the device. */
export async function earliestSound() {
  for (let tries = 0; offset() === null && tries < WAKE_TRIES; tries += 1) await sleep(WAKE_MS);
  return offset() === null ? performance.now() : offset() + 1000 * (audio().currentTime + HEADROOM_S);
}

/**
 * Have `samples` leave the device at the time `at`, until `signal` ends them.
 * Resolves to when they did, by the output's own clock, or to null if it was not running.
 */
export async function play(samples, at, signal) {
  const planned = offset();
  const when = Math.max(planned === null ? 0 : (at - planned) / 1000, audio().currentTime + HEADROOM_S / 2);
  const source = new AudioBufferSourceNode(audio(), { buffer: samples });
  source.connect(audio().destination);
  source.start(when);
  signal.addEventListener("abort", () => source.stop());
  await sleep(at - performance.now() + SETTLE_MS);
  return offset() === null ? null : offset() + 1000 * when;
}
