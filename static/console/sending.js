// What happens between pressing a form's button and the form leaving.
import { on } from "./events.js";
import { isLoggedIn, logInAgain } from "./session.js";

// data-confirm: say what a button will do, and ask first. data-asks: in other words than its own.
function confirmed(button) {
  const dialog = document.getElementById("confirm");
  const yes = document.getElementById("confirmed");
  const action = button.dataset.asks ?? button.textContent;
  dialog.querySelector("h2").textContent = `${action}?`;
  dialog.querySelector("p").textContent = button.dataset.confirm;
  yes.textContent = action;
  yes.className = button.classList.contains("danger") ? "danger" : "";
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

// data-anyone: the form needs no login.
async function maySend(form, button) {
  if (button?.dataset.confirm && !(await confirmed(button))) return false;
  const admitted = await isLoggedIn().catch(() => null);
  document.getElementById("unsent").hidden = admitted !== null;
  return admitted !== null && (admitted || "anyone" in form.dataset || logInAgain());
}

let waiting = false;
let cleared = false;

// While a form waits to leave, it must stay on the page.
export const isSending = () => waiting;
export const isLeaving = () => cleared;

on("submit", "form[method=post]", async (form, event) => {
  if (cleared || event.defaultPrevented) return;
  event.preventDefault();
  if (waiting) return;
  waiting = true;
  cleared = await maySend(form, event.submitter);
  if (cleared) form.requestSubmit(event.submitter);
  else form.removeAttribute("aria-busy");
  waiting = cleared = false;
});
