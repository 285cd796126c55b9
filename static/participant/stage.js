// The trial's screen: the phrase, the display, and the start button below them, scaled to the window.

import { noteArrival } from "./clock.js";

const MARGIN_PX = 12;
// On a phone the bars take more than their share, so that text can be read and Start pressed.
const [LEAST_TYPE_PX, LEAST_CONTROLS_PX] = [15, 64];
const [LETTER_WIDTH, LINE_HEIGHT] = [0.6, 1.15]; // in type sizes, with room for wrapping
const PHRASES_MEASURED = 12;

const byId = (id) => document.getElementById(id);

export class Stage {
  element = byId("stage");
  phraseBar = byId("phrase-bar");
  area = byId("phrase-bar").nextElementSibling;

  /** One size of picture and of type serves every trial, so that neither is a cue. */
  constructor(display, needs, phrases) {
    [this.display, this.needs] = [display, needs];
    this.longest = [...phrases].sort((a, b) => b.length - a.length).slice(0, PHRASES_MEASURED);
    addEventListener("resize", () => this.#fit());
    visualViewport.addEventListener("resize", () => this.#fit());
  }

  show(visible) {
    byId("screen").hidden = !visible;
    byId("sheet").hidden = visible;
    this.#fit();
  }

  /** Resolves to the click that starts the next trial. A cramped window hides the button. */
  async started(byKeyToo = false) {
    const button = byId("start");
    button.hidden = false;
    if (byKeyToo) button.focus();
    const click = await new Promise((pressed) => (button.onclick = (event) => pressed(noteArrival(event))));
    button.hidden = true;
    button.blur();
    this.element.classList.add("running");
    return click;
  }

  /** Show a display's children. With none, the person is to ask for them. */
  present(children) {
    this.area.replaceChildren(...children);
    byId("reveal").hidden = children.length > 0;
    this.element.classList.toggle("asking", children.length > 0);
  }

  /** Whether a pointer event is so far from the start button that it saves a part of the way. */
  isAwayFromStart({ clientX, clientY }) {
    const { x, y, width, height } = byId("controls").getBoundingClientRect();
    return Math.hypot(clientX - x - width / 2, clientY - y - height / 2) > Math.max(0.5 * this.unit, 0.75 * height);
  }

  clear() {
    this.present([]);
    byId("reveal").hidden = true;
    this.phraseBar.replaceChildren();
    this.element.classList.remove("running");
    if (this.wasTyping) this.#fit();
  }

  #fit() {
    // A phone's keyboard takes room. Hiding the stage for that would take the keyboard away again.
    this.wasTyping = this.phraseBar.contains(document.activeElement) && innerWidth === this.fittedWidth;
    if (this.wasTyping) return;
    this.fittedWidth = innerWidth;
    const room = { width: innerWidth - MARGIN_PX, height: innerHeight - MARGIN_PX };
    const sizes = this.display.fit(this.needs, room, (wanted) => this.#withBars(wanted));
    for (const [name, px] of Object.entries(sizes ?? {})) this.element.style.setProperty(`--${name}`, `${px}px`);
    this.unit = sizes?.unit ?? 0;
    const cramped = !sizes || visualViewport.scale > 1.01; // pinching hides part of the display
    byId("screen").classList.toggle("cramped", cramped);
    byId("too-small").hidden = !cramped;
  }

  #withBars({ unit, width, ...wanted }) {
    const type = Math.max(LEAST_TYPE_PX, wanted.type);
    // The estimate is the same on every list. Wide letters can need more, so we also measure.
    const lines = Math.ceil((this.needs.longestPhrase * LETTER_WIDTH * type) / width);
    const estimate = type === LEAST_TYPE_PX ? lines * LINE_HEIGHT * type : 0;
    const bar = Math.max(wanted.bar, estimate, this.#measure(width, type));
    return { unit, width, type, bar, controls: Math.max(LEAST_CONTROLS_PX, wanted.controls) };
  }

  /** The height of this run's tallest phrase. */
  #measure(width, type) {
    const probe = Object.assign(document.createElement("div"), { className: "probe" });
    Object.assign(probe.style, { width: `${width}px`, fontSize: `${type}px` });
    probe.append(...this.longest.map((textContent) => Object.assign(document.createElement("p"), { textContent })));
    const { offsetHeight } = document.body.appendChild(probe);
    probe.remove();
    return offsetHeight;
  }
}
