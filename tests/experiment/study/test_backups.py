"""Backups, going back to one, and disks that are full."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from refexp.errors import InputError
from refexp.experiment import (
    Study,
    backup,
    close,
    export_archive,
    extend,
    launch,
    restore,
    simulate,
)
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage import backup as copying
from refexp.experiment.storage import enrolment, schema
from refexp.experiment.storage.database import Database
from refexp.experiment.storage.designs import read_status
from refexp.experiment.storage.packing import packed_files
from refexp.experiment.storage.records import people
from refexp.experiment.study.lifecycle import withdraw
from refexp.experiment.study.speakers import speaker_of
from support import need_posix
from support.console import Experimenter, words_of
from support.forked import command
from support.runs import finish, newcomer
from support.studies import Visitor, on_disk, responses_of, runs_of, small_study, wait_until

PERSON = "someone-in-particular"


def lengths(study):
    return [len(rows) for rows in responses_of(study)]


def test_on_a_disk_of_any_size_a_backup_is_whole_or_absent(new_study, tmp_path):
    need_posix()
    study = new_study()
    finish(study, newcomer(study))
    size, outcomes = backup(study).stat().st_size, set()
    for share in (0.3, 0.6, 0.95, 1.05):
        out = tmp_path / "out" / f"{share}.db"
        code, said = command(
            tmp_path / "log",
            "backup",
            study.folder,
            "--out",
            out,
            most_file_bytes=int(share * size),
        )
        outcomes.add(code)
        if code:
            assert f"{out}: " in said
            assert "Traceback" not in said
            assert not list(out.parent.iterdir())
        else:
            assert restore(study, out).responses == 7
    assert outcomes == {0, 1}


def test_a_backup_that_the_disk_spoils_is_not_kept(new_study, tmp_path, monkeypatch):
    study, is_intact = new_study(), copying.is_intact

    def after_losing_its_end(db):
        with db.file.open("r+b") as file:
            file.seek(-20_000, 2)
            file.write(bytes(20_000))
        return is_intact(db)

    monkeypatch.setattr(copying, "is_intact", after_losing_its_end)
    with pytest.raises(InputError, match="did not keep the backup whole"):
        backup(study, tmp_path / "copy.db")
    assert not (tmp_path / "copy.db").exists()


def test_what_a_killed_backup_left_goes_with_a_withdrawal(new_study, tmp_path):
    study, elsewhere = new_study(), tmp_path / "elsewhere"
    run = newcomer(study, recruiter_id=PERSON)
    killed = (
        "import os, sys; from refexp.experiment.storage import backup as b;"
        "b.is_intact = lambda db: os._exit(9);"
        "from refexp.experiment import backup; backup(*sys.argv[1:])"
    )
    subprocess.run([sys.executable, "-c", killed, study.folder, elsewhere / "b.db"], cwd=tmp_path)
    (left,) = elsewhere.rglob("b.db")
    assert PERSON.encode() in left.read_bytes()
    (by_earlier_release := study.folder / "backups/.refexp-k3_x9a0b").mkdir(parents=True)
    shutil.copy(left, by_earlier_release)
    withdraw(study, run)
    assert not list(elsewhere.iterdir())
    assert not on_disk(study, PERSON)


def test_restoring_brings_back_nobody_who_withdrew_and_loses_nothing(backend, new_study, tmp_path):
    study = new_study()
    stays, leaves = (finish(study, newcomer(study, recruiter_id=name)) for name in ("a", PERSON))
    file = backup(study, tmp_path / "then.db")
    untouched = file.read_bytes()
    enrolment.withdraw(study.db, leaves)
    later = finish(study, newcomer(study, recruiter_id="later"))
    with study.db.writing() as connection:
        connection.execute(schema.barred.insert(), {"id_hash": "x"})
    extend(study)
    close(study)

    restored = restore(study, file)
    assert (restored.responses, restored.withdrawn, restored.restart) == (7, 1, False)
    assert [(run.status, name) for run, name in people(study.db)] == [
        ("counted", "a"),
        ("withdrawn", None),
    ]
    assert (read_status(study.db).state, read_status(study.db).repeats) == ("closed", 2)
    with study.db.reading() as connection:
        assert ("x",) in connection.execute(schema.barred.select()).all()
        counted = connection.execute(schema.tally.select().where(schema.tally.c.counted > 0))
        assert [row.list_number for row in counted] == [stays.list_number]
    assert not on_disk(study, PERSON)
    assert file.read_bytes() == untouched

    restore(study, restored.earlier)
    assert runs_of(study)[-1] == later
    launch(study)
    assert newcomer(study).number == 4


@pytest.mark.parametrize("fate", [b"", b"rubbish" * 999, None], ids=["emptied", "spoilt", "gone"])
def test_withdrawals_outlive_the_database(new_study, tmp_path, fate):
    study = new_study()
    launch(study)
    finish(study, newcomer(study))
    leaves = finish(study, newcomer(study, recruiter_id=PERSON))
    file = backup(study, tmp_path / "then.db")
    withdraw(study, leaves)
    study.close()
    own = study.folder / "study.db"
    own.unlink() if fate is None else own.write_bytes(fate)
    with pytest.raises(InputError, match="refexp restore"):
        runs_of(Study(study.folder))
    code, said = command(tmp_path / "log", "restore", study.folder, file)
    assert (code, "Left out: 1" in said) == (0, True)
    with Study(study.folder) as again:
        assert lengths(again) == [7, 0]
    assert not on_disk(study, PERSON)


def test_beside_a_running_server_every_acknowledged_response_is_kept(backend, new_server, tmp_path):
    server = new_server({"design.repeats": 100})
    study, midway = server.study, Visitor(server).join()
    midway.respond(0)
    file, acknowledged = backup(study, tmp_path / "then.db"), set()

    def take_part():
        person = Visitor(server).join()
        for trial in range(7):
            if person.respond(trial).status == 200:
                acknowledged.add((person.token, trial))

    with ThreadPoolExecutor(4) as pool:
        crowd = [pool.submit(take_part) for _ in range(30)]
        wait_until(crowd[3].done)
        restored = restore(study, file)
    assert [person.result() for person in crowd] == [None] * 30
    assert 'id="debrief"' in midway.finish().text
    query = "SELECT token, trial FROM response JOIN run ON run.id = run_id"
    with closing(sqlite3.connect(restored.earlier)) as earlier, study.db.reading() as now:
        assert acknowledged <= {*earlier.execute(query), *map(tuple, now.exec_driver_sql(query))}


@pytest.mark.parametrize("kind", ["backup", "plain copy"])
def test_copying_over_a_live_database_stops_acknowledgements(new_study, new_server, tmp_path, kind):
    study, file = new_study(), tmp_path / "then.db"
    finish(study, newcomer(study))
    study.close()
    own = study.folder / "study.db"
    backup(study, file) if kind == "backup" else shutil.copyfile(own, file)
    finish(study, newcomer(study))
    study.close()
    server = new_server(study)
    person = Visitor(server).join()
    assert person.respond(0).status == 200
    shutil.copyfile(file, own)
    assert [person.respond(trial).status for trial in (1, 2)] == [503, 503]
    assert "refexp restore" in server.log.read_text(encoding="utf-8")
    with pytest.raises(InputError, match="copied over"):
        runs_of(Study(study.folder))

    assert restore(study, file).restart
    assert person.respond(1).status == 503
    server.kill()
    server.start()
    Visitor(server).join().finish()
    assert lengths(study) == [7, 7]


def test_a_backup_is_not_mixed_with_the_log_of_a_crash(new_server, tmp_path):
    server = new_server()
    file = backup(server.study, tmp_path / "then.db")
    server.study.close()
    Visitor(server).join().finish()
    server.kill()
    shutil.copyfile(file, server.folder / "study.db")
    with pytest.raises(InputError, match="copied over"):
        runs_of(Study(server.folder))


def test_checkpoints_and_rewrites_by_others_are_no_overwriting(new_study):
    study = new_study({"design.repeats": 9})
    with closing(Database(study.folder / "study.db")) as other:
        for db in [other, study.db] * 3:
            with db.writing() as connection:  # enough for a checkpoint
                connection.execute(schema.picture.insert(), {"name": "", "data": bytes(5_000_000)})
            with db.writing() as connection:
                connection.execute(schema.picture.delete().where(schema.picture.c.name == ""))
            enrolment.withdraw(db, newcomer(study))
            (study.folder / "study.db").touch()
    assert finish(study, newcomer(study)).finished


def test_a_checkpoint_that_was_cut_short_is_no_damage(new_study, tmp_path):
    study = new_study()
    with study.db.writing() as connection:  # the file will have to grow
        connection.execute(schema.picture.insert(), {"name": "", "data": bytes(500_000)})
    finish(study, newcomer(study))
    crashed = shutil.copytree(study.folder, tmp_path / "crashed")
    study.close()
    with (crashed / "study.db").open("r+b") as file:
        file.write((study.folder / "study.db").read_bytes()[:4096])
    with Study(crashed) as again:
        finish(again, newcomer(again))
        assert lengths(again) == [7, 7]


def test_only_a_whole_backup_of_this_study_is_restored(new_study, tmp_path):
    study = new_study()
    early = backup(study)
    finish(study, newcomer(study))
    with small_study(tmp_path / "other") as other:
        foreign = backup(other)
    (cut := tmp_path / "cut.db").write_bytes(backup(study).read_bytes()[:-9000])
    (empty := tmp_path / "empty.db").touch()
    for file, cause in {
        foreign: "another study",
        early: "before launch",
        cut: "not a whole backup",
        empty: "not a whole backup",
        study.file: "not a whole backup",
        study.folder / "study.db": "own database",
        tmp_path / "absent.db": "no such file",
    }.items():
        with pytest.raises(InputError, match=cause):
            restore(study, file)
    assert lengths(study) == [7]


def test_a_launched_study_moves_to_postgresql_through_a_backup(new_study, postgres, tmp_path):
    study = new_study()
    launch(study)
    finish(study, newcomer(study))
    file = backup(study)
    study.close()
    edit_settings(study.file, {"server.database_url": postgres.new_url()})
    with pytest.raises(InputError, match=r"take study\.db out"):
        restore(study.folder, file)
    (study.folder / "study.db").rename(tmp_path / "old.db")
    restore(study.folder, file)
    with Study(study.folder) as moved:
        finish(moved, newcomer(moved))
        assert lengths(moved) == [7, 7]


@pytest.mark.parametrize("name", ["archive", "archive.zip"])
def test_a_simulated_archive_does_not_replace_peoples(new_study, tmp_path, name):
    study, out = new_study(), tmp_path / name
    simulate(study)
    finish(study, newcomer(study))
    pools = [export_archive(study, out, simulated=one) for one in (True, True, False, False)]
    assert pools == ["simulated", "simulated", "human", "human"]
    with pytest.raises(InputError, match="holds people's trials"):
        export_archive(study, out, simulated=True)


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "archive", "archive.zip"])
def test_a_full_disk_gets_one_sentence_that_names_the_output(new_study, tmp_path, name):
    need_posix()
    study, out = new_study({"design.repeats": 3}), tmp_path / "out" / name
    simulate(study)
    arguments = ("export", study.folder, "--out", out, *["--archive"] * name.startswith("a"))
    code, said = command(tmp_path / "log", *arguments, most_file_bytes=4000)
    assert code == 1
    assert said.startswith(f"Error: {out}: there is no room")
    assert said.count("\n") == 1
    assert not list(out.parent.iterdir())


def test_a_backup_alone_gives_back_the_study_with_its_work(backend, new_study, tmp_path):
    study = new_study()
    finish(study, newcomer(study))
    work = {"annotations.csv": b"by hand\r\n" * 99, "replies/ab/ab12.json": b"{}", "fy.toml": b""}
    for name, data in (work | {"payments.csv": b"", ".hidden.md": b""}).items():
        (study.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (study.folder / name).write_bytes(data)
    file, new = backup(study, tmp_path / "then.db"), tmp_path / "else" / "where"
    texts = {"study.toml", "consent.md", "instructions.md", "debrief.md"}
    assert set(restore(new, file).files) == {*work, *texts}
    assert {name: (new / name).read_bytes() for name in work} == work
    with Study(new) as again:
        finish(again, newcomer(again))
        assert (lengths(again), lengths(study)) == ([7, 7], [7])

    shutil.rmtree(study.folder / "replies")
    (study.folder / "annotations.csv").write_bytes(b"later work")
    assert restore(study, file).files == ["replies/ab/ab12.json"]
    assert (study.folder / "annotations.csv").read_bytes() == b"later work"


def test_a_backups_files_are_checked_and_stay_inside_the_folder(new_study, tmp_path):
    file = backup(new_study(), tmp_path / "then.db")

    def change(statement):
        with closing(sqlite3.connect(file, autocommit=True)) as raw:
            raw.execute(statement)

    change("UPDATE sqlar SET name = '../annotations.csv' WHERE name = 'debrief.md'")
    restore(tmp_path / "new", file)
    assert not (tmp_path / "annotations.csv").exists()
    for statement, cause in {
        "UPDATE sqlar SET data = substr(data, 1, 50)": "not a whole backup",
        "DROP TABLE sqlar": "holds no study.toml",
    }.items():
        change(statement)
        with pytest.raises(InputError, match=cause):
            restore(tmp_path / "newer", file)
    assert not (tmp_path / "newer").exists()


def test_a_backup_can_be_copied_into_place_by_hand(new_study):
    study = new_study()
    finish(study, newcomer(study))
    file = backup(study)
    study.close()
    shutil.copyfile(file, study.folder / "study.db")
    with Study(study.folder) as again:
        assert (lengths(again), list(packed_files(again.db))) == ([7], [])


def test_the_next_backup_takes_a_speaker_who_withdrew_out_of_earlier_ones(tmp_path):
    with small_study(tmp_path / "study", systems=None, task="describe") as study:
        stays, leaves = (newcomer(study, recruiter_id=name) for name in ("a", PERSON))
        names = [speaker_of(run, read_status(study.db)) for run in (stays, leaves)]
        sheet = study.folder / "annotations.csv"
        sheet.write_text("".join(f"{name},the chair\n" for name in names), encoding="utf-8")
        first, outside = backup(study), backup(study, tmp_path / "outside.db")
        os.utime(first, (1000, 1000))
        withdraw(study, leaves)
        sheet.unlink()
        assert restore(tmp_path / "new", first).withdrawn == 1
        (study.folder / "backups" / "damaged.db").write_bytes(b"rubbish" * 999)
        backup(study)
        assert not on_disk(study, PERSON)
        assert first.stat().st_mtime == 1000
        restore(tmp_path / "newer", shutil.copy(first, tmp_path / "alone.db"))
        restore(study, outside)
    for folder in ("study", "new", "newer"):
        kept = (tmp_path / folder / "annotations.csv").read_text(encoding="utf-8-sig")
        assert kept == f"{names[0]},the chair\n"


def test_someone_who_was_turned_down_stays_barred_when_the_database_is_lost(new_study, tmp_path):
    study = new_study()
    launch(study)
    file, run = backup(study, tmp_path / "then.db"), newcomer(study, recruiter_id=PERSON)
    enrolment.exclude(study.db, run, "Guessed")
    withdraw(study, run)
    study.close()
    (study.folder / "study.db").unlink()
    restore(study, file)
    with pytest.raises(enrolment.NoPlaceError, match="barred"):
        newcomer(study, recruiter_id=PERSON)


def test_old_backups_go_only_after_a_new_one_and_a_lapse_shows(new_study, tmp_path):
    broken, sound = new_study(), new_study()
    old = [f"study-2020-01-0{day}-030000.db" for day in (1, 2, 3)]
    others = ["before-restore-2019-01-01-030000.db", "study-final.db"]
    for study in (broken, sound):
        launch(study)
        for name in (*old, *others):
            file = backup(study, study.folder / "backups" / name)
            os.utime(file, (then := time.time() - 3.5 * 24 * 3600, then))

    def console():
        experimenter = Experimenter(sound, log_in=False)
        return words_of(experimenter.post("login", password=experimenter.password))

    assert "backup in this study's folder is 3 days old" in console()
    broken.close()
    (broken.folder / "study.db").write_bytes(b"rubbish" * 999)
    code, said = command(tmp_path / "log", "backup", "--all", tmp_path, "--keep", 2)
    assert (code, f"Error: {broken.folder}" in said, said.count("Wrote")) == (1, True, 1)
    assert len(list(broken.folder.glob("backups/*"))) == 5
    kept = {file.name for file in sound.folder.glob("backups/*")}
    assert (len(kept), {old[2], *others} < kept) == (4, True)
    assert "days old" not in console()
