// The questionnaire: kept in the browser as it is filled in, and sent until the server has it.

import { recall, remember } from "./memory.js";
import { backOff, deadline } from "./network.js";
import "./page.js";

const form = document.getElementById("questions");
const key = `${location.pathname}#answers`;
const answers = () => [...new FormData(form)];

async function send() {
  remember(key, { answers: answers(), sent: true });
  form.querySelector("button").disabled = true;
  for (let failures = 0; ; failures += 1) {
    const body = new URLSearchParams(answers());
    const reply = await fetch(form.getAttribute("action"), { method: "POST", body, signal: deadline() }).catch(() => null);
    // Only our own server leads back to this run: a hotel's login page also answers.
    if (reply?.redirected && new URL(reply.url).pathname === location.pathname) return location.reload();
    document.getElementById("saving-slow").hidden = false;
    await backOff(failures);
  }
}

const kept = recall(key);
const given = new Map(kept?.answers);
for (const field of form.querySelectorAll("[name]")) {
  if (field.type === "radio") field.checked ||= given.get(field.name) === field.value;
  else field.value ||= given.get(field.name) ?? "";
}
form.addEventListener("input", () => remember(key, { answers: answers() }));
// Enter on a choice would send the questions below it blank.
form.addEventListener("keydown", (event) => event.key === "Enter" && event.target.type === "radio" && event.preventDefault());
form.addEventListener("submit", (event) => (event.preventDefault(), send()));
if (kept?.sent) send();
