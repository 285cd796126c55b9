"""Real TUNA scenes to a report, through the commands and a real browser."""

import csv
import subprocess
import sys

import pytest

from refexp.experiment import Study, prepare
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.study.demonstration import mark_as_demonstration
from refexp.generation import load_corpus
from support.participant import Participant
from support.studies import Server

FIXATION_MS = 50
THINK_MS = 200  # quicker answers are left out, and a run full of them does not count
MISTAKES = {9, 30, 61}


def refexp(*arguments, cwd):
    command = [sys.executable, "-m", "refexp", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("language", "start_word", "trials", "fillers"),
    [("en", "the", 75, 31), ("nl", "de het", 30, 0)],
)
def test_a_whole_list(language, start_word, trials, fillers, tuna_path, tmp_path, page):
    """In English it is the paper's design as `init` makes it, and in Dutch a shorter one."""
    refexp("init", "s", "--corpus", tuna_path, "--language", language, cwd=tmp_path)
    changes = {"procedure.fixation_ms": FIXATION_MS} | (
        {} if fillers else {"design.filler_ratio": 0, "design.trials": trials}
    )
    edit_settings(tmp_path / "s/study.toml", changes)
    mark_as_demonstration(Study(tmp_path / "s"))
    with Server(tmp_path / "s") as server:
        person = Participant(page, load_corpus(tuna_path), language, variants=20).join(server.url)
        assert page.get_attribute("html", "lang") == language
        answers = [
            person.answer(THINK_MS + 400 * (trial % 10 == 0), mistaken=trial in MISTAKES)
            for trial in range(5 + trials + fillers)
        ]
        page.wait_for_selector("#debrief")
    refexp("export", "s", "--out", "trials.csv", cwd=tmp_path)

    with (tmp_path / "trials.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with Study(tmp_path / "s") as study:
        design = prepare(study).design
    things = {trial.item: design.display_of(trial).things for trial in design.trials}
    assert [row["position"] for row in rows] == [str(at) for at in range(1, 1 + trials + fillers)]
    assert sum(row["role"] == "filler" for row in rows) == fillers
    for trial, (row, answer) in enumerate(zip(rows, answers[5:], strict=True), 5):
        cells = {(one.box[0] + 1, one.box[1] + 1): one.id for one in things[row["item"]]}
        assert row["phrase"] == answer.phrase
        assert answer.phrase.split()[0] in start_word.split()
        assert row["chosen"] == cells[answer.cell]
        assert answer.least_ms - 100 < float(row["rt_ms"]) < answer.most_ms - FIXATION_MS
        assert (row["simulated"], row["status"], row["flags"]) == ("0", "counted", "")
        assert row["unique"] == str(int(answer.fitting == 1))
        if answer.fitting == 1:
            assert row["correct"] == str(int(trial not in MISTAKES))
    assert sum(row["correct"] == "1" for row in rows) >= trials - 7 + fillers

    refexp("report", "s", "--out", "report", cwd=tmp_path)
    with (tmp_path / "report/tables/anova.csv").open(encoding="utf-8-sig") as file:
        by_system = next(r for r in csv.DictReader(file) if r["measure"] == "rt_ms")
    assert (float(by_system["df1"]), float(by_system["df2"])) == (14, trials - 15)
    page.goto((tmp_path / "report/report.html").as_uri())
    assert "simulated" not in page.inner_text("body").lower()
