// A grid of pictures. See experiment/displays/grid.py.

const MOST_CELL_PX = 220;
const [PHRASE_BAR, CONTROLS] = [0.55, 0.5]; // heights in cells

/** The names of a trial's pictures. */
export const picturesOf = (trial) => trial.cells.map(([, , name]) => name);

/**
 * The stage's sizes in a window of `room`, or null if it does not fit. `unit` scales its small print.
 * `withBars` adds the bars' heights, given those that we would like.
 */
export function fit({ across, down, width, longestPhrase }, room, withBars) {
  // The bar holds two lines at full size, and more as the type shrinks.
  const type = Math.min(0.17, Math.sqrt((PHRASE_BAR * across) / (1.1 * longestPhrase)));
  for (let cell = Math.floor(Math.min(MOST_CELL_PX, room.width / across)); cell >= width / across; cell -= 1) {
    const sizes = withBars({ unit: cell, width: cell * across, type: cell * type, bar: cell * PHRASE_BAR, controls: cell * CONTROLS });
    if (down * cell + sizes.bar + sizes.controls <= room.height) return { ...sizes, height: down * cell };
  }
  return null;
}

/** The children of `area` for a trial: its pictures in their cells, and outlines in the others. */
export function arrange({ columns, rows, cells }, images, area) {
  area.style.setProperty("--columns", columns);
  area.style.setProperty("--rows", rows);
  cells.forEach(([column, row], at) => (images[at].style.gridArea = `${row} / ${column}`));
  const empty = Array.from({ length: columns * rows - cells.length }, () => document.createElement("div"));
  return [...images, ...empty];
}

/** Mark a thing for a speaker. Returns any further children that this takes. */
export function mark({ thing }, images) {
  images[thing].classList.add("marked");
  return [];
}

/** What a press answers, or null if it is no answer. */
export const answerOf = ({ target }, _trial, images) => (images.includes(target) ? { choice: images.indexOf(target) } : null);
