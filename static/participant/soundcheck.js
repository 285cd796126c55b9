// Before spoken trials: counting beeps shows that the sound is on, and loud enough.

import { beep } from "./sound.js";

const RIGHT_RUNNING = 2; // with five answers to pick from, one guesser in 25 gets that

/** Resolves once the person has passed. They may try as often as they like. */
export async function checkSound(element, say) {
  const answers = [...element.querySelectorAll("[data-beeps]")];
  const status = element.querySelector("[role=status]");
  const offer = (open) => answers.forEach((button) => (button.disabled = !open));
  element.hidden = false;
  for (let right = 0; right < RIGHT_RUNNING; ) {
    const beeps = 1 + Math.floor(Math.random() * answers.length);
    element.querySelector("#play").onclick = () => (beep(beeps), offer(true));
    const heard = await new Promise((said) => answers.forEach((button, at) => (button.onclick = () => said(at + 1))));
    offer(false);
    element.querySelector("#play").focus(); // a keyboard would lose its place on a disabled button
    right = heard === beeps ? right + 1 : 0;
    status.textContent = say(right === RIGHT_RUNNING ? "sound_passed" : right ? "sound_right" : "sound_wrong");
  }
  element.querySelector("#play").disabled = true;
}
