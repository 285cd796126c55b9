"""The board, what can be done to a run, and the downloads."""

import re

import pytest

from refexp.experiment import launch, prepare
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage.collection import store_responses
from refexp.experiment.storage.designs import read_status
from refexp.experiment.storage.enrolment import enrol
from refexp.experiment.study.jobs import find_job
from support.console import words_of
from support.runs import finish, newcomer, prolific_export, response
from support.studies import prolific_id, responses_of, runs_of


def board(console):
    return re.findall(r'id="list-\d+" class="tile (\w+)"', console.get("monitor").text)


def test_the_board_follows_the_lists(backend, console):
    study = console.study
    assert board(console) == ["open"] * 3
    finish(study, newcomer(study))
    newcomer(study)
    assert board(console) == ["done", "running", "open"]
    console.post("release", list=2)
    assert board(console) == ["done", "abandoned", "open"]
    assert re.findall(r">(P\d+)</a>", console.get("monitor?state=abandoned").text) == ["P0002"]

    console.post("runs/1/exclude", reason="Used a <bot>")
    assert board(console) == ["open", "abandoned", "open"]
    assert "Excluded: Used a <bot>" in words_of(console.get("runs/1"))
    assert len(responses_of(study)[0]) == 7


def test_a_runs_figures_are_of_its_answered_main_trials(console):
    design, run = prepare(console.study).design, newcomer(console.study)
    target = [design.trials[at].target for at in run.plan]
    sent = [
        response(0, choice=target[0], rt_ms=9000.0),  # practice
        response(1, choice=target[1], rt_ms=1000.0),
        response(2, choice=target[2], rt_ms=5000.0, flags=("hidden",)),
        response(3, choice=(target[3] + 1) % 2, rt_ms=1200.0),
        response(4, choice=None, rt_ms=None),
    ]
    store_responses(console.study.db, [(run.token, one) for one in sent])
    row = "P0001 1 Running 5 of 7 67% 1,200 ms hidden ×1 timed out ×1"
    assert row in words_of(console.get("monitor"))


def test_runs_come_in_pages(console):
    for _ in range(27):
        newcomer(console.study)
    assert console.get("monitor?page=-4").text.count('<a id="P00') == 25
    assert re.findall(r">(P\d+)</a>", console.get(f"monitor?page={10**30}").text) == [
        "P0002",
        "P0001",
    ]


def test_an_action_says_what_really_happened(console):
    study = console.study
    finish(study, newcomer(study))
    assert "Nobody was holding list 1" in console.post("release", list=1).text
    assert "no longer counts" in console.post("runs/1/exclude", reason="Careless").text
    assert "was excluded already" in console.post("runs/1/exclude", reason="A bot").text
    assert "P0001 counts" in console.post("runs/1/count").text
    assert "Done by your decision, despite: A bot" in words_of(console.get("runs/1"))
    assert console.post("runs/1/count").status_code == 422
    newcomer(study)
    assert "is excluded, and will not count" in console.post("runs/2/exclude", reason="Left").text
    assert console.post("runs/2/count").status_code == 422
    assert "data is deleted" in console.post("runs/1/delete").text
    assert "was gone already" in console.post("runs/1/delete").text


def test_prolifics_export_is_read_in_the_console(console, tmp_path):
    study = console.study
    edit_settings(study.file, {"recruitment.kind": "prolific", "recruitment.completion_code": "X"})
    finish(study, newcomer(study, recruiter_id=prolific_id("a")))
    assert 'id="reconcile"' in console.get("monitor").text
    with prolific_export(tmp_path / "export.csv", {"a": "RETURNED"}).open("rb") as file:
        assert "not counted: P0001" in console.post("reconcile", export=file).text
    assert board(console) == ["open"] * 3
    assert console.post("reconcile").status_code == 422


@pytest.mark.parametrize("typed", [" 5F3ABC ", "abcd-efgh", "p0001", "1"])
def test_deleting_on_request(console, typed):
    study = console.study
    finish(study, enrol(study.db, "ABCDEFGH", recruiter_id="5f3abc"))
    found = console.post("runs", id=typed)
    assert found.request.path == "/admin/runs/1"
    assert "5f3abc" not in (found.text + console.get("monitor").text).lower()
    console.post("runs/1/delete")
    assert (responses_of(study), runs_of(study)[0].status) == ([[]], "withdrawn")
    assert "Nobody in this study" in console.post("runs", id="5f3abc").text


def test_senseless_requests_change_nothing(backend, console):
    finish(console.study, newcomer(console.study))
    assert console.post("runs/1/exclude", reason=" \0 ").status_code == 422
    assert console.post("runs/2/delete").status_code == 404
    assert console.post("release", list="9" * 30).status_code == 404
    assert console.get(f"runs/{10**30}").status_code == 404
    assert "Nobody in this study" in console.post("runs", id="\0'").text
    assert board(console) == ["done", "open", "open"]


def test_pausing_closing_and_extending(console):
    assert console.post("pause").status_code == console.post("extend").status_code == 422
    launch(console.study)
    for action, state in (("pause", "paused"), ("launch", "open"), ("close", "closed")):
        console.post(action)
        assert read_status(console.study.db).state == state
    assert "needs 6 participants" in console.post("extend").text
    assert console.study.settings.design.repeats == 2


def test_only_the_payment_list_names_people_and_a_deletion_clears_it(console):
    finish(console.study, newcomer(console.study, recruiter_id="worker-1"))
    for kind in ("trials", "payments"):
        console.post(f"results/{kind}", follow=False)
    assert "worker-1" not in console.settled("results").text
    trials, payments = (console.get(f"results/{k}/{k}.csv") for k in ("trials", "payments"))
    assert (trials.text.count("P0001"), "worker-1" in trials.text) == (6, False)
    assert "worker-1,P0001,counted" in payments.text
    assert payments.headers["Cache-Control"] == "no-store"
    assert console.get("results/trials/../../../study.db").status_code == 404

    console.post("runs/1/delete")
    assert find_job(console.study.folder, "payments") is None


@pytest.mark.parametrize("change", ["runs/1/exclude", "exclusions"])
def test_a_report_that_a_change_has_made_wrong_is_not_offered(console, change):
    finish(console.study, newcomer(console.study))
    console.post("results/report", follow=False)
    assert find_job(console.study.folder, "report")
    console.post(change, reason="A bot")
    assert find_job(console.study.folder, "report") is None


def test_withdrawing_removes_the_downloads_that_hold_the_data(console):
    finish(console.study, enrol(console.study.db, "ABCDEFGH"))
    console.post("results/trials", follow=False)
    assert find_job(console.study.folder, "trials")
    assert console.app.test_client().post("/withdraw", data={"code": "ABCDEFGH"}).status_code == 303
    assert find_job(console.study.folder, "trials") is None


def test_codes_that_leave_people_unpaid_are_refused_with_the_form_kept(console):
    codes = {"kind": "prolific", "completion_code": "DONE", "no_consent_code": "DONE"}
    reply = console.post("recruitment", {f"recruitment.{k}": v for k, v in codes.items()})
    assert (reply.status_code, reply.text.count('value="DONE"')) == (422, 2)
    assert "a code of its own" in reply.text
    assert console.study.settings.recruitment.kind == "open"
