"""Whatever study launches can be reported, from its folder, its archive and its trial table."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook

from refexp.errors import InputError
from refexp.experiment import (
    Study,
    export_archive,
    export_participants,
    export_trials,
    launch,
    prepare,
    report,
    simulate,
    study_dataset,
)
from refexp.experiment.storage.enrolment import exclude, rehearse
from refexp.generation import load_corpus
from support.reports import table, words
from support.runs import finish, newcomer
from support.studies import small_study

pytestmark = pytest.mark.usefixtures("unsaved_figures")


def outside_study(tmp_path, systems, phrase="the thing"):
    items = [item.id for item in load_corpus(None, seed=1).items]
    rows = [(system, item, phrase) for system in systems for item in items]
    pd.DataFrame(rows, columns=["system", "item", "phrase"]).to_csv(tmp_path / "o.csv", index=False)
    size = max(len(systems), 6)
    settings = {"design.items": size, "design.trials": size, "design.practice": 0}
    return small_study(tmp_path / "study", settings, systems, outputs=[tmp_path / "o.csv"])


def reports(study, folder):
    export_archive(study, folder / "archive.zip")
    export_trials(study, folder / "trials.csv")
    sources = (study, folder / "archive.zip", folder / "trials.csv")
    return [report(source, folder / f"report{at}") for at, source in enumerate(sources)]


def test_systems_named_like_an_empty_cell(tmp_path):
    with outside_study(tmp_path, ["NA", "NaN", "null"]) as study:
        simulate(study)
        for page in reports(study, tmp_path):
            assert set(table(page, "descriptives")["system"]) == {"NA", "NaN", "null"}


def test_over_a_hundred_systems(tmp_path):
    with outside_study(tmp_path, [f"s{number}" for number in range(101)]) as study:
        simulate(study, participants=3)
        assert len(table(report(study, tmp_path / "report"), "descriptives")) == 101


@pytest.mark.parametrize("excluded", [0, 2])
def test_instant_clicks_by_most_people(new_study, tmp_path, excluded):
    study = new_study()
    runs = [finish(study, newcomer(study), rt_ms=time) for time in (0.4, 3.7, 900.0)]
    for run in runs[:excluded]:
        exclude(study.db, run, "a script")
    for page in reports(study, tmp_path):
        assert "Of 18 stored trials, 6 were analysed" in words(page)
        assert ("P0001 (6 of 6) and P0002 (6 of 6)" in words(page)) == (not excluded)


def test_an_excluded_run_says_what_it_would_have_been(new_study, backend):
    study = new_study()
    launch(study)
    late, early, leaver = (rehearse(study.db, "human", 1) for _ in range(3))
    finish(study, early), finish(study, late)
    finish(study, leaver._replace(plan=leaver.plan[:3]))
    for run in (late, early, leaver):
        exclude(study.db, run, "by hand")
    trials = study_dataset(study).trials.drop_duplicates("participant")
    assert trials["would_be"].to_list() == ["extra", "counted", "incomplete"]


@pytest.mark.parametrize("stated", [True, False])
def test_a_study_launched_under_the_old_defaults_keeps_them(tmp_path, stated):
    folder = shutil.copytree(Path(__file__).parent / "stored" / "0001", tmp_path / "study")
    lines = (folder / "study.toml").read_text(encoding="utf-8").splitlines()
    kept = [line for line in lines if stated or not line.startswith(("min_rt_ms", "drop_wrong"))]
    (folder / "study.toml").write_text("\n".join(kept), encoding="utf-8")
    with Study(folder) as study:
        assert prepare(study).notes == []
        rules = table(report(study, tmp_path / "report"), "rules").set_index("rule")
    assert rules.loc[["min_rt_ms", "drop_wrong_times"], "applied"].to_list() == ["0", "false"]
    assert not rules["changed"].any()


def test_a_workbook_holds_numbers_as_numbers_and_text_as_text(tmp_path):
    with outside_study(tmp_path, ["=1+1", "007"], phrase="=cmd()") as study:
        finish(study, newcomer(study), rt_ms=2412.945)
        for name in ("trials.xlsx", "trials.xlsx", "trials.csv"):
            export_trials(study, tmp_path / name)
        with pytest.raises(InputError, match="not an earlier export of this table"):
            export_participants(study, tmp_path / "trials.xlsx")
        simulate(study)
        with pytest.raises(InputError, match="holds people's trials"):
            export_trials(study, tmp_path / "trials.xlsx", simulated=True)
    columns = {
        top.value: cells for top, *cells in load_workbook(tmp_path / "trials.xlsx").active.columns
    }
    assert {cell.value for cell in columns["rt_ms"]} == {2412.945}
    assert {(c.value, c.data_type) for c in columns["system"]} == {("=1+1", "s"), ("007", "s")}
    pages = [report(tmp_path / f"trials.{kind}", tmp_path / kind) for kind in ("xlsx", "csv")]
    assert pages[0].read_bytes() == pages[1].read_bytes()
