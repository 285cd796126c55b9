// One photograph, as large as the window allows. See experiment/displays/photograph.py.

const [LEAST_UNIT_PX, MOST_UNIT_PX] = [110, 170];
const BAR_SHARE = 0.1; // of the window's height, unless a long phrase needs more

export const picturesOf = (trial) => [trial.picture];

export function fit(needs, { width, height }, withBars) {
  const unit = Math.min(MOST_UNIT_PX, Math.max(LEAST_UNIT_PX, height / 6));
  const bar = Math.min(BAR_SHARE * height, 0.5 * unit);
  const type = Math.min(0.19 * unit, 0.8 * bar, Math.sqrt((bar * width) / (1.1 * needs.longestPhrase)));
  const sizes = withBars({ unit, width, type, bar, controls: 0.4 * unit });
  const left = height - sizes.bar - sizes.controls;
  return width >= needs.width && left >= needs.height ? { ...sizes, height: left } : null;
}

export function arrange({ width, height }, images, area) {
  area.style.setProperty("--shape", width / height);
  return images;
}

export function mark({ outline, width, height }) {
  const part = (name, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const entry of Object.entries(attributes)) made.setAttribute(...entry);
    return made;
  };
  const drawing = part("svg", { viewBox: `0 0 ${width} ${height}`, class: "marked" });
  drawing.append(part("path", { d: outline }), part("path", { d: outline }));
  return [drawing];
}

/** The point in the picture's own pixels, whatever size it was sent or is shown at. */
export function answerOf({ target, clientX, clientY }, { width, height }, [image]) {
  if (target !== image) return null;
  const box = image.getBoundingClientRect();
  const scaled = (share, side) => +Math.min(side, Math.max(0, share * side)).toFixed(1);
  return { point: [scaled((clientX - box.x) / box.width, width), scaled((clientY - box.y) / box.height, height)] };
}
