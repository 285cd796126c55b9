"""The console's and the participants' pages, as axe-core and a keyboard find them."""

from refexp.experiment import annotate_study, launch
from support.accessibility import axe_faults, faults, keyboard_faults
from support.participant import Participant
from support.runs import finish, newcomer, prolific_export
from support.sheets import sheet_study, spoken_rows
from support.speakers import describing_study, speak
from support.studies import prolific_id

PHONE = {"width": 360, "height": 640}
EXTRAS = {
    "ratings": [{"name": "clarity", "text": "Clear?", "low": "no", "high": "yes"}],
    "questions": [
        {"name": "age", "text": "Age?"},
        {"name": "hand", "text": "Hand?", "choices": ["left", "right"]},
    ],
    "recruitment.kind": "codes",
    "recruitment.codes": ["ABC"],
}
UNFOLD = "document.querySelectorAll('details').forEach((one) => (one.open = true))"


def faults_of(tab, *paths):
    """With everything unfolded. A page must also fit a phone."""
    page, found = tab(paths[0]), {}
    laptop, console = page.viewport_size, page.url.removesuffix(paths[0])
    for path in paths:
        page.goto(console + path)
        page.wait_for_selector(".busy", state="detached")
        page.wait_for_selector("h1")
        page.evaluate(UNFOLD)
        if path != paths[0]:  # the menu is the same on all
            page.evaluate("document.querySelector('.menu').inert = true")
        found[path] = faults(page)
        page.set_viewport_size(PHONE)
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            found[path].append("wider than a phone")
        page.set_viewport_size(laptop)
    return {path: some for path, some in found.items() if some}


def press(page, control):
    with page.expect_navigation():
        page.press(control, "Enter")


def test_the_checks_find_what_is_wrong(page):
    page.set_content(
        """<img src="data:,"><button style="outline: none">Unseen</button>
        <input onkeydown="return false"><button>Behind the trap</button>"""
    )
    page.focus("button")
    page.keyboard.press("Shift")
    found = " ".join(faults(page))
    assert "image-alt" in found and "unreached: <button>Behind" in found
    page.set_content("""<button style="outline: none">Unseen</button>""")
    assert "no visible focus" in keyboard_faults(page)[0]


def test_the_console(new_tabs, tmp_path):
    study = sheet_study(tmp_path / "s", spoken_rows(tmp_path / "s"), EXTRAS)
    tab = new_tabs(study, quick=True)
    assert not faults_of(
        tab,
        *("start", "materials", "models", "design", "procedure", "texts", "ratings", "questions"),
        *("recruitment", "exclusions", "scenes", "power", "check", "texts/nothing"),
    )
    page = tab("check")
    page.press("#launch", "Enter")
    page.wait_for_selector("dialog[open]")
    assert not faults(page)

    launch(study)
    finish(study, newcomer(study, recruiter_id="ABC"))
    assert not faults_of(tab, "monitor", "runs/1", "results")
    assert all(part.bounding_box()["width"] > 300 for part in _editor_on_a_phone(tab))
    for other in page.context.pages:  # they would reload, and Chromium hangs if closed just then
        other.close()
    page.context.clear_cookies()
    assert not faults_of(tab, "login")


def test_reconciling_and_a_notice(new_tabs, new_study, page, tmp_path):
    study = new_study({"recruitment.kind": "prolific", "recruitment.completion_code": "X"})
    finish(study, newcomer(study, recruiter_id=prolific_id("a")))
    tab = new_tabs(study, quick=True)
    monitor = tab("monitor")
    export = prolific_export(tmp_path / "export.csv", {"a": "RETURNED"})
    monitor.set_input_files("#export", export)
    press(monitor, "#reconcile")
    monitor.wait_for_selector("#reconciled")
    assert not faults(monitor)
    page.goto(tab.server.url)
    press(page, "#decline")
    page.wait_for_selector("#declined")
    assert not faults(page)


def _editor_on_a_phone(tab):
    page = tab("texts")
    page.set_viewport_size(PHONE)
    return page.locator("#text, #as-shown").all()


def test_a_listener_needs_a_pointer_only_for_the_timed_answers(new_quick_server, page):
    server = new_quick_server(EXTRAS | {"procedure.colour_check": True, "design.trials": 3})
    person = Participant(page)
    page.goto(server.url)
    assert not faults(page)
    page.fill("[name=id]", "ABC")
    press(page, "#agree")
    assert not faults(page)
    person.name_colours()
    page.wait_for_selector("#begin:enabled")
    assert not faults(page)
    page.press("#begin", "Enter")
    page.wait_for_selector("#start")
    assert not axe_faults(page)
    for trial in range(4):
        _, pictures = person.start()
        assert trial or not axe_faults(page)
        person.click(pictures[0])
        page.wait_for_selector("#ratings")
        assert trial or not faults(page)
        page.press("#ratings input", "Space")
        page.press("#rated", "Enter")
    page.wait_for_selector("#questions")
    assert not faults(page)
    press(page, "#questions button")
    page.wait_for_selector("#debrief")
    assert not faults(page)
    press(page, "#withdrawal-address")
    assert not faults(page)


def test_a_speaker_and_an_annotator_need_only_the_keyboard(new_tabs, page, tmp_path):
    study = describing_study(tmp_path / "s")
    speak(study), annotate_study(study)
    tab = new_tabs(study, quick=True)
    assert not faults_of(tab, "annotate", "results")
    page.goto(tab.server.url)
    press(page, "#agree")
    page.press("#begin:enabled", "Enter")
    page.wait_for_selector("#start")
    assert not faults(page)
    page.press("#start", "Enter")
    page.wait_for_selector("#stage .marked")
    assert not faults(page)
