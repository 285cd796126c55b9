// The trial's screen: one fixed shape, scaled to the window, with the start button below the grid.

import { noteArrival } from "./clock.js";

const MOST_CELL_PX = 220;
const MARGIN_PX = 12;
const [PHRASE_BAR, CONTROLS] = [0.55, 0.5]; // heights in cells
// On a phone the bars take more than their share, so that text can be read and Start pressed.
const [LEAST_TYPE_PX, LEAST_CONTROLS_PX] = [15, 64];
const [LETTER_WIDTH, LINE_HEIGHT] = [0.6, 1.15]; // in type sizes, with room for wrapping

const byId = (id) => document.getElementById(id);

export class Stage {
  element = byId("stage");
  phraseBar = byId("phrase-bar");
  grid = byId("grid");
  reveal = byId("reveal");

  /** One size of picture and of type serves every trial, so that neither is a cue. */
  constructor(needs) {
    this.needs = needs;
    // The bar holds two lines at full size, and more as the type shrinks.
    this.type = Math.min(0.17, Math.sqrt((PHRASE_BAR * needs.across) / (1.1 * needs.longestPhrase)));
    this.#set({ across: needs.across, down: needs.down });
    addEventListener("resize", () => this.#fit());
    visualViewport.addEventListener("resize", () => this.#fit());
  }

  show(visible) {
    byId("screen").hidden = !visible;
    byId("sheet").hidden = visible;
    this.#fit();
  }

  /** Resolves to the click that starts the next trial. A cramped window hides the button. */
  async started() {
    const button = byId("start");
    this.element.classList.remove("running");
    button.hidden = false;
    const click = await new Promise((pressed) => (button.onclick = (event) => pressed(noteArrival(event))));
    button.hidden = true;
    button.blur();
    this.element.classList.add("running");
    return click;
  }

  /** The grid's children for a trial: its pictures in their cells, and outlines in the others. */
  arrange({ columns, rows, cells }, images) {
    this.#set({ columns, rows });
    cells.forEach(([column, row], at) => (images[at].style.gridArea = `${row} / ${column}`));
    const empty = Array.from({ length: columns * rows - cells.length }, () => document.createElement("div"));
    return [...images, ...empty];
  }

  /** Whether a pointer event is so far from the start button that it saves a part of the way. */
  isAwayFromStart({ clientX, clientY }) {
    const { x, y, width, height } = byId("controls").getBoundingClientRect();
    return Math.hypot(clientX - x - width / 2, clientY - y - height / 2) > Math.max(0.5 * this.cell, 0.75 * height);
  }

  clear() {
    this.reveal.hidden = true;
    this.phraseBar.replaceChildren();
    this.grid.replaceChildren();
  }

  #fit() {
    const { across, down, least } = this.needs;
    const height = ({ cell, bar, controls }) => down * cell + bar + controls;
    let sizes = this.#sizes(Math.floor(Math.min(MOST_CELL_PX, (innerWidth - MARGIN_PX) / across)));
    while (sizes.cell >= least && height(sizes) > innerHeight - MARGIN_PX) sizes = this.#sizes(sizes.cell - 1);
    const cramped = sizes.cell < least || visualViewport.scale > 1.01; // pinching hides part of the grid
    this.cell = sizes.cell;
    this.#set(Object.fromEntries(Object.entries(sizes).map(([name, px]) => [name, `${px}px`])));
    byId("screen").classList.toggle("cramped", cramped);
    byId("too-small").hidden = !cramped;
  }

  #sizes(cell) {
    const type = Math.max(LEAST_TYPE_PX, cell * this.type);
    const lines = Math.ceil((this.needs.longestPhrase * LETTER_WIDTH * type) / (cell * this.needs.across));
    const bar = Math.max(cell * PHRASE_BAR, type === LEAST_TYPE_PX ? lines * LINE_HEIGHT * type : 0);
    return { cell, type, bar, controls: Math.max(LEAST_CONTROLS_PX, cell * CONTROLS) };
  }

  #set(values) {
    for (const [name, value] of Object.entries(values)) this.element.style.setProperty(`--${name}`, value);
  }
}
