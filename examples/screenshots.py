"""Take the manual's screenshots, from a demo study on the built-in scenes.

Needs Playwright and a Chromium on PATH:  python examples/screenshots.py docs/images
"""

import io
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright
from werkzeug.serving import make_server

from refexp.experiment import (
    Study,
    create_app,
    create_study,
    demo,
    edit_study,
    launch,
    reset_password,
)
from refexp.experiment.study.demonstration import mark_as_demonstration
from refexp.experiment.study.drafting import create_draft

ROOMS = Path(__file__).with_name("rooms")
WIDTH, HEIGHT = 1366, 768
SAVED_WIDTH = 1024
PATIENCE_MS = 120_000


def save(page: Page, file: Path, whole: bool = False) -> None:
    shot = Image.open(io.BytesIO(page.screenshot(full_page=whole))).convert("RGB")
    shot.thumbnail((SAVED_WIDTH, HEIGHT), Image.Resampling.LANCZOS)
    shot.save(file, optimize=True)


def console(page: Page, address: str, study: Study, until: str) -> None:
    page.goto(f"{address}/admin")
    page.fill("#password", reset_password(study))
    page.keyboard.press("Enter")
    page.wait_for_selector(until)


@contextmanager
def served(study: Study) -> Iterator[str]:
    server = make_server("127.0.0.1", 0, create_app(study), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


def trial(page: Page, address: str, study: Study) -> None:
    edit_study(study, {"procedure.colour_check": False})
    launch(study)
    page.goto(address)
    page.click("#agree")
    page.click("#begin")
    page.click("#start")
    page.wait_for_selector("#stage img")


def main(out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch, "demo")
        report = demo(folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(report.as_uri())
        save(page, out / "report.png")
        with Study(folder) as study, served(study) as address:
            console(page, address, study, until=".square")
            save(page, out / "designer.png", whole=True)
            trial(page, address, study)
            save(page, out / "trial.png")
        create_draft(Path(scratch, "my-study"))
        with Study(Path(scratch, "my-study")) as draft, served(draft) as address:
            console(page, address, draft, until=".kinds")
            save(page, out / "start.png")
        rooms = create_study(Path(scratch, "rooms"), corpus=ROOMS, outputs=[ROOMS / "models"])
        with rooms, served(rooms) as address:
            mark_as_demonstration(rooms)
            trial(page, address, rooms)
            save(page, out / "photograph.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
