"""Downloads and power, also on a phone."""

import html
import re

from playwright.sync_api import expect

from refexp.experiment import launch
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage.designs import read_status
from refexp.experiment.study.jobs import discard_downloads
from support.console import words_of
from support.runs import finish, newcomer
from support.studies import hidden_fields

PATIENCE_MS = 120_000  # the console's heavy work yields to everything else on the machine
POWERFUL = {"design.items": 30, "design.trials": 30}


def link_to(kind, page):
    return html.unescape(re.search(rf'id="fetch-{kind}"[^>]* href="/admin/(.*?)"', page.text)[1])


def test_the_list_for_approval_is_never_older_than_it_looks(backend, console):
    study = console.study
    finish(study, newcomer(study, recruiter_id="first"))
    slow = newcomer(study, recruiter_id="second")
    console.post("results/approvals", pool="simulated", follow=False)
    page = console.settled("results")
    assert "Out of date" not in page.text
    link = link_to("approvals", page)
    assert console.get(link).text == "first\n"
    assert "make-approvals" not in console.get("results?pool=simulated").text

    finish(study, slow)
    assert console.get(link).status_code == 303
    page = console.get("results")
    assert all(said in page.text for said in ("have changed", "Out of date", "Download anyway"))
    assert console.get(link_to("approvals", page)).text == "first\n"

    console.post("results/approvals", follow=False)
    assert console.get(link_to("approvals", console.settled("results"))).text == "first\nsecond\n"
    assert console.get(link).status_code == 404
    edit_settings(study.file, {"exclusions.min_rt_ms": 333})
    assert "Out of date" in console.get("results").text


def test_results_follow_the_study_and_a_dead_button_says_so(new_tabs):
    tab = new_tabs(quick=True, viewport={"width": 360, "height": 640})
    page = tab("results")
    expect(page.locator("li:has(#make-trials)")).to_contain_text("No responses yet")
    finish(tab.study, newcomer(tab.study))
    page.click("#make-trials")
    with page.expect_download(timeout=PATIENCE_MS) as download:
        page.click("#fetch-trials", timeout=PATIENCE_MS)
    assert download.value.suggested_filename == "trials.csv"
    finish(tab.study, newcomer(tab.study))
    page.wait_for_selector("text=Out of date")
    assert page.locator("li:has(#make-trials) p").bounding_box()["width"] > 250

    link = page.get_attribute("#fetch-trials", "href")
    discard_downloads(tab.study.folder)
    page.wait_for_selector("#fetch-trials", state="detached")
    expect(tab(link.removeprefix("/admin/")).locator("h1")).to_have_text("This file is gone")


def test_power_sets_the_design_to_the_number_that_it_names(new_tabs):
    tab = new_tabs(POWERFUL, quick=True)
    page = tab("power")
    page.set_default_timeout(PATIENCE_MS)
    page.click("#measure-success")
    page.get_by_label("percentage points").fill("15")
    with page.expect_navigation():
        page.get_by_role("button", name="Simulate").click()
    answer = page.inner_text("#answer")
    assert "90% against 75%" in answer
    page.click("#adopt")
    page.wait_for_selector("text=The design is set to that.")
    assert 3 * tab.study.settings.design.repeats == int(re.match(r"You need (\d+)", answer)[1]) > 3


def test_power_extends_a_launched_study_but_not_by_an_earlier_answer(new_console):
    console = new_console(POWERFUL)
    launch(console.study)
    console.settled("check")
    console.post("power", difference=400, follow=False)
    earlier = hidden_fields(console.settled("power").text)
    console.post("power", difference=300, follow=False)
    page = console.settled("power")
    assert console.post("power/adopt", earlier).status_code == 422
    assert read_status(console.study.db).repeats == 1
    console.post("power/adopt", hidden_fields(page.text), follow=False)
    assert f"You need {3 * read_status(console.study.db).repeats} " in words_of(page)

    console.settled("check")
    console.post("power", difference=30, follow=False)
    page = console.settled("power")
    assert "no number of participants" in page.text
    assert 'id="adopt"' not in page.text
