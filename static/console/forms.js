import { on } from "./events.js";
import { isLeaving } from "./sending.js";
import { isLoggedIn } from "./session.js";

const TYPING_PAUSE_MS = 120;
const changed = (form) => form.dispatchEvent(new Event("input", { bubbles: true }));

async function postLive(form) {
  const body = new URLSearchParams(new FormData(form));
  const reply = await fetch(form.dataset.live, { method: "POST", body });
  return reply.ok && !reply.redirected && reply.text();
}

// data-live and data-into: as a form changes, post it there and show the reply in that element.
let latest;
on("input", "form[data-live]", (form) => {
  const mine = (latest = setTimeout(async () => {
    if (mine !== latest) return;
    const html = await postLive(form)
      .then(async (html) => (html === false && (await isLoggedIn()) ? postLive(form) : html))
      .catch(() => false);
    if (mine !== latest) return;
    const into = document.getElementById(form.dataset.into);
    if (typeof html === "string") into.innerHTML = html;
    else into.textContent = "This cannot be shown now. If your login has ended, saving asks for it.";
  }, TYPING_PAUSE_MS));
});

// data-guarded: ask before unsaved changes are left behind. Ctrl+S saves them.
let unsaved = false;
on("input", "form[data-guarded]", () => (unsaved = true));
on("submit", "form[data-guarded]", () => (unsaved &&= !isLeaving()));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("keydown", (event) => {
  const save = document.getElementById("save");
  if (save && event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    save.click();
  }
});

on("click", "[data-sets]", (button) => {
  const { form } = button;
  const values = Object.entries(JSON.parse(button.dataset.sets));
  for (const [name, value] of values) form.elements[name].value = value;
  form.elements[values[0][0]].focus(); // the button is about to go
  changed(form);
});

on("click", "[data-clears]", (button) => {
  for (const box of document.getElementsByName(button.dataset.clears)) box.checked = false;
  changed(button.form);
});

on("click", "[data-adds]", () => {
  const entries = document.getElementById("entries");
  entries.append(document.getElementById("new-entry").content.cloneNode(true));
  entries.lastElementChild.querySelector("input").focus();
});

on("click", "[data-removes]", (button) => {
  changed(button.form);
  button.form.querySelector("[data-adds]").focus();
  button.closest("[data-entry]").remove();
});

on("click", "[data-copies]", async (button) => {
  const field = document.getElementById(button.dataset.copies);
  field.select(); // over plain http there is no clipboard, and the selection has to do
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

// data-key: this key presses it, unless something is being typed.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), textarea")) return;
  [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === event.key.toLowerCase())?.click();
});
// A key that is held down must not confirm what nobody has read.
on("keydown", ".annotation", (_, event) => event.repeat && event.key === "Enter" && event.preventDefault());

on("click", "[data-back]", () => history.back());
