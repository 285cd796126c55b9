"""The datasheet against the list of the form's own fields."""

import csv
import json

import pytest

from refexp.analysis.datasheet.form import LANGUAGES, Datasheet
from refexp.errors import InputError
from refexp.experiment import (
    create_study,
    edit_study,
    export_archive,
    export_heds,
    launch,
    simulate,
)
from support.materials import TABLEWARE
from support.runs import finish, newcomer

PEOPLE = "heds-sample_evaluators_design-evaluators-number_of_evaluators"
CLARITY = {"name": "clarity", "text": "How clear?", "low": "not", "high": "very"}


@pytest.fixture
def form(shared_data):
    with (shared_data / "heds-fields.tsv").open(encoding="utf-8", newline="") as file:
        return {r["id"]: r for r in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}


def assert_fits(fields, form):
    criteria = fields.pop("heds-criteria-criterion", {"control": {}})["control"]
    radios = []
    for name, entry in fields.items():
        known = form[name]
        assert entry["number"] == known["number"] and entry["control"] == {}
        assert set(entry["data"]) <= (set(criteria) if known["number"][0] == "4" else {""})
        if known["type"] == "text":
            assert all(isinstance(one, str) and one for one in entry["data"].values())
        else:
            assert entry["text"] == dict.fromkeys(entry["data"], known["option"])
            assert set(entry["data"].values()) == {True}
        radios += [(known["number"], one) for one in entry["data"] if known["type"] == "radio"]
    assert len(radios) == len(set(radios))
    return criteria


def test_every_field_is_the_forms_and_a_simulation_counts_nobody(form, tmp_path):
    with create_study(tmp_path / "s", corpus=TABLEWARE, systems=["ia", "greedy"]) as study:
        settings = {"ratings": [CLARITY], "procedure.kind": "two-phase", "design.repeats": 3}
        edit_study(
            study, settings | {"recruitment.kind": "prolific", "recruitment.completion_code": "C"}
        )
        simulate(study, participants=5)
        left = export_heds(study, out := tmp_path / "heds.json")
        export_archive(study, tmp_path / "archive")
        assert out.read_bytes() == (tmp_path / "archive/materials/heds.json").read_bytes()
        fields = json.loads(out.read_bytes())
        out.write_text("{}", encoding="utf-8")
        with pytest.raises(InputError, match="your own answers"):
            export_heds(study, out)
    assert fields[PEOPLE]["data"][""] == "6 (planned)"
    assert "heds-sample_evaluators_design-evaluators-evaluators-payment-1" in fields
    names = ["Success", "Identification time", "Reading time", "Rated clarity"]
    assert assert_fits(fields, form) == {name: name == "Success" for name in names}
    assert all(one in (tmp_path / "archive/README.md").read_text("utf-8") for one in left)


def test_it_counts_the_people_who_finished(new_study, tmp_path):
    study = new_study({"design.plausible_only": False})
    launch(study)
    finish(study, newcomer(study)), newcomer(study)
    export_heds(study, tmp_path / "heds.json")
    assert json.loads((tmp_path / "heds.json").read_bytes())[PEOPLE]["data"][""] == "1"


def test_each_language_ticks_its_own_box(form):
    sheet = Datasheet()
    for option in LANGUAGES.values():
        sheet.tick("2.5", "system-output_languages", option, shift=1)
    assert_fits(sheet.fields, form)
    assert len(sheet.fields) == len(LANGUAGES)
