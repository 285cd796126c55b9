"""Reading a corpus of RefCOCO's size beside pycocotools, and the wait for the first of 200
photographs beside jsPsych's preload. The corpus and its phrases are synthetic. Needs Linux.
"""

import argparse
import json
import pickle
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import Page, sync_playwright
from processes import serving
from rivals.jspsych import serving_jspsych

from refexp.experiment import create_study
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.study.demonstration import mark_as_demonstration
from refexp.files.output import write_csv

PICTURES, REGIONS, REFS = 20_000, 200_000, 50_000
TRIALS = 200
LINE = {"offline": False, "latency": 20, "downloadThroughput": 625_000, "uploadThroughput": 125_000}
# Each prints its seconds, and the peak memory of itself and of any child, in kB.
TIMED = """import resource, sys, time
start, folder = time.perf_counter(), sys.argv[1]
{}
peaks = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
print(time.perf_counter() - start, sum(usage.ru_maxrss for usage in peaks))
"""
READERS = {
    "refexp": "from refexp.generation import load_corpus; corpus = load_corpus(folder)",
    "pycocotools": "import pickle; from pycocotools.coco import COCO\n"
    "coco = COCO(folder + '/instances.json')\n"
    "refs = pickle.load(open(folder + '/refs(unc).p', 'rb'))",
}


def write_refcoco(folder: Path, rng: random.Random) -> None:
    """With outlines of 28 corners on average, and three sentences a ref."""
    images = [
        {"id": n, "file_name": f"COCO_train2014_{n:012}.jpg", "width": 640, "height": 480}
        for n in range(PICTURES)
    ]
    annotations = [
        {
            "segmentation": [
                [round(rng.uniform(0, 480), 2) for _ in range(2 * rng.randint(6, 50))]
            ],
            "area": rng.uniform(100, 90_000),
            "iscrowd": 0,
            "image_id": rng.randrange(PICTURES),
            "bbox": [round(rng.uniform(1, 240), 2) for _ in range(4)],
            "category_id": rng.randrange(80),
            "id": n,
        }
        for n in range(REGIONS)
    ]
    categories = [{"id": n, "name": f"thing {n}"} for n in range(80)]

    def sentence(number: int) -> dict[str, Any]:
        tokens = [f"word{rng.randrange(5000)}" for _ in range(rng.randint(2, 6))]
        return {
            "sent_id": number,
            "tokens": tokens,
            "raw": " ".join(tokens),
            "sent": " ".join(tokens),
        }

    refs = [
        {name: region[name] for name in ("image_id", "category_id")}
        | {"ref_id": n, "ann_id": region["id"], "split": rng.choice(["train", "val", "testA"])}
        | {"sentences": [sentence(3 * n + at) for at in range(3)]}
        for n, region in enumerate(rng.sample(annotations, REFS))
    ]
    whole = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "instances.json").write_text(json.dumps(whole), encoding="utf-8")
    (folder / "refs(unc).p").write_bytes(pickle.dumps(refs, protocol=2))


def reading(folder: Path, rounds: int) -> dict[str, Any]:
    # In another process, since a child's peak memory starts at its parent's.
    subprocess.run([sys.executable, __file__, "--write", folder], check=True)
    runs: dict[str, list[list[float]]] = {name: [] for name in READERS}
    for _ in range(rounds):
        for name, code in READERS.items():
            command = [sys.executable, "-P", "-c", TIMED.format(code), folder]
            runs[name].append([*map(float, subprocess.check_output(command).split()[-2:])])
    found = {
        name: {
            "s": round(statistics.median(seconds for seconds, _ in each), 2),
            "mb": round(max(peak for _, peak in each) / 1024),
        }
        for name, each in runs.items()
    }
    return found | {"ratio": round(found["pycocotools"]["s"] / found["refexp"]["s"], 2)}


def write_photographs(folder: Path, originals: list[Path]) -> list[str]:
    """All different: crops of the `originals`, or else noise of the size of a COCO photograph."""
    (folder / "pictures").mkdir(parents=True)
    names = [f"pictures/{n}.jpg" for n in range(TRIALS)]
    for n, name in enumerate(names):
        if originals:
            photograph = Image.open(originals[n % len(originals)])
            cropped = photograph.crop((n // len(originals), 0, *photograph.size))
            cropped.save(folder / name, quality=95)
        else:
            Image.effect_noise((640, 480), 30).save(folder / name, quality=83)
    regions = ((n, name, 50, 50, 100, 100) for n, name in enumerate(names))
    write_csv(folder / "regions.csv", ["item", "image", "x", "y", "width", "height"], regions)
    phrases = (("fixed", n, "the thing at the top left") for n in range(TRIALS))
    write_csv(folder / "phrases.csv", ["system", "item", "phrase"], phrases)
    return names


def first_trial(url: str, steps: Callable[[Page], None]) -> dict[str, float]:
    """From opening the link on a slow line until the first photograph is on the page."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, received = browser.new_page(), []
        line = page.context.new_cdp_session(page)
        line.on("Network.loadingFinished", lambda done: received.append(done["encodedDataLength"]))
        line.send("Network.enable")
        line.send("Network.emulateNetworkConditions", LINE)
        start = time.perf_counter()
        page.goto(url, wait_until="domcontentloaded")
        steps(page)
        page.wait_for_selector("img", timeout=600_000)
        return {"s": round(time.perf_counter() - start, 2), "mb": round(sum(received) / 1e6, 2)}


def loading(folder: Path, originals: list[Path]) -> dict[str, Any]:
    names = write_photographs(materials := folder / "materials", originals)
    study = create_study(folder / "study", corpus=materials, outputs=[materials / "phrases.csv"])
    mark_as_demonstration(study)
    edit_settings(study.file, {"design.items": TRIALS, "design.trials": TRIALS})

    def begin(page: Page, reading_s: float = 0) -> None:
        page.click("#agree")
        page.wait_for_timeout(1000 * reading_s)
        page.click("#begin")
        page.click("#start")

    with serving(study.folder) as (port, _):
        ours = first_trial(f"http://127.0.0.1:{port}/", begin)
        unhurried = first_trial(f"http://127.0.0.1:{port}/", lambda page: begin(page, 10))
    with serving_jspsych(materials, [[name] for name in names], "640px") as url:
        theirs = first_trial(url, lambda _: None)
    ratio = round(theirs["s"] / ours["s"], 1)
    return {"refexp": ours, "mb_after_reading": unhurried["mb"], "jspsych": theirs, "ratio": ratio}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["reading", "loading"])
    parser.add_argument("--rounds", type=int, default=5, help="of reading")
    parser.add_argument("--originals", type=Path, help="a folder of real JPEG photographs")
    parser.add_argument("--write", type=Path, help="only write the large corpus, in this folder")
    options, found = parser.parse_args(), {}
    if options.write:
        return write_refcoco(options.write, random.Random(1))
    with tempfile.TemporaryDirectory() as scratch:
        if options.only != "loading":
            found["reading"] = reading(Path(scratch), options.rounds)
        if options.only != "reading":
            originals = sorted(options.originals.rglob("*.jpg")) if options.originals else []
            found["loading"] = loading(Path(scratch), originals)
    print(json.dumps(found))


if __name__ == "__main__":
    main()
