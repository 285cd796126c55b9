"""A page that has been open for a while loses nothing, and undoes nothing."""

import pytest
from playwright.sync_api import expect

from refexp.experiment import close, extend, launch, make_codes, pause
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage.designs import read_consents, read_status
from support.console import expire_logins, words_of
from support.studies import hidden_fields


def press(page, button="#save"):
    with page.expect_navigation():
        page.click(button)


def test_an_older_tab_keeps_lab_codes_and_settings_that_are_newer(new_tabs):
    tab = new_tabs()
    launch(tab.study)
    first = make_codes(tab.study, 2)
    older, newer = tab("recruitment"), tab("recruitment")
    newer.get_by_label("Pay per hour").fill("12")
    press(newer, "[name=make_codes]")
    made = tab.study.settings.recruitment.codes[2:]
    assert len(made) == 40

    older.get_by_label("Minutes until abandoned").fill("30")
    older.get_by_label("Lab codes", exact=True).fill(f"{first[1]}\nMINE")
    press(older)
    saved = tab.study.settings.recruitment
    assert (saved.pay_per_hour, saved.abandon_minutes) == (12, 30)
    assert saved.codes == [first[1], *made, "MINE"]

    newer.get_by_label("Minutes until abandoned").fill("45")
    press(newer)
    expect(newer.get_by_role("alert")).to_contain_text("changed elsewhere to “30”")
    assert tab.study.settings.recruitment == saved
    press(newer)
    assert tab.study.settings.recruitment == saved.model_copy(update={"abandon_minutes": 45})


def test_an_older_tab_keeps_a_newer_design_questions_and_switches(new_tabs):
    tab = new_tabs(quick=True)
    design, questions, procedure = tab("design"), tab("questions"), tab("procedure")
    design.get_by_label("Repeats").fill("4")
    bell, asked = tab.study.settings.procedure.bell, [{"name": "age", "text": "Age?"}]
    newer = {"systems": ["ia", "greedy"], "seed": 7, "procedure.bell": not bell, "questions": asked}
    edit_settings(tab.study.file, newer)
    for page in (design, procedure):
        press(page)
    questions.click("#add")
    questions.get_by_label("Question", exact=True).fill("Hand?")
    questions.get_by_label("Column name").fill("hand")
    press(questions)
    expect(questions.get_by_role("alert")).to_contain_text("changed elsewhere")
    expect(questions.get_by_label("Column name")).to_have_value("hand")
    saved = tab.study.settings
    assert (saved.systems, saved.seed, saved.design.repeats) == (["ia", "greedy"], 7, 4)
    assert (saved.procedure.bell, saved.questions[0].name) == (not bell, "age")


def test_an_older_tab_replaces_a_newer_text_only_when_told_twice(console):
    launch(console.study)
    older = hidden_fields(console.get("texts").text)
    first = console.study.texts()["consent"]
    console.post("texts", older, text="The second")

    def published():
        return read_consents(console.study.db)[read_status(console.study.db).consent_version]

    assert "You changed nothing" in console.post("texts", older, text=first).text
    refusal = console.post("texts", older, text="The third")
    assert (refusal.status_code, published()) == (409, "The second")
    assert all(text in words_of(refusal) for text in ("The second", "The third"))
    console.post("texts", hidden_fields(refusal.text), text="The third")
    assert published() == "The third"


@pytest.mark.parametrize("which", ["consent", "debrief"])
def test_a_text_that_is_refused_stays_on_the_page_and_off_the_disk(console, which):
    launch(console.study)
    before = console.study.texts()
    reply = console.post(f"texts/{which}", text="Ask [your name]")
    assert (reply.status_code, console.study.texts()) == (422, before)
    assert ">Ask [your name]</textarea>" in reply.text


def test_an_older_tab_does_not_steer_a_study_that_has_moved_on(console):
    study, check = console.study, hidden_fields(console.settled("check").text)
    launch(study)
    when_open = hidden_fields(console.get("monitor").text)
    pause(study)
    when_paused = hidden_fields(console.get("monitor").text)
    close(study)
    extend(study)
    for action, fields in (
        ("launch", check),
        ("launch", when_paused),
        ("pause", when_open),
        ("extend", when_open),
    ):
        assert "out of date" in console.post(action, fields).text
        assert read_status(study.db)[:2] == ("closed", 2)
    console.post("launch", hidden_fields(console.get("monitor").text))
    assert read_status(study.db).state == "open"


def test_typing_outlives_a_login_and_so_do_other_tabs(new_tabs):
    tab = new_tabs()
    editor, other, third = tab("texts/debrief"), tab("texts/consent"), tab("procedure")
    editor.fill("#text", "An hour's work")
    expire_logins(tab.study)
    editor.context.clear_cookies()
    editor.click("#save")
    dialog = editor.locator("#log-in-again")
    dialog.get_by_text("Cancel").click()
    editor.click("#save")
    dialog.get_by_label("Password").fill("a slip")
    editor.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("not this study's password")
    dialog.get_by_label("Password").fill(tab.password)
    with editor.expect_navigation():
        editor.keyboard.press("Enter")
    assert tab.study.texts()["debrief"] == "An hour's work"

    other.fill("#text", "**Mine**")
    expect(other.locator("#as-shown strong")).to_have_text("Mine")
    press(other)
    assert tab.study.texts()["consent"] == "**Mine**"
    press(third, "text=Log out")
    assert tab("texts").url.endswith("/login")


def test_nothing_is_sent_or_lost_while_the_server_is_away(new_tabs):
    tab = new_tabs()
    editor = tab("texts/debrief")
    editor.fill("#text", "An hour's work")
    editor.context.set_offline(True)
    editor.click("#save")
    expect(editor.locator("#unsent")).to_be_visible()
    editor.context.set_offline(False)
    press(editor)
    assert tab.study.texts()["debrief"] == "An hour's work"
