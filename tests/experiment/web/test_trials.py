"""Procedures, and what a browser is told."""

import gzip
import json
import re

import pytest

from refexp.experiment import prepare
from refexp.experiment.serving.app import ROOT
from support.participant import Participant, colour_name
from support.studies import Visitor, plan_in, request, responses_of, runs_of
from support.watching import centre, frames, joined, stored

# Notes what a participant would see and hear, with the time of each.
SENSES = """{
    window.sensed = [];
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (at) {
        sensed.push(["bell", 0]);
        start.call(this, at);
    };
    addEventListener("click", (event) => (window.clicked = event.timeStamp), true);
    new MutationObserver((changes) => {
        for (const { target, addedNodes: [added] } of changes) {
            const what = target.id === "grid" ? "pictures" : added?.className || "phrase";
            if (added && ["grid", "phrase-bar"].includes(target.id)) {
                sensed.push([what, performance.now() - clicked]);
            }
        }
    }).observe(document, { childList: true, subtree: true });
}"""


def target_of(server, trial):
    design = prepare(server.study).design
    return design.trials[runs_of(server.study)[0].plan[trial]].target


def test_the_target_the_system_and_the_attributes_never_reach_the_browser(new_server):
    server = new_server({"design.items": 60, "design.trials": 60, "design.catch": 2})
    design, visitor = prepare(server.study).design, Visitor(server).join()
    source = visitor.page().text
    plan = plan_in(source)
    stimuli = [design.trials[index] for index in runs_of(server.study)[0].plan]
    for trial in plan["trials"]:
        assert set(trial) == {"number", "task", "phrase", "columns", "rows", "cells"}
        places = [(row, column) for column, row, _ in trial["cells"]]
        assert places == sorted(places), "Cells come in reading order, wherever the target is."
    assert len({one.target for one in stimuli}) == 7
    assert list(plan["pictures"]) == sorted(plan["pictures"])
    assert all(re.fullmatch(r"[0-9a-f]{16}\.svg", name) for name in plan["pictures"])

    cells = [cell for display in design.displays for cell in display.things]
    names = {
        *design.systems,
        *design.trials_by_item,
        *(cell.id for cell in cells),
        "catch",
        "target",
    }
    attributes = {pair for cell in cells for pair in cell.label.split(", ")}
    words = {word for pair in attributes for word in pair.split("=") if not word.isdigit()}

    def mentions(text, secrets):
        return {s.casefold() for s in secrets} & set(re.findall(r"[\w=-]+|\w+", text.casefold()))

    assert not mentions(source, names | attributes)
    for name in plan["pictures"]:
        picture = request(server.port, "GET", f"/pictures/{name}")
        assert not mentions(picture.text.replace('="', ' "'), names | words), name
    replies = [json.loads(visitor.respond(trial).text) for trial in range(1, len(stimuli))]
    assert replies == [{"stored": trial} for trial in range(1, len(stimuli))]


def test_the_page_treats_every_picture_alike(new_server, page):
    joined(page, new_server()).start()
    tags = page.eval_on_selector_all("#grid img", "(all) => all.map((one) => one.outerHTML)")
    blanked = {re.sub(r'blob:[^"]+|\d+ / \d+', "", tag) for tag in tags}
    assert (len(tags), len(blanked)) == (7, 1)


def test_script_and_style_weigh_under_30_kb_gzipped():
    files = list((ROOT / "static" / "participant").rglob("*.*"))
    assert 0 < sum(len(gzip.compress(file.read_bytes())) for file in files) < 30_000


@pytest.mark.parametrize(
    ("fixation_ms", "bell", "expected"),
    [(400, True, ["bell", "cross", "phrase", "pictures"]), (0, False, ["phrase", "pictures"])],
)
def test_fixation_and_bell_are_settings(fixation_ms, bell, expected, new_server, page):
    page.add_init_script(SENSES)
    joined(page, new_server({"procedure.fixation_ms": fixation_ms, "procedure.bell": bell})).start()
    sensed = dict(page.evaluate("sensed"))
    assert list(sensed) == expected
    assert sensed["phrase"] >= fixation_ms


def test_two_phases_are_timed_apart(new_server, page):
    server = new_server({"procedure.kind": "two-phase"})
    page.add_init_script("""window.times = [];
        new PerformanceObserver((list) => times.push(...list.getEntries().map((e) => e.renderTime)))
            .observe({ type: "element" });
        addEventListener("pointerdown", (event) => times.push(event.timeStamp), true);""")
    joined(page, server)
    page.click("#start")
    page.wait_for_function("() => times.length === 3")
    assert page.locator("#grid img").count() == 0
    page.mouse.click(5, 5)
    page.wait_for_function("() => times.length === 5")
    page.mouse.click(*centre(page, "#grid img"))
    (row,) = stored(page, server, 1)
    phrase, read, pictures, picked = page.evaluate("times.slice(2)")
    assert row["reading_ms"] == pytest.approx(read - phrase, abs=0.001)
    assert row["rt_ms"] == pytest.approx(picked - pictures, abs=0.001)


def test_a_time_out_while_reading_has_neither_time(new_server, page):
    server = new_server({"procedure.kind": "two-phase", "procedure.timeout_ms": 200})
    joined(page, server)
    page.click("#start")
    (row,) = stored(page, server, 1)
    assert (row["outcome"], row["reading_ms"], row["rt_ms"]) == ("timeout", None, None)


def test_practice_feedback_breaks_catch_trials_and_questions(new_server, page):
    questions = [
        {
            "name": "native",
            "text": "Is <b>this</b> your language?",
            "choices": ["yes", "no & never"],
        },
        {"name": "remark", "text": "Any remarks?"},
        {"name": "age", "text": "Your age?"},
    ]
    server = new_server(
        {"design.items": 3, "design.trials": 3, "design.practice": 2, "design.catch": 1}
        | {"procedure.break_every": 2, "questions": questions}
    )
    person, between = joined(page, server), []
    for trial in range(6):
        page.wait_for_selector("#start")
        between.append((page.inner_text("#progress-text"), page.inner_text("#pause")[:16]))
        person.click(person.start()[1][(target_of(server, trial) + (trial == 1)) % 7])
        if trial < 2:
            said = ["That was the right one.", "That was not the one that was meant."][trial]
            page.locator("#feedback").get_by_text(said).wait_for()
        elif trial < 5:
            stored(page, server, trial + 1)
            frames(page)
            assert page.inner_text("#feedback") == ""
    assert between == [
        ("Practice 1 of 2", ""),
        ("Practice 2 of 2", ""),
        ("Trial 1 of 4", "That was the pra"),
        ("Trial 2 of 4", ""),
        ("Trial 3 of 4", "Time for a short"),
        ("Trial 4 of 4", ""),
    ]

    page.get_by_text("Is <b>this</b> your language?").wait_for()
    page.get_by_label("no & never").check()
    page.get_by_label("Any remarks?").fill("Two\nlines, één")
    page.click("#questions button")
    page.wait_for_selector("#debrief")
    assert runs_of(server.study)[0].answers == {
        "native": "no & never",
        "remark": "Two lines, één",
        "age": "",
    }
    later = sorted((row["role"], row["outcome"]) for row in responses_of(server.study)[0][2:])
    assert later == [("catch", "correct"), *[("main", "correct")] * 3]


def test_feedback_can_be_switched_off(new_server):
    visitor = Visitor(new_server({"procedure.practice_feedback": False})).join()
    assert json.loads(visitor.respond(0).text) == {"stored": 0}


def test_questions_take_only_offered_choices_once_and_after_the_trials(new_server):
    server = new_server({"questions": [{"name": "hand", "text": "Hand?", "choices": ["l", "r"]}]})
    visitor = Visitor(server).join()

    def answer(choice):
        return visitor.post_form(f"{visitor.run}/answers", {"hand": choice}).status

    answer("l")
    visitor.finish()
    assert [answer(choice) for choice in ("both", "r", "l")] == [400, 303, 303]
    assert runs_of(server.study)[0].answers == {"hand": "r"}


def test_the_colour_check_screens_out_once_and_frees_the_list(new_server, page):
    server = new_server({"procedure.colour_check": True, "recruitment.screened_out_code": "SORRY"})
    person, same_run = Participant(page), Visitor(server)
    page.goto(server.url)
    page.click("#agree")
    page.wait_for_selector("#colours")
    same_run.run = page.url.removeprefix(server.url)
    assert same_run.respond(0).status == 422
    fills = re.findall(r'fill="(#\w+)"', page.content())
    person.name_colours(seen_as=lambda fill: colour_name(fill).replace("green", "red"))
    assert page.inner_text("#completion-code") == "SORRY"

    right = {f"circle{at}": colour_name(fill) for at, fill in enumerate(fills)}
    same_run.post_form(f"{same_run.run}/colours", right)
    assert same_run.respond(0).status == 422
    person.join(server.url).answer()
    stored(page, server, 1, run=1)
    assert [(run.status, run.list_number) for run in runs_of(server.study)] == [
        ("screened-out", 1),
        ("running", 1),
    ]
