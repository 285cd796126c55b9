"""Following Prolific's export, and the list for bulk approval. The exports are imitations."""

import pytest
from click.testing import CliRunner

from refexp.cli import main
from refexp.errors import InputError
from refexp.experiment import export_approvals, reconcile
from refexp.experiment.storage.board import Board
from refexp.experiment.storage.enrolment import exclude, overrule, rehearse
from support.runs import finish, newcomer, prolific_export
from support.studies import on_disk, prolific_id, responses_of, runs_of


def person(study, name):
    return newcomer(study, recruiter_id=prolific_id(name))


def refexp(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False).output


@pytest.fixture
def study(backend, new_study):
    study = new_study({"recruitment.kind": "prolific", "recruitment.completion_code": "PAYME"})
    runs = {name: person(study, name) for name in ("returned", "late", "gone", "fake")}
    for name in ("returned", "late", "fake"):  # fake finds list 1 full
        finish(study, runs[name])
    return study


@pytest.fixture
def export(tmp_path):
    statuses = {"returned": "RETURNED", "late": "TIMED-OUT", "gone": "timed_out"}
    return prolific_export(tmp_path / "export.csv", statuses | {"absent": "AWAITING REVIEW"})


def test_places_reopen_and_strangers_are_flagged(study, export):
    said = refexp("reconcile", study.folder, export)
    assert [(run.status, run.recruiter_status) for run in runs_of(study)] == [
        ("returned", "returned"),
        ("counted", "timed out"),
        ("new", "timed out"),
        ("counted", "unknown"),
    ]
    board = Board(study.db, "human", 15)
    assert [one.state for one in board.lists()] == ["done", "done", "abandoned"]
    assert board.run(4).flags["unknown to Prolific"]
    for words in ("not counted: P0001.", "open: P0003.", "made: P0004.", prolific_id("absent")):
        assert words in said
    assert not on_disk(study, "Ruritania")


def test_reading_it_again_undoes_no_overruling_and_can_delete(study, export):
    reconcile(study, export)
    overrule(study.db, runs_of(study)[0])
    reconcile(study, export)
    assert runs_of(study)[0].status == "extra"
    assert "Deleted: P0001." in refexp("reconcile", study.folder, export, "--delete-returned")
    assert (runs_of(study)[0].status, responses_of(study)[0]) == ("withdrawn", [])


@pytest.mark.parametrize(
    ("statuses", "says"),
    [
        ({"stranger": "RETURNED"}, "another study's export"),
        ({"returned": "RETURNED", "late": "LOST"}, "row 3, column 'Status': 'LOST' is none of"),
    ],
)
def test_a_wrong_file_changes_nothing(study, tmp_path, statuses, says):
    before = runs_of(study)
    with pytest.raises(InputError, match=says):
        reconcile(study, prolific_export(tmp_path / "export.csv", statuses))
    assert runs_of(study) == before


def test_everyone_who_finished_is_approved_as_a_bare_id(study, tmp_path):
    exclude(study.db, runs_of(study)[1], "careless")
    finish(study, rehearse(study.db, "preview", 1))
    for _ in range(2):
        assert "3 id(s)" in refexp("export", study.folder, "--approve", "--out", tmp_path / "a.txt")
    expected = "".join(f"{prolific_id(name)}\n" for name in ("returned", "late", "fake"))
    assert (tmp_path / "a.txt").read_text(encoding="utf-8") == expected
    with pytest.raises(InputError, match="not an earlier list of ids"):
        export_approvals(study, study.file)
