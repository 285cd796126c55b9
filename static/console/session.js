// A page can outlive its login, or the token in its forms. Both are renewed in place before a form
// is sent, so nothing that was typed is lost.

const address = document.body.dataset.login;
const JSON_REPLY = { Accept: "application/json" };

// Gives every form the session's token. The result says whether the session is logged in.
async function ask(options = {}) {
  const reply = await fetch(address, { headers: JSON_REPLY, cache: "no-store", ...options });
  const session = await reply.json();
  for (const field of document.getElementsByName("csrf_token")) field.value = session.token;
  return session;
}

export const isLoggedIn = async () => (await ask()).admitted;

// Resolves to true once the password has been given, and to false if the dialog is dismissed.
export function logInAgain() {
  const dialog = document.getElementById("log-in-again");
  const form = dialog.querySelector("form");
  const problem = form.querySelector("[role=alert]");
  form.onsubmit = async (event) => {
    event.preventDefault();
    const send = () => ask({ method: "POST", body: new URLSearchParams(new FormData(form)) });
    const session = await ask()
      .then(send)
      .catch(() => ({ problem: "The server does not answer. Try again." }));
    if (!session.problem) return dialog.close("yes");
    problem.textContent = session.problem;
    problem.hidden = false;
  };
  form.querySelector("[type=button]").onclick = () => dialog.close();
  problem.hidden = true;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      form.elements.password.value = "";
      resolve(dialog.returnValue === "yes");
    };
  });
}
