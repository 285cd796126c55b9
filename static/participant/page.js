// Housekeeping for every page but the trials.

import { forget, keys, recall } from "./memory.js";
import { sendLeftovers } from "./outbox.js";

const unfinished = `${document.body.dataset.home}#unfinished`;

// The run at this address is over: finished with everything stored, or withdrawn.
if ("forget" in document.body.dataset) {
  keys(`${location.pathname}#`).forEach(forget);
  if (recall(unfinished) === location.pathname) forget(unfinished);
}

// Offered, never automatic: on a shared computer the next visitor is someone else.
const resume = document.getElementById("resume");
if (resume && recall(unfinished)) {
  resume.href = recall(unfinished);
  resume.hidden = false;
}

// A consent form keeps its key in the history, so that after Back the server knows its run.
const field = document.querySelector("#consent [name=key]");
if (field) {
  const key = new Map(history.state ?? []).get("key") ?? field.value;
  history.replaceState([["key", (field.value = key)]], "");
}

// A page that the Back button restores could show what is no longer this person's to see.
addEventListener("pageshow", (event) => event.persisted && location.reload());

sendLeftovers();
