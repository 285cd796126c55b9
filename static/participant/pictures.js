// Every picture is fetched whole, and proved to decode, before the first trial.

import { backOff, deadline } from "./network.js";

const AT_ONCE = 6;
const WAIT_MS = 30000;

export async function decoded(url) {
  const image = Object.assign(new Image(), { src: url, alt: "", decoding: "sync", draggable: false });
  await image.decode();
  return image;
}

async function fetchPicture(address, bytes, onTrouble) {
  for (let failures = 0; ; failures += 1) {
    try {
      const cache = failures ? "reload" : "default";
      // Each try may take longer, or a large picture would never arrive over a slow line.
      const reply = await fetch(address, { cache, signal: deadline(WAIT_MS * (failures + 1)) });
      const blob = await reply.blob();
      // Browsers will decode half a JPEG without complaint, so the size is checked too.
      if (reply.ok && blob.size === bytes) {
        const url = URL.createObjectURL(blob);
        await decoded(url);
        return url;
      }
    } catch {
      // the same remedy as for a wrong size
    }
    onTrouble();
    await backOff(failures);
  }
}

/** From {name: size in bytes} to a Map of name to a local URL, which needs no network to show. */
export async function loadPictures(sizes, onProgress, onTrouble) {
  const waiting = Object.keys(sizes);
  const total = waiting.length;
  const urls = new Map();
  onProgress(0, total);
  const work = async () => {
    for (let name; (name = waiting.pop()); ) {
      const address = `${document.body.dataset.home}pictures/${name}`;
      urls.set(name, await fetchPicture(address, sizes[name], onTrouble));
      onProgress(urls.size, total);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return urls;
}
