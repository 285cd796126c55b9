import json
import re
import shutil
import zipfile

import pandas as pd
import pytest

from refexp.analysis import Dataset, read_dataset, write_archive
from refexp.analysis.trials import tidy_trials
from refexp.errors import InputError
from support.datasets import as_study, simulated_trials

# From version 1.5.1 of the Psych-DS schema.
DATA_FILE = r"([a-z]+-[a-zA-Z0-9]+)(_[a-z]+-[a-zA-Z0-9]+)*_data\.csv"


@pytest.fixture
def dataset():
    return as_study(simulated_trials().assign(phrase="=de café", worker_id="W123"))


@pytest.fixture
def folder(dataset, tmp_path):
    return write_archive(dataset, tmp_path / "archive")


def test_it_follows_psych_ds(folder):
    metadata = json.loads((folder / "dataset_description.json").read_text(encoding="utf-8"))
    assert (metadata["@context"], metadata["@type"]) == ("https://schema.org/", "Dataset")
    assert metadata["name"] == "Discs (pilot)"
    assert metadata["description"].startswith("SIMULATED")
    described = {v["name"] for v in metadata["variableMeasured"] if v["description"]}
    columns = set()
    for file in (folder / "data").iterdir():
        assert re.fullmatch(DATA_FILE, file.name)
        assert file.read_bytes().startswith(b"participant,")
        columns |= set(pd.read_csv(file, encoding="utf-8"))
    assert columns == described
    assert (folder / "data/study-Discspilot_data.csv").exists()
    assert (folder / "materials/instructions.md").read_text(encoding="utf-8") == "Click the disc."


def test_it_holds_no_personal_data(folder):
    everything = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert not re.search(b"Tilburg|q_town|W123", everything)


def test_a_folder_our_zip_and_a_zip_made_by_hand_all_read_back(dataset, folder, tmp_path):
    by_hand = shutil.make_archive(tmp_path / "hand", "zip", tmp_path, "archive")
    for path in (folder, write_archive(dataset, tmp_path / "a.zip"), tmp_path / by_hand):
        read = read_dataset(path)
        assert (read.study, read.pictures) == (dataset.study, dataset.pictures)
        assert read.trials.equals(tidy_trials(dataset.trials))
        assert read.runs["status"].to_list() == dataset.runs["status"].to_list()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "materials/design.json",
            '{"a":' * 100_000,
            "design.json: its values are nested too deeply",
        ),
        ("materials/design.json", '{"format": "0005"}', "design.json, design_hash: "),
        ("materials/design.json", '{"name": 3}', "design.json: a part of the design is missing"),
        ("materials/design.json", '{"format": "9999"}', "a later release of refexp wrote this"),
        ("data/study-other_data.csv", "", "this has 2"),
        ("data/study-Discspilot_data.csv", "participant\n", "no column 'item'"),
    ],
    ids=["deep", "incomplete", "old and incomplete", "later", "two tables", "wrong table"],
)
def test_a_damaged_archive_is_refused_with_the_place(folder, name, content, message):
    (folder / name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_dataset(folder)


def test_a_design_without_factors_is_refused(folder):
    record = json.loads((folder / "materials/design.json").read_bytes())
    record["design"]["factors"] = []
    (folder / "materials/design.json").write_text(json.dumps(record), encoding="utf-8")
    with pytest.raises(InputError, match="the design has no factors"):
        read_dataset(folder)


def test_what_is_no_archive_is_refused(tmp_path):
    with pytest.raises(InputError, match="not an archive"):
        read_dataset(tmp_path)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("dataset_description.json", b" " * 30_000_000)
    with pytest.raises(InputError, match="unpacks to 30 MB"):
        read_dataset(tmp_path / "bomb.zip")


def test_a_zip_replaces_only_an_earlier_archive(tmp_path):
    dataset = Dataset(simulated_trials())
    for _ in range(2):
        write_archive(dataset, tmp_path / "archive.zip")
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as package:
        package.writestr("trial.xml", "<TRIAL/>")
    with pytest.raises(InputError, match="not an earlier archive"):
        write_archive(dataset, tmp_path / "corpus.zip")
    with zipfile.ZipFile(tmp_path / "corpus.zip") as package:
        assert package.namelist() == ["trial.xml"]
