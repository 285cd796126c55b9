import codecs
import csv
import os
from pathlib import Path

import pytest

from refexp.errors import InputError
from refexp.files.output import output_file, output_folder, write_csv
from refexp.files.tables import read_table


def fill(folder, files, kind="report"):
    with output_folder(folder, kind) as draft:
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8")


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name[0] != ".")
    return {f.relative_to(folder).as_posix(): f.read_text(encoding="utf-8") for f in files}


def test_a_new_output_replaces_the_old_one_and_spares_the_users_files(tmp_path):
    fill(tmp_path / "out", {"report.html": "1", "tables/old.csv": "1"})
    (tmp_path / "out/tables/mine.csv").write_text("mine", encoding="utf-8")
    fill(tmp_path / "out", {"report.html": "2"})
    assert contents(tmp_path / "out") == {"report.html": "2", "tables/mine.csv": "mine"}


def test_a_file_that_is_not_ours_is_never_overwritten(tmp_path):
    fill(tmp_path, {"report.html": "scores"}, kind="evaluation")
    with pytest.raises(InputError, match=r"report\.html: exists"):
        fill(tmp_path, {"report.html": "trials", "other.txt": ""})
    assert contents(tmp_path) == {"report.html": "scores"}


@pytest.mark.parametrize("earlier", [True, False])
def test_an_interrupted_folder_leaves_no_trace(earlier, tmp_path):
    if earlier:
        fill(tmp_path / "out", {"report.html": "whole"})
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(KeyboardInterrupt), output_folder(tmp_path / "out", "report") as draft:
        (draft / "report.html").write_text("half", encoding="utf-8")
        raise KeyboardInterrupt
    assert sorted(tmp_path.rglob("*")) == before
    assert contents(tmp_path) == ({"out/report.html": "whole"} if earlier else {})


def test_an_interrupted_file_leaves_the_old_one(tmp_path):
    (tmp_path / "a.csv").write_text("whole", encoding="utf-8")
    with pytest.raises(KeyboardInterrupt), output_file(tmp_path / "a.csv") as draft:
        draft.write_text("half", encoding="utf-8")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a.csv": "whole"}


def test_text_stays_text_in_a_spreadsheet_and_reads_back_whole(tmp_path):
    phrases = ["=1+1", "-LOC", "@x", "+31", "één stoel", 'a "b", c']
    write_csv(tmp_path / "t.csv", ["phrase", "shift"], [(phrase, -1.5) for phrase in phrases])
    assert (tmp_path / "t.csv").read_bytes().startswith(codecs.BOM_UTF8)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))[1:]
    assert [row[0] for row in rows[:4]] == ["'=1+1", "'-LOC", "'@x", "'+31"]
    assert {row[1] for row in rows} == {"-1.5"}
    assert list(read_table(tmp_path / "t.csv", ["phrase"])["phrase"]) == phrases


def test_truth_values_are_numbers_and_the_byte_order_mark_can_be_left_out(tmp_path):
    write_csv(tmp_path / "t.csv", ["a", "b", "c"], [(True, None, float("nan"))], bom=False)
    assert (tmp_path / "t.csv").read_bytes() == b"a,b,c\n1,,\n"


@pytest.mark.parametrize("locked", ["a.csv", "b.csv", "c.csv"])
def test_one_file_that_cannot_be_replaced_keeps_them_all(locked, tmp_path, monkeypatch):
    old = dict.fromkeys(["a.csv", "b.csv", "c.csv"], "old")
    fill(tmp_path, old)
    replace = Path.replace

    def as_windows_does(source, target):
        if tmp_path / locked in (source, target):
            raise PermissionError(13, "The file is being used by another process")
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(InputError, match=f"{locked}: .*close it"):
        patch.setattr(Path, "replace", as_windows_does)
        fill(tmp_path, {"a.csv": "new", "d.csv": "new"})
    assert contents(tmp_path) == old
    fill(tmp_path, {"a.csv": "new"})
    assert contents(tmp_path) == {"a.csv": "new"}


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such permissions")
def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (file := tmp_path / "t.csv").touch(mode=0o600)
    write_csv(file, ["a"], [("é",)])
    assert file.stat().st_mode & 0o777 == 0o600


def test_another_output_leaves_one_in_progress_alone(tmp_path):
    with output_file(tmp_path / "a.csv") as draft:
        draft.write_text("a", encoding="utf-8")
        write_csv(tmp_path / "b.csv", ["b"], [])
    assert contents(tmp_path) == {"a.csv": "a", "b.csv": "\ufeffb\n"}
