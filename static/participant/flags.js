// What would make a trial's time untrustworthy.

/** Add to the set `flags` until `signal` aborts. */
export function watch(flags, signal, { resizing }) {
  const flag = (target, type, name) => target.addEventListener(type, () => flags.add(name), { signal });
  flag(document, "visibilitychange", "hidden");
  flag(window, "blur", "blurred");
  for (const target of resizing ? [window, visualViewport] : []) flag(target, "resize", "resized");
  if (document.hidden) flags.add("hidden");
}
