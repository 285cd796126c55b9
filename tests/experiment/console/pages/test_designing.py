"""The forms that edit a study, with good input and bad."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from refexp.analysis import SuccessVariances, Variances
from refexp.experiment import launch, prepare
from refexp.experiment.console.pages.labels import DESIGN, in_screen_words
from refexp.experiment.console.pages.power import MEASURES
from refexp.experiment.console.pages.settings import PAGES
from refexp.experiment.settings.studyfile import edit_settings, setting_names
from refexp.experiment.storage.designs import read_consents, read_status
from support.console import words_of
from support.studies import hidden_fields

SYSTEMS = ["ia", "greedy", "full-brevity"]


def numbers(items, trials, **more):
    return {"systems": SYSTEMS, "design.items": items, "design.trials": trials} | more


def test_the_designer(console):
    file = console.study.file
    before = file.read_bytes()
    assert console.settled("design").text.count(" checked") == 3

    plan = console.post("design/plan", numbers(120, 60, **{"design.repeats": 2}))
    # 61 trials of 4.02 s and 3 minutes of reading are 7 minutes; 12 people at 10 an hour cost 14.
    assert "12 participants needed 7 minutes each, roughly 14 cost at 10" in words_of(plan)
    assert [path.count("M") for path in re.findall(r' d="(.*?)"', plan.text)] == [120] * 3

    assert "Use 12 items and 6 trials" in words_of(console.post("design/plan", numbers(12, 7)))
    assert "only 419 items" in words_of(console.post("design/plan", numbers(600, 6)))
    for bad in (
        numbers(12, 7),
        numbers("many", 6),
        numbers(6, 6, systems=[]),
        numbers(6, 6, systems=["os:system", "../x.py"]),
        numbers(6, 6, language="../en"),
        numbers(6, 6, seed="9" * 5000),
    ):
        assert console.post("design", bad).status_code == 422
    assert file.read_bytes() == before
    assert read_status(console.study.db).state == "ready"

    console.study.write_text("debrief", "My own words")
    foreign = {"corpus": "/", "server.database_url": "postgresql://x/y", "outputs": "../a.csv"}
    console.post("design", numbers(12, 6, language="nl") | foreign, follow=False)
    assert "now a draft" in words_of(console.get("texts"))
    saved, texts = console.study.settings, console.study.texts()
    assert (saved.design.items, saved.language, saved.systems) == (12, "nl", SYSTEMS)
    assert (saved.corpus, saved.server.database_url, saved.outputs) == ("builtin", "", [])
    assert texts["debrief"] == "My own words"
    assert "beschrijving" in texts["instructions"]
    assert "# How many of the corpus's items to use." in file.read_text(encoding="utf-8")


def test_every_setting_of_a_section_is_on_its_page():
    for section, page in PAGES.items():
        declared = {name for name in setting_names() if name.startswith(f"{section}.")}
        assert set(page.labels) == declared - {*DESIGN, "procedure.task"}  # the designer has these
    ticked = {"design.factors", "design.between_people"}
    assert set(DESIGN) | ticked >= {name for name in setting_names() if name.startswith("design.")}
    assert list(MEASURES["time"].variances) == list(Variances.model_fields)
    assert list(MEASURES["success"].variances) == list(SuccessVariances.model_fields)


def test_settings_are_saved(console):
    console.post("procedure", {"procedure.timeout_ms": " 9000 ", "procedure.colour_check": "on"})
    procedure = console.study.settings.procedure
    assert (procedure.timeout_ms, procedure.colour_check, procedure.bell) == (9000, True, False)

    fields = {"recruitment.kind": "codes", "recruitment.codes": "A1\r\nB2"}
    reply = console.post("recruitment", fields, make_codes="", count=3)
    recruitment = console.study.settings.recruitment
    assert (recruitment.kind, len(recruitment.codes)) == ("codes", 5)
    assert all(code in reply.text for code in recruitment.codes)

    fields = {"recruitment.kind": "prolific", "recruitment.completion_code": "C0DE"}
    assert "/?PROLIFIC_PID={{%PROLIFIC_PID%}}" in console.post("recruitment", fields).text


@pytest.mark.parametrize(
    ("page", "fields", "message"),
    [
        (
            "procedure",
            {"procedure.timeout_ms": "1.5"},
            "Time-out (ms): This must be a whole number.",
        ),
        ("procedure", {"procedure.fixation_ms": "-1"}, "greater than or equal to 0"),
        ("exclusions", {"exclusions.min_accuracy": "80"}, "less than or equal to 1"),
        ("exclusions", {"exclusions.outlier_sd": "nan"}, "finite number"),
        (
            "exclusions",
            {"exclusions.min_catch_accuracy": "0.5"},
            "needs catch trials (“Catch trials” under Design)",
        ),
        ("recruitment", {"recruitment.kind": "prolific"}, "“Completion code” under Recruitment"),
        ("recruitment", {"recruitment.codes": "fine <b>"}, "Lab codes: Use up to 64 plain letters"),
        (
            "questions",
            {"name": ["a", "b c"], "text": ["A?", "B?"]},
            "Question 2, column name: Use up to 40",
        ),
        ("questions", {"name": ["a", "A"], "text": ["A?", "B?"]}, "listed twice"),
        ("texts", {"text": " "}, "from 1 to 50,000 characters"),
    ],
)
def test_bad_values_are_named_and_change_nothing(console, page, fields, message):
    before = console.study.file.read_bytes(), console.study.texts()
    reply = console.post(page, fields)
    assert reply.status_code == 422
    assert message in words_of(reply)
    assert (console.study.file.read_bytes(), console.study.texts()) == before


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_no_typing_breaks_the_study_file(console, data):
    typed = st.text(max_size=12) | st.sampled_from(["0", "1", "300", "1e999", '"""', "a\\", "sona"])
    page = data.draw(st.sampled_from([*PAGES, "questions"]))
    names = list(PAGES[page].labels) if page in PAGES else ["name", "text", "choices"]
    fields = data.draw(st.dictionaries(st.sampled_from(names), typed, max_size=3))
    assert console.post(page, fields).status_code in (200, 422)
    assert console.study.settings.corpus == "builtin"


def test_a_live_study_turns_to_lab_codes_in_one_step(console):
    launch(console.study)
    assert console.post("recruitment", {"recruitment.kind": "codes"}).status_code == 422
    console.post("recruitment", {"recruitment.kind": "codes"}, make_codes="", count=3)
    recruitment = console.study.last_good_settings.recruitment
    assert (recruitment.kind, len(recruitment.codes)) == ("codes", 3)


def test_recruitment_shows_what_is_in_force_when_the_file_was_cut_short(new_console):
    console = new_console({"recruitment.completion_code": "PAID", "recruitment.abandon_minutes": 9})
    launch(console.study)
    text = console.study.file.read_text(encoding="utf-8")
    console.study.file.write_text(text[: text.index("[recruitment]")], encoding="utf-8")
    assert 'value="PAID"' in console.get("recruitment").text
    console.post("recruitment", {"recruitment.abandon_minutes": "15"})  # which is the default
    saved = console.study.last_good_settings.recruitment
    assert (saved.completion_code, saved.abandon_minutes) == ("PAID", 15)


def test_questions_come_and_go(console):
    awkward = 'Say "één" = [x] \\ # y?'
    console.post("questions", name=["a", "b"], text=["A?", awkward], choices=["y\r\n\r\nn", ""])
    asked = [(q.name, q.text, q.choices) for q in console.study.settings.questions]
    assert asked == [("a", "A?", ["y", "n"]), ("b", awkward, [])]
    console.post("questions")
    assert console.study.settings.questions == []
    console.post("questions", name="c", text="C?", choices="")
    assert [question.name for question in prepare(console.study).design.questions] == ["c"]


def test_a_text_is_saved_and_its_tags_stay_text(console):
    text = "# Hi\r\n<script>x</script>"
    assert console.post("texts/preview", text=text).text == (
        "<h1>Hi</h1>\n<p>&lt;script&gt;x&lt;/script&gt;</p>\n"
    )
    console.post("texts/debrief", text=text)
    assert console.study.texts()["debrief"] == "# Hi\n<script>x</script>"


def test_launch_freezes_all_but_consent_recruitment_and_rules(console):
    launch(console.study)
    before = console.study.file.read_bytes(), console.study.texts()
    for page in ("design", "procedure", "questions", "texts/debrief", "materials/corpus"):
        reply = console.post(page, numbers(12, 6), text="New", corpus="builtin")
        assert (reply.status_code, "frozen" in reply.text) == (422, True)
    assert (console.study.file.read_bytes(), console.study.texts()) == before
    edits = {"design.items": 12, "procedure.timeout_ms": 777, "design.plausible_only": True}
    edit_settings(console.study.file, edits)
    assert (
        " checked"
        not in re.search(r"<input[^>]*plausible_only[^>]*>", console.get("design").text)[0]
    )
    assert 'value="15000"' in console.get("procedure").text
    assert "3 participants needed" in words_of(console.get("design"))

    console.post("texts/consent", text="A second version")
    version = read_status(console.study.db).consent_version
    assert read_consents(console.study.db)[version] == "A second version"
    console.post("exclusions", {"exclusions.min_rt_ms": "200"})
    assert console.study.settings.exclusions.min_rt_ms == 200


def test_launch_needs_the_latest_check_to_be_free_of_errors(new_console):
    console = new_console({"recruitment.kind": "codes"})
    page = console.settled("check")
    assert "1 error to mend" in words_of(page)
    assert "there are none" in console.post("launch", hidden_fields(page.text)).text

    console.post("recruitment", {"recruitment.kind": "open"})
    assert "Check it again" in console.post("launch", hidden_fields(page.text)).text
    assert not read_status(console.study.db).launched

    console.post("launch", hidden_fields(console.settled("check").text))
    assert read_status(console.study.db).state == "open"


def test_scenes_in_both_languages_and_a_preview(console):
    page = console.settled("scenes")
    assert page.text.count('class="target"') == 7
    english, dutch = (re.findall(rf'<td lang="{code}">(\w+)', page.text) for code in ("en", "nl"))
    assert set(english) == {"the"}
    assert set(dutch) <= {"de", "het"}
    assert len(english) == len(dutch)
    item = re.search(r"<h2>(\S+)", page.text)[1]
    assert re.findall(r"<h2>(\S+) .*\s*<small>", console.get(f"scenes?find={item}").text) == [item]
    assert "No item matches" in console.get("scenes?find=zebra&page=9").text

    assert "Preview" in console.post("preview", list=2).text
    assert "There is no list 4" in console.post("preview", list=4).text
    assert not read_status(console.study.db).launched


def test_power_from_stated_variances_and_a_pilot_that_cannot_be_read(console):
    assert console.post("power", difference="much").status_code == 422
    console.settled("check")
    console.post("power", difference="300", residual="0.25", follow=False)
    page = words_of(console.settled("power"))
    assert "Variances are stated, or else assumed" in page
    assert "trial to trial 0.25" in page
    assert "difference_ms" in console.get("power/power.csv").text
    assert "script" not in console.get("power/power.svg").headers["Content-Security-Policy"]

    console.upload("power/pilot", {"pilot.csv": b"a,b\n1,2\n"})
    page = words_of(console.settled("power"))
    assert page.count("pilot.csv") > 1
    assert "uploads" not in page


def test_messages_name_what_is_on_the_screen(new_console):
    console = new_console({"recruitment.pay_per_hour": 10})
    console.study.write_text("debrief", "Write to [your address].")
    page = words_of(console.settled("check"))
    assert "“Pay per hour” under Recruitment" in page
    assert "“Debrief” under Texts: [your address]" in page
    assert not re.search(r"recruitment\.\w|\.md\b", page)
    untouched = "The phrase 'sona_url' in my_consent.md and design.itemset"
    assert in_screen_words(untouched) == untouched


def test_a_broken_study_file_is_named_and_the_monitor_goes_on(console):
    console.study.file.write_text("systems = [", encoding="utf-8")
    assert "study.toml" in words_of(console.get("design"))
    assert console.get("monitor").status_code == 200


def test_with_a_number_of_participants_any_numbers_are_saved(console):
    console.settled("design")
    wanted = {"systems": SYSTEMS, "design.items": 420, "design.trials": 61}
    assert "cannot balance" in console.post("design/plan", wanted).text
    page = console.post("design", wanted | {"design.participants": 7})
    assert f"Each item is shown with 1 or 2 of the {len(SYSTEMS)} systems." in words_of(page)
    assert 'viewBox="0 0 420 7"' in page.text
    assert "421 items" in words_of(console.settled("scenes"))  # the practice trial has its own
