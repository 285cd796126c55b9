// Talking to a server that may be slow or out of reach.

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;
const REPLY_WAIT_MS = 15000;

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** Wait longer after each failure, at random so that a crowd does not come back all at once. */
export const backOff = (failures) =>
  sleep(Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures) * (0.5 + Math.random() / 2));

/** As AbortSignal.timeout, which Safari lacks before version 16. */
export function deadline(ms = REPLY_WAIT_MS) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), ms);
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
