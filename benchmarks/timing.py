"""Reaction-time error of our trial page and of jsPsych 8, measured from outside the browser.

The true time runs from the moment the pictures are in the screen's memory to an injected press.
Error is the time that the software stored minus that. Needs Linux, Xvfb, libXtst, Chromium.
"""

import argparse
import json
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Locator, Page, sync_playwright
from processes import serving
from rivals.jspsych import serving_jspsych
from screen import HEIGHT, WIDTH, Point, Screen, punctual, virtual_screen

from refexp.experiment import create_study, study_dataset
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.study.demonstration import mark_as_demonstration
from refexp.files.output import write_csv

Shown = tuple[list[list[str]], str]  # each trial's pictures, and how wide jsPsych shows them
Measuring = Callable[[Path, Path, Shown, bool], list[float]]  # a block's errors

WARM_UP = 3
MAGENTA = (255, 0, 255)
# Blocks the page's main thread for 0 to 30 ms, every 0 to 60 ms.
BUSY = """(function block() {
    for (const until = performance.now() + 30 * Math.random(); performance.now() < until; );
    setTimeout(block, 60 * Math.random());
})()"""
FLAGS = [
    "--kiosk",
    "--window-position=0,0",
    f"--window-size={WIDTH},{HEIGHT}",
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def write_grids(folder: Path, trials: int) -> Shown:
    """Scenes of seven pictures in a row: magenta, over noise that makes decoding real work."""
    (folder / "pictures").mkdir(parents=True)
    things = [f"thing{number}" for number in range(7)]
    for thing in things:
        picture = Image.new("RGB", (300, 300), MAGENTA)
        picture.paste(Image.effect_noise((300, 100), 20), (0, 200))
        picture.save(folder / f"pictures/{thing}.png")
    scenes = [f"s{number}" for number in range(trials)]
    write_csv(folder / "entities.csv", ["entity", "type"], zip(things, things, strict=True))
    write_csv(
        folder / "scenes.csv",
        ["scene", "entity", "target", "column", "row"],
        ((s, thing, at == 3, at + 1, 1) for s in scenes for at, thing in enumerate(things)),
    )
    phrases = (("fixed", scene, "the thing in the middle") for scene in scenes)
    write_csv(folder / "phrases.csv", ["system", "item", "phrase"], phrases)
    return [[f"pictures/{thing}.png" for thing in things]] * trials, "120px"


def write_photographs(folder: Path, trials: int) -> Shown:
    """A large one for each trial, of 400 kB, so that ours go on loading throughout."""
    (folder / "pictures").mkdir(parents=True)
    names = [f"pictures/{number}.png" for number in range(trials)]
    for name in names:
        picture = Image.new("RGB", (1600, 1000), MAGENTA)
        picture.paste(Image.effect_noise((1600, 130), 20), (0, 870))
        picture.save(folder / name)
    regions = ((number, name, 700, 200, 200, 200) for number, name in enumerate(names))
    write_csv(folder / "regions.csv", ["item", "image", "x", "y", "width", "height"], regions)
    phrases = (("fixed", number, "the thing in the middle") for number in range(trials))
    write_csv(folder / "phrases.csv", ["system", "item", "phrase"], phrases)
    return [[name] for name in names], "130vh"


@contextmanager
def browser(folder: Path, busy: bool, **env: str) -> Iterator[tuple[Screen, Page]]:
    with virtual_screen(folder) as screen, sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            folder / "profile",
            executable_path=shutil.which("chromium"),
            headless=False,
            no_viewport=True,
            args=FLAGS,
            env={"DISPLAY": screen.display, "HOME": str(folder), **env},
        )
        if busy:
            context.add_init_script(BUSY)
        yield screen, context.pages[0]
        context.close()


def on_screen(element: Locator, down: float) -> Point:
    """A point on an element's vertical axis, `down` of the way from its top to its bottom."""
    box = element.bounding_box()
    assert box
    bars = element.page.evaluate("outerHeight - innerHeight")
    return round(box["x"] + box["width"] / 2), round(bars + box["y"] + box["height"] * down)


def true_times(screen: Screen, page: Page, trials: int, start: Locator | None) -> list[float]:
    button = on_screen(start, 0.15) if start else None
    probes: list[Point] = []
    times = []
    with punctual():
        for _ in range(trials):
            if button:
                screen.wait_until(lambda: screen.colour(button)[0] < 100)
                screen.move(button)
                screen.click()
            if not probes:
                page.wait_for_selector("img")
                probes.extend(on_screen(picture, 0.3) for picture in page.locator("img").all())
            screen.move(probes[len(probes) // 2])
            onset = screen.wait_until(lambda: all(screen.colour(p) == MAGENTA for p in probes))
            time.sleep(random.uniform(0.15, 0.2))
            times.append(screen.click() - onset)
            screen.wait_until(lambda: screen.colour(probes[len(probes) // 2]) != MAGENTA)
    return times


def ours(folder: Path, materials: Path, shown: Shown, busy: bool) -> list[float]:
    trials = len(shown[0])
    study = create_study(folder / "study", corpus=materials, outputs=[materials / "phrases.csv"])
    mark_as_demonstration(study)
    numbers = {"design.items": trials, "design.trials": trials, "design.practice": 0}
    edit_settings(study.file, numbers | {"design.filler_ratio": 0, "procedure.fixation_ms": 250})
    with serving(study.folder) as (port, _), browser(folder, busy) as (screen, page):
        page.goto(f"http://127.0.0.1:{port}/")
        for button in ("#agree", "#begin"):
            page.click(button)
        page.wait_for_selector("#start")
        truth = true_times(screen, page, trials, page.locator("#start"))
        page.wait_for_selector("#debrief")
    return errors(list(study_dataset(study).trials["rt_ms"]), truth)


def jspsych(folder: Path, materials: Path, shown: Shown, busy: bool) -> list[float]:
    with serving_jspsych(materials, *shown) as url, browser(folder, busy) as (screen, page):
        page.goto(url)
        truth = true_times(screen, page, len(shown[0]), None)
        return errors(page.wait_for_function("window.times").json_value(), truth)


def errors(reported: list[float], truth: list[float]) -> list[float]:
    return [told - true for told, true in zip(reported, truth, strict=True)][WARM_UP:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=70, help="in each block")
    parser.add_argument("--blocks", type=int, default=3, help="of each software and load")
    parser.add_argument("--photographs", action="store_true", help="in place of seven pictures")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        write = write_photographs if options.photographs else write_grids
        shown = write(materials := Path(scratch, "materials"), options.trials + WARM_UP)
        compare(ours, jspsych, materials, shown, options.blocks)


def compare(own: Measuring, rival: Measuring, materials: Path, shown: Shown, blocks: int) -> None:
    found: dict[str, list[float]] = {}
    for _ in range(blocks):
        for load in ("idle", "busy"):
            for name, measure in (("refexp", own), ("jspsych", rival)):
                folder = Path(tempfile.mkdtemp(dir=materials.parent))
                block = measure(folder, materials, shown, load == "busy")
                found.setdefault(f"{name}_{load}", []).extend(block)
    summary = {
        name: {
            "n": len(all_errors),
            "mean_ms": round(statistics.mean(all_errors), 2),
            "sd_ms": round(statistics.stdev(all_errors), 3),
            "worst_ms": round(max(all_errors, key=abs), 2),
        }
        for name, all_errors in found.items()
    }
    for name, figures in summary.items():
        print(f"{name:14}{figures['mean_ms']:7.2f} ± {figures['sd_ms']:.2f} ms")
    ratio = min(
        summary[f"jspsych_{load}"]["sd_ms"] / summary[f"refexp_{load}"]["sd_ms"]
        for load in ("idle", "busy")
    )
    print(json.dumps({"ratio": round(ratio, 2), **summary}))


if __name__ == "__main__":
    main()
