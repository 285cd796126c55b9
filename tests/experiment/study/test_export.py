import os

import pandas as pd
import pytest
from click.testing import CliRunner

from refexp.cli import main
from refexp.errors import InputError
from refexp.experiment import (
    export_archive,
    export_participants,
    export_payments,
    export_trials,
    prepare,
    report,
    simulate,
    study_dataset,
)
from refexp.experiment.storage.collection import store_responses
from refexp.experiment.storage.enrolment import enrol
from refexp.experiment.storage.runs import record_answers
from refexp.experiment.tasks.responses import Response
from support.studies import small_study

DOCUMENTED = (
    "participant,item,system,rt_ms,correct,scene,domain,language,list,position,phrase,chosen,"
    "outcome,dice,simulated"
)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Three people finish, each failing one of two catch trials and timing out once. One leaves."""
    questions = [{"name": "remarks", "text": "Any remarks?"}]
    study = small_study(tmp_path_factory.mktemp("s"), {"design.catch": 2, "questions": questions})
    design = prepare(study).design
    simulate(study)
    runs = [enrol(study.db, f"KEY{at}", recruiter_id=f"worker{at}") for at in range(4)]
    for at, run in enumerate(runs):
        for trial, index in enumerate(run.plan[: None if at < 3 else 1]):
            target = design.trials[index].target
            answer = {"choice": target, "rt_ms": 1000.0 + 37 * trial * (at + 1) + index}
            if index == design.extras[0][design.counts.practice]:
                answer["choice"] = (target + 1) % 7
            if index == design.lists[run.list_number - 1][0]:
                answer = {"choice": None, "rt_ms": None}
            store_responses(study.db, [(run.token, Response(trial=trial, **answer))])
        record_answers(study.db, run, {"remarks": "=private()"})
    return study


def test_the_trial_table_holds_peoples_main_trials(study, tmp_path):
    assert export_trials(study, tmp_path / "trials.csv") == "human"
    assert (tmp_path / "trials.csv").read_text(encoding="utf-8-sig").startswith(DOCUMENTED)
    trials = pd.read_csv(tmp_path / "trials.csv")
    assert list(trials["position"]) == [1, 2, 3, 4, 5, 6] * 3
    assert set(trials["simulated"]) == {0}
    assert set(trials["catch_accuracy"]) == {0.5}
    late = trials["outcome"] == "timeout"
    assert late.sum() == 3
    assert trials.loc[late, ["rt_ms", "correct", "chosen"]].isna().all(axis=None)
    assert (trials["chosen"] == trials["target"])[~late].all()


def test_recruiter_ids_and_answers_reach_one_output_each(study, tmp_path):
    export_trials(study, tmp_path / "trials.csv")
    export_participants(study, tmp_path / "participants.csv")
    export_payments(study, tmp_path / "payments.csv")
    export_archive(study, tmp_path / "archive")
    report(study, tmp_path / "report")

    def holders(text):
        files = (file for file in tmp_path.rglob("*") if file.is_file())
        return [file.name for file in files if text in file.read_bytes()]

    assert holders(b"worker0") == ["payments.csv"]
    assert holders(b"private()") == holders(b"'=private()") == ["participants.csv"]
    payments = pd.read_csv(tmp_path / "payments.csv")
    assert list(payments["finished"]) == [1, 1, 1, 0]
    assert list(payments["status"]) == ["counted"] * 3 + ["incomplete"]

    report(tmp_path / "archive", tmp_path / "again")
    tables = sorted((tmp_path / "report/tables").iterdir())
    assert len(tables) > 8
    for table in tables:
        assert (tmp_path / "again/tables" / table.name).read_bytes() == table.read_bytes(), (
            table.name
        )


def test_an_export_overwrites_only_an_earlier_export(study, tmp_path):
    (tmp_path / "mine.csv").write_text("subject,time\n1,2\n", encoding="utf-8")
    for out in (study.folder / "study.db", tmp_path / "mine.csv"):
        before = out.read_bytes()
        with pytest.raises(InputError, match=out.name):
            export_trials(study, out)
        assert out.read_bytes() == before


def test_peoples_trials_are_never_overwritten_by_simulated_ones(study, tmp_path):
    export_trials(study, tmp_path / "trials.csv")
    with pytest.raises(InputError, match="people's trials"):
        export_trials(study, tmp_path / "trials.csv", simulated=True)


def test_an_archive_written_in_parts_holds_every_row(study, tmp_path, monkeypatch):
    monkeypatch.setattr("refexp.experiment.study.results.ROWS_AT_ONCE", 1)
    export_archive(study, tmp_path / "parts")
    export_trials(study, tmp_path / "trials.csv")
    runs, trials = map(
        pd.read_csv, sorted((tmp_path / "parts/data").iterdir(), key=os.path.getsize)
    )
    pd.testing.assert_frame_equal(trials, pd.read_csv(tmp_path / "trials.csv"), check_dtype=False)
    assert list(runs["trials"]) == [6, 6, 6, 0]
    assert len(study_dataset(study).trials) == 18


def test_an_archive_is_never_put_beside_personal_data(study):
    with pytest.raises(InputError, match="personal data"):
        export_archive(study, study.folder)


def test_there_is_no_payment_list_of_simulated_participants(new_study, tmp_path):
    command = ["export", str(new_study().folder), "--out", str(tmp_path / "pay.csv")]
    result = CliRunner().invoke(main, [*command, "--payments", "--simulated"])
    assert (result.exit_code, "not paid" in result.output) == (2, True)
    assert not (tmp_path / "pay.csv").exists()
