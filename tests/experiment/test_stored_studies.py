"""A study stored in each released format opens whole. Its participants are scripts, not people.

Each folder of `stored/` was written by the release whose schema revision names it, together with
that release's exports. Never edit one: a new format gets a new folder.
"""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa
from alembic import command

from refexp.analysis import read_dataset
from refexp.experiment import (
    Study,
    create_app,
    export_archive,
    export_listeners,
    export_participants,
    export_payments,
    export_trials,
    prepare,
    report,
    study_dataset,
)
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage.engines import postgresql_engine
from refexp.experiment.storage.migrations import configuration
from refexp.experiment.storage.runs import by_typed_id
from refexp.experiment.storage.schema import REVISION
from support.studies import plan_in

STORED = Path(__file__).parent / "stored"
FORMATS = sorted(folder.name for folder in STORED.iterdir())
EXPORTS = {
    "trials.csv": export_trials,
    "simulated.csv": partial(export_trials, simulated=True),
    "participants.csv": export_participants,
    "payments.csv": export_payments,
    "listeners.csv": export_listeners,
}


def move_to_postgresql(folder, revision, url):
    """The same rows in that format's own tables, as its release would have left them."""
    source, target = sa.create_engine(f"sqlite:///{folder / 'study.db'}"), postgresql_engine(url)
    with source.connect() as old, target.begin() as new:
        config, tables = configuration(), sa.MetaData()
        config.attributes["connection"] = new
        command.upgrade(config, revision)
        tables.reflect(old, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            for column in table.c:
                if isinstance(column.type, sa.JSON):
                    column.type = sa.JSON(none_as_null=True)
            if rows := old.execute(table.select()).mappings().all():
                new.execute(table.insert(), list(map(dict, rows)))
    source.dispose()
    target.dispose()
    (folder / "study.db").unlink()
    edit_settings(folder / "study.toml", {"server.database_url": url})


@pytest.fixture(params=FORMATS)
def study(request, backend, tmp_path):
    folder = shutil.copytree(STORED / request.param, tmp_path / "study")
    if backend == "postgresql":
        move_to_postgresql(folder, request.param, request.getfixturevalue("postgres").new_url())
    with Study(folder) as opened:
        yield opened


def test_the_current_format_has_a_stored_study():
    assert REVISION in FORMATS


def test_it_exports_what_it_did_then(study, tmp_path):
    for name, export in EXPORTS.items():
        if name == "listeners.csv" and not (study.folder / "exported" / name).exists():
            continue
        export(study, tmp_path / name)
        then, now = pd.read_csv(study.folder / "exported" / name), pd.read_csv(tmp_path / name)
        pd.testing.assert_frame_equal(now[then.columns], then)


def test_its_unfinished_run_can_be_finished(study):
    """The responses are as a page of that release, which is still open, would send them."""
    assert prepare(study).notes == []
    client = create_app(study).test_client()
    address = f"/run/{by_typed_id(study.db, 'scripted5').token}"
    plan = plan_in(client.get(address).text)
    assert [trial["number"] for trial in plan["trials"]] == [3, 4, 5]
    for name, size in plan["pictures"].items():
        assert len(client.get(f"/pictures/{name}").data) == size
    answer = {"choice": 0} if plan["display"] == "grid" else {"point": [120, 190]}
    answer = {"text": "that one"} if plan["procedure"]["task"] == "describe" else answer
    for trial in plan["trials"]:
        response = {"trial": trial["number"], "rt_ms": 800.0} | answer
        assert client.post(f"{address}/responses", json=response).status_code == 200
        if prepare(study).design.ratings:
            rated = {"trial": trial["number"], "rt_ms": None, "ratings": {"clarity": 1}}
            assert client.post(f"{address}/responses", json=rated).status_code == 200
    assert list(study_dataset(study).runs["status"]).count("counted") == 4


def outline(dataset):
    design = dataset.study.design
    main = [trial for trial in design.trials if trial.role == "main"]
    shown = [(t.item, t.system, t.phrase, design.display_of(t).things, t.target) for t in main]
    return dataset.study.design_hash, dataset.study.frozen_rules, design.counts, design.texts, shown


@pytest.mark.parametrize("name", FORMATS)
def test_its_archive_holds_what_the_study_does_and_gives_a_report(name, tmp_path, unsaved_figures):
    folder = shutil.copytree(STORED / name, tmp_path / "study")
    with closing(sqlite3.connect(folder / "study.db")) as raw:
        (design_hash,) = raw.execute("SELECT hash FROM design").fetchone()
    export_archive(folder, tmp_path / "now.zip", photographs=True)
    then, now = read_dataset(folder / "exported/archive.zip"), read_dataset(tmp_path / "now.zip")
    assert (outline(then), then.pictures) == (outline(now), now.pictures)
    pd.testing.assert_frame_equal(now.trials[then.trials.columns], then.trials)
    with zipfile.ZipFile(tmp_path / "now.zip") as package:
        assert json.loads(package.read("materials/design.json"))["format"] == REVISION
    page = report(folder / "exported/archive.zip", tmp_path / "report").read_text(encoding="utf-8")
    assert design_hash in page
    assert page.count('<g class="target">') == (0 if then.study.design.is_describing else 4)
