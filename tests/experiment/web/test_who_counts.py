"""Scripts, guessers and people who come back under the same id, against the real server."""

import pandas as pd
import pytest

from refexp.experiment import export_approvals, export_payments, report
from refexp.experiment.storage import enrolment, schema
from refexp.generation import load_corpus
from support.participant import Participant
from support.reports import table, words
from support.studies import Visitor, on_disk, prolific_id, request, responses_of, runs_of
from support.watching import centre, frames, joined, stored

JUDGED = {"design.plausible_only": True}
PROLIFIC = {"recruitment.kind": "prolific", "recruitment.completion_code": "PAYME123"}


def arrive(server, name):
    return Visitor(server, f"?PROLIFIC_PID={prolific_id(name)}")


def test_a_script_takes_no_list_displaces_nobody_and_is_still_on_the_payment_list(
    backend, new_server, tmp_path, unsaved_figures
):
    server = new_server(JUDGED | PROLIFIC)
    study, honest = server.study, [arrive(server, f"person{n}").join() for n in range(3)]
    for n in range(4):
        assert "PAYME123" in arrive(server, f"script{n}").join().finish().text
    for person in honest:
        person.finish_honestly(study)
    assert [run.status for run in runs_of(study)] == ["counted"] * 3 + ["implausible"] * 4

    export_payments(study, tmp_path / "pay.csv")
    reason = pd.read_csv(tmp_path / "pay.csv")["reason"].iloc[-1]
    assert "came from no mouse" in reason
    assert "though its trials alone last" in reason
    assert export_approvals(study, tmp_path / "approve.txt") == 7
    page = report(study, tmp_path / "report")
    assert table(page, "flow").set_index("step").loc["Trials analysed", "participants"] == 3
    assert "4 participants who failed the checks fixed before launch" in words(page)


def test_the_experimenter_can_overrule_also_the_floor_on_accuracy(
    new_server, tmp_path, unsaved_figures
):
    server = new_server(JUDGED | {"exclusions.min_accuracy": 0.99})
    study = server.study
    Visitor(server).join().finish()
    (script,) = runs_of(study)
    assert enrolment.overrule(study.db, script) == "counted"
    assert enrolment.overrule(study.db, script) is None
    said = words(report(study, tmp_path / "report"))
    assert "1 entered the analysis" in said
    assert "counted 1 participant who had been set aside" in said


def test_a_person_in_a_real_browser_counts_though_offline_throughout(new_server, page):
    server = new_server(JUDGED)
    person = Participant(page, load_corpus(None, seed=1)).join(server.url)
    person.go_offline()
    for _ in range(7):
        person.answer(think_ms=250)
    page.context.set_offline(False)
    page.wait_for_selector("#debrief")
    assert [(run.status, run.reason) for run in runs_of(server.study)] == [("counted", None)]


def test_events_that_a_script_made_are_flagged(new_server, page):
    server = new_server()
    joined(page, server).start()
    press = """(image) => image.dispatchEvent(
        new PointerEvent("pointerdown", { bubbles: true, pointerType: "mouse" }))"""
    page.wait_for_timeout(200)
    page.eval_on_selector("#grid img", press)
    assert stored(page, server, 1)[0]["flags"] == "scripted"


@pytest.mark.parametrize(("px", "flags"), [(15, ""), (300, "moved")])
def test_a_pointer_that_left_the_start_early_is_flagged(new_server, page, px, flags):
    server = new_server({"procedure.fixation_ms": 1500})
    person = joined(page, server)
    x, y = centre(page, "#start")
    page.mouse.click(x, y)
    page.mouse.move(x, y - px)
    x, y = centre(page, "#grid img")
    frames(page)
    person.click({"x": x, "y": y})
    assert stored(page, server, 1)[0]["flags"] == flags
    assert page.is_visible("#reminder") == bool(flags)


@pytest.mark.parametrize("drift_ms", [-60_000, 900, 1.7e12])
def test_an_event_clock_that_has_drifted_is_not_believed(new_server, page, drift_ms):
    """A stand-in for Safari after sleep."""
    page.add_init_script(f"""{{
        const {{ get }} = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp");
        Object.defineProperty(Event.prototype, "timeStamp",
            {{ get() {{ return get.call(this) + {drift_ms}; }} }});
    }}""")
    server = new_server()
    answer = joined(page, server).answer(think_ms=300)
    (response,) = stored(page, server, 1)
    assert response["clock"] == "page"
    assert answer.least_ms - 100 < response["rt_ms"] < answer.most_ms


@pytest.mark.parametrize("status", ["screened-out", "excluded", "implausible", "running"])
def test_withdrawing_does_not_wipe_having_been_turned_down(new_server, status):
    server = new_server(PROLIFIC)
    visitor = arrive(server, "a").join()
    with server.study.db.writing() as connection:
        connection.execute(schema.run.update().values(status=status))
    visitor.post_form("/withdraw", {"code": visitor.form["key"]})
    assert not on_disk(server.study, prolific_id("a"))
    again = arrive(server, "a").consent()
    assert ('id="barred"' in again.text) == (status != "running")
    assert arrive(server, "b").consent().status == 303


def test_trials_answered_offline_are_not_timed_on_another_device(new_server, new_page):
    server, laptop, tablet = new_server(), new_page(), new_page()
    person = joined(laptop, server)
    person.answer()
    stored(laptop, server, 1)
    person.go_offline()
    for _ in range(3):
        person.answer()

    person = Participant(tablet)
    tablet.goto(laptop.url)
    tablet.click("#begin")
    person.finish()
    assert [row["rt_ms"] is None for row in responses_of(server.study)[0]] == [False] + [True] * 6


def test_only_the_trials_that_a_browser_reported_on_leaving_go_untimed(new_server):
    server = new_server()
    run = Visitor(server).join().run

    def tell(device, turn, left_after="null"):
        body = f'{{"device":"{device}","turn":{turn},"left_after":{left_after}}}'
        return request(server.port, "POST", f"{run}/presence", body).text.replace(" ", "").strip()

    assert tell("a", 0) == '{"seen":null}'
    assert tell("b", 0) == '{"seen":7}'
    tell("a", 1, 2)
    assert tell("b", 1) == '{"seen":2}'
    tell("a", 3)
    tell("a", 2, 2)  # overtaken on the way
    assert tell("b", 2) == '{"seen":7}'
