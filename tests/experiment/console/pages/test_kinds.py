"""The opening question, and what each answer puts in view."""

import re

import pytest

from refexp.experiment import Study, check, launch, prepare
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.study.drafting import create_draft
from support.console import Experimenter, shown_numbers, words_of
from support.sheets import sheet_rows, write_sheet

FOLDED = re.compile(r'<details.*?</details>|name="seen" [^>]*', re.DOTALL)


@pytest.fixture
def newcomer(quick_jobs, tmp_path):
    create_draft(tmp_path / "new")
    with Study(tmp_path / "new") as study:
        yield Experimenter(study)


def in_view(reply):
    return FOLDED.sub("", reply.text)


def save_as_shown(console):
    page = console.settled("design")
    systems = re.findall(r'name="systems" value="([^"]*)"[^>]* checked', page.text)
    assert console.post("design", shown_numbers(page), systems=systems).status_code == 200


@pytest.mark.parametrize(
    ("kind", "compared", "shown", "unseen"),
    [
        ("photographs", ("system",), [">Models<", "other_answers"], [">Ratings<", "scene_lead_ms"]),
        ("factors", ("detail", "fluency"), [">Ratings<", "scene_lead_ms"], [">Models<"]),
        ("descriptions", None, [">Annotate<"], [">Power<", ">Models<", "timeout_ms"]),
    ],
)
def test_each_kind_gives_a_study_of_its_example(newcomer, kind, compared, shown, unseen):
    assert newcomer.get("").location.endswith("/start")
    newcomer.post("start", kind=kind, follow=False)
    newcomer.post("materials/corpus", corpus="example", follow=False)
    save_as_shown(newcomer)
    assert not [one for one in check(newcomer.study) if one.level == "error"]
    design = prepare(newcomer.study).design
    assert (design.is_describing, bool(design.photographs)) == (not compared, kind == "photographs")
    assert design.is_describing or design.compared == compared

    colleague = Experimenter(newcomer.study)  # who chose nothing, and sees the same
    page = in_view(colleague.get("procedure"))
    assert all(one in page for one in shown) and not any(one in page for one in unseen)
    assert re.search(rf'value="{kind}" aria-current', colleague.get("start").text)

    colleague.post("start", kind="systems", follow=False)
    save_as_shown(colleague)
    design = prepare(newcomer.study).design
    assert design.compared == ("system",) and not design.photographs


def test_photographs_that_are_still_to_come_are_asked_for(newcomer):
    assert "no photographs yet" in words_of(newcomer.post("start", kind="photographs"))
    assert "other_answers" in newcomer.study.file.read_text(encoding="utf-8")


def test_placeholders_keep_the_launch_button_off(console):
    console.study.write_text("debrief", "Write to [your address].")
    assert re.search(r'<button id="launch"[^>]* disabled', console.settled("check").text)


def test_a_folded_setting_can_be_set_and_is_then_in_view(console):
    page = console.get("procedure")
    assert "scene_lead_ms" in page.text and "scene_lead_ms" not in in_view(page)
    assert "scene_lead_ms" in in_view(console.post("procedure", {"procedure.scene_lead_ms": 900}))
    console.post("start", kind="photographs", follow=False)
    assert console.study.settings.procedure.scene_lead_ms == 900


def test_another_kind_says_what_it_resets_and_keeps_comments(console):
    file = console.study.file
    file.write_text(f"# mine\n{file.read_text(encoding='utf-8')}", encoding="utf-8")
    edit_settings(file, {"design.factors": ["size"]})
    assert re.search(r'value="systems"[^>]*resets the factors\.', console.get("start").text)
    before = console.study.settings
    console.post("start", kind="factors", follow=False)
    assert console.study.settings == before
    console.post("start", kind="systems", follow=False)
    assert not console.study.settings.design.factors
    assert file.read_text(encoding="utf-8").startswith("# mine\n")
    launch(console.study)
    assert console.post("start", kind="descriptions").status_code == 422


def test_a_column_of_the_sheet_can_be_no_factor(console, tmp_path):
    rows = [row | {"My notes": "check" * (at == 2)} for at, row in enumerate(sheet_rows())]
    sheet = write_sheet(tmp_path / "trials.csv", rows)
    console.upload("materials/sheet", {"trials.csv": sheet.read_bytes()})
    page = console.settled("materials")
    columns = re.findall(r'name="factors" value="([^"]*)" checked', page.text)
    assert len(columns) == 3 and "there is no level of" in page.text
    assert "Nothing was saved" in words_of(console.post("materials/columns"))
    console.post("materials/columns", factors=columns[:2])
    save_as_shown(console)
    design = prepare(console.study).design
    assert design.compared == ("a", "b") and len(design.own_columns) == 1
