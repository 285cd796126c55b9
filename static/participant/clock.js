// Times of onsets and presses, all on the page's monotonic clock.

const PAINT_REPORT_WAIT_MS = 1000;
const [LEAST_LAG_MS, MOST_LAG_MS] = [-2, 120]; // some browsers round their clocks to 100 ms

const frame = () => new Promise(requestAnimationFrame);
// Without isolation browsers blur paint times by several ms, which is worse than the fallback.
const paintTimed = crossOriginIsolated && PerformanceObserver.supportedEntryTypes.includes("element");
let shown = 0;

/** Resolves to when `element` first reached the screen, or to 0 if the browser does not say. */
function paintTime(element) {
  const identifier = `onset${(shown += 1)}`;
  element.setAttribute("elementtiming", identifier);
  return new Promise((resolve) => {
    const timeIn = (entries) => entries.find((entry) => entry.identifier === identifier)?.renderTime;
    const settle = (time) => (observer.disconnect(), resolve(time ?? 0));
    const observer = new PerformanceObserver((list) => {
      const time = timeIn(list.getEntries());
      if (time !== undefined) settle(time);
    });
    observer.observe({ type: "element" });
    setTimeout(() => settle(timeIn(observer.takeRecords())), PAINT_REPORT_WAIT_MS);
  });
}

/**
 * Make `change` inside one frame. `text` is a new element that the change shows, if it is timed.
 * Resolves once the change is made, with `onset`: a promise of {time, clock}.
 */
export async function present(text, change) {
  await frame();
  const painted = paintTimed && text ? paintTime(text) : Promise.resolve(0);
  change();
  const inFrame = performance.now();
  const onset = painted.then((time) => (time ? { time, clock: "paint" } : { time: inFrame, clock: "frame" }));
  return { inFrame, onset };
}

const lags = new WeakMap();

/** Call as an event arrives: how long ago its timestamp says that it happened. */
export function noteArrival(event) {
  if (!lags.has(event)) lags.set(event, performance.now() - event.timeStamp);
  return event;
}

/**
 * A function from an arriving event to its {time}, for the trial that `start` began.
 * An event's own timestamp is the better one, but in some browsers it is on a clock that drifts
 * from the page's, as after sleep. A busy page delays some events; a drift shifts them all.
 */
export function eventClock(start) {
  let least = lags.get(start);
  return (event) => {
    const lag = lags.get(noteArrival(event));
    least = Math.min(least, lag);
    const agrees = least >= LEAST_LAG_MS && least <= MOST_LAG_MS;
    return agrees ? { time: event.timeStamp } : { time: event.timeStamp + lag, clock: "page" };
  };
}

export async function measureDevice() {
  const times = [];
  while (times.length < 21) times.push(await frame());
  const intervals = times.slice(1).map((time, at) => time - times[at]);
  const interval = intervals.sort((a, b) => a - b)[10];

  let step = Infinity;
  for (let ticks = 0, spins = 0, last = performance.now(); ticks < 5 && spins < 1e6; spins += 1) {
    const now = performance.now();
    if (now > last) [step, last, ticks] = [Math.min(step, now - last), now, ticks + 1];
  }
  const within = (value, most, digits) => (value > 0 && value <= most ? +value.toFixed(digits) : null);
  return { refresh_hz: within(1000 / interval, 10000, 1), timer_resolution_ms: within(step, 1000, 3) };
}
