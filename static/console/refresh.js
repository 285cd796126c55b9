// While an element has data-refresh (in ms), the page is fetched again, and each element with
// data-follows is replaced if it has changed. If it has data-reloads, and the new page lacks it,
// the whole page is loaded.
import { on } from "./events.js";
import { isSending } from "./sending.js";

const shown = new Map(); // each part's HTML as the server last sent it, which typing does not change
const withoutTokens = (part) => part.outerHTML.replace(/name="csrf_token" value="[^"]*"/g, "");
const parts = () => document.querySelectorAll("[data-follows]");

const OFFLINE = "The server does not answer. Trying again…";
const OUT_OF_DATE = "This page no longer keeps itself up to date. Your login may have ended.";

let hasTyping = false;
on("input", "form", () => (hasTyping = true));

function replace(part, fresh) {
  const html = withoutTokens(fresh);
  if (html === shown.get(part.id)) return;
  shown.set(part.id, html);
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  part.replaceWith(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// Returns what is wrong, if anything is.
async function refresh() {
  const reply = await fetch(location.href, { headers: { "X-Refresh": "1" } });
  if (reply.status >= 500) throw new Error(reply.statusText);
  if (reply.redirected || !reply.ok) {
    // Logged out, or there is news. What has been typed stays: sending it asks for the password.
    if (hasTyping || isSending()) return OUT_OF_DATE;
    return location.reload();
  }
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (isSending()) return; // its button must still be there afterwards
  for (const part of parts()) {
    const fresh = page.getElementById(part.id);
    if (fresh) replace(part, fresh);
    else if ("reloads" in part.dataset) location.reload();
  }
}

async function keepFresh() {
  const offline = document.getElementById("offline");
  for (let asker; (asker = document.querySelector("[data-refresh]")); ) {
    await new Promise((go) => setTimeout(go, asker.dataset.refresh));
    if (document.hidden) continue;
    const problem = (await refresh().catch(() => OFFLINE)) ?? "";
    if (offline.textContent !== problem) offline.textContent = problem;
    offline.hidden = !problem;
  }
}

for (const part of parts()) shown.set(part.id, withoutTokens(part));
keepFresh();
