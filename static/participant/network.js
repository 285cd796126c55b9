// Talking to a server that may be slow or out of reach.

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;
const REPLY_WAIT_MS = 15000;

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** Wait longer after each failure, at random so that a crowd does not come back all at once. */
export const backOff = (failures) =>
  sleep(Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures) * (0.5 + Math.random() / 2));

let quiet = null; // while a trial is timed, a promise of its end
let untilQuiet = new AbortController();

/** Keep the network out of a measured interval: no request starts while `work` runs. */
export async function withoutNetwork(work) {
  untilQuiet.abort();
  const result = work();
  quiet = result.catch(() => {}).then(() => ([quiet, untilQuiet] = [null, new AbortController()]));
  return result;
}

/** Resolves when no trial is being timed. */
export const betweenTrials = () => quiet;

/** A signal for downloads, which are broken off when the next trial is timed. */
export const nextQuiet = () => untilQuiet.signal;

/** As AbortSignal.timeout, which Safari lacks before version 16. The signal `sooner` ends it too. */
export function deadline(ms = REPLY_WAIT_MS, sooner = null) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), ms);
  sooner?.addEventListener("abort", () => controller.abort());
  return controller.signal;
}

/** Resolves to {status, body}, or to {} if no JSON came back. */
export async function postJson(address, value, options = {}) {
  try {
    const headers = { "Content-Type": "application/json" };
    const reply = await fetch(address, { method: "POST", headers, body: JSON.stringify(value), signal: deadline(), ...options });
    return { status: reply.status, body: await reply.json() };
  } catch {
    return {};
  }
}
