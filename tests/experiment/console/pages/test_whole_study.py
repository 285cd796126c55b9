"""From an empty folder to the report, with one command and then a browser alone."""

import csv
import io
import zipfile

import pandas as pd
from playwright.sync_api import expect

from support.console import log_in_as_announced
from support.forked import ForkedServer
from support.materials import TABLEWARE
from support.participant import Participant

PATIENCE_MS = 120_000  # the console's heavy work yields to everything else on the machine
TRIALS = 3


def visit(page, name, menu="Console"):
    """Follow a link from the keyboard, and wait until the page and its scripts have loaded."""
    with page.expect_navigation():
        page.get_by_role("navigation", name=menu).get_by_text(name).press("Enter")


def confirm(page, button):
    page.press(button, "Enter")
    page.wait_for_selector("dialog[open]")
    page.keyboard.press("Tab")  # from Cancel
    with page.expect_navigation():
        page.keyboard.press("Enter")


def save(page):
    with page.expect_navigation():
        page.keyboard.press("Control+s")
    page.wait_for_selector("text=Saved.")


def design(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Which system's descriptions").press("Enter")
    with page.expect_navigation():
        page.set_input_files("#corpus-folder", TABLEWARE)
    page.wait_for_selector("#holdings strong:text-is('18')")
    page.set_input_files("#outputs-files", TABLEWARE / "phrases.csv")
    page.wait_for_selector("text=Uploaded 1 file.")

    visit(page, "Design")
    page.press("#clear", "Enter")
    for system in ("model-written", "ia", "graph-relational"):
        page.get_by_label(system, exact=True).press("Space")
    for label, value in {"Items": 2 * TRIALS, "Trials per": TRIALS + 1, "Practice": 1}.items():
        page.get_by_role("spinbutton", name=label).fill(str(value))
    page.get_by_role("button", name=f"Use {2 * TRIALS} items and {TRIALS} trials").press("Enter")
    page.wait_for_selector("#participants:text-is('6')")
    expect(page.locator(".square path")).to_have_count(3)
    page.get_by_label("Count only plausible runs").uncheck()  # these participants only guess
    save(page)

    visit(page, "Procedure")
    page.get_by_label("Fixation").fill("0")
    save(page)
    for text in ("consent", "debrief"):
        visit(page, "Texts")
        visit(page, text.title(), menu="Texts")
        page.fill("#text", f"# Our {text}\nWrite to **the lab**.")
        page.wait_for_selector("#as-shown strong:text-is('the lab')")
        save(page)


def test_a_study_from_uploaded_files_to_its_report(new_page, tmp_path):
    page = new_page()
    page.set_default_timeout(PATIENCE_MS)
    refusals = []
    page.on("console", lambda said: "Content Security" in said.text and refusals.append(said.text))
    with ForkedServer(tmp_path / "kitchen") as server:
        log_in_as_announced(page, server)
        design(page)

        lab = new_page()
        lab.goto(server.url)
        assert "not open" in lab.inner_text("h1")
        visit(page, "Check and launch")
        page.wait_for_selector("#verdict:has-text('No errors')")
        assert "placeholders" not in page.inner_text("#review")
        confirm(page, "#launch")
        link = page.input_value("#invitation")
        expect(page.locator("a.tile.open")).to_have_count(6)

        leaver = new_page()
        Participant(leaver).join(link).answer()
        page.wait_for_selector("#list-1.running")
        leaver.close()
        person = Participant(lab)
        for _ in range(5):
            person.join(link).finish(think_ms=220)
        page.wait_for_selector("#done:text-is('5 of 6')")  # without a reload
        with page.expect_navigation():
            page.click("#list-1")
        confirm(page, "#release")
        page.wait_for_selector("#list-1.abandoned")
        person.join(link).finish(think_ms=220)
        page.wait_for_selector("#done:text-is('6 of 6')")
        expect(page.locator("a.tile.done")).to_have_count(6)
        expect(page.locator("#runs .tag:not(.caution)")).to_have_text(["Done", "Abandoned"])

        visit(page, "Results")
        page.click("#make-workbook")
        with page.expect_download() as workbook:
            page.click("#fetch-workbook")
        assert workbook.value.suggested_filename == "trials.xlsx"
        assert pd.read_excel(workbook.value.path(), engine="openpyxl")["rt_ms"].dtype == float
        page.click("#make-report")
        with page.expect_download() as download:
            page.click("#fetch-report")
        with page.expect_popup() as opened:
            page.click("#open-report")
        assert "graph-relational" in opened.value.inner_text("body")

    with zipfile.ZipFile(download.value.path()) as report:
        assert b"imulated" not in report.read("report.html")
        anova = csv.DictReader(io.StringIO(report.read("tables/anova.csv").decode("utf-8-sig")))
    row = next(row for row in anova if row["measure"] == "rt_ms")
    assert (float(row["df1"]), float(row["df2"])) == (2, 6 * TRIALS - 3)
    assert not refusals

    with ForkedServer(tmp_path / "kitchen") as again:
        assert "Password:" not in again.log.read_text(encoding="utf-8")
