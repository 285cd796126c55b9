import shutil
import sqlite3
from contextlib import ExitStack, closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock, Timeout

from refexp.errors import InputError
from refexp.experiment import Study, backup
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage import schema
from refexp.experiment.storage.database import Database, StorageError
from refexp.experiment.storage.designs import (
    StoredPictures,
    read_design,
    read_status,
    set_password_hash,
)
from refexp.experiment.storage.migrations import configuration
from support.runs import finish, newcomer
from support.studies import responses_of, runs_of


def test_the_migrations_give_the_declared_schema(study):
    assert ScriptDirectory.from_config(configuration()).get_heads() == [schema.REVISION]
    with study.db.reading() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []


def test_commits_wait_for_the_disk(backend, study):
    expected = {
        "sqlite": {"PRAGMA journal_mode": "wal", "PRAGMA synchronous": 2},
        "postgresql": {"SHOW synchronous_commit": "on"},
    }[backend]
    with study.db.writing() as connection:
        assert {query: connection.exec_driver_sql(query).scalar() for query in expected} == expected


def test_a_failed_write_changes_nothing(study):
    with pytest.raises(StorageError), study.db.writing() as connection:
        connection.execute(schema.study.update().values(repeats=9))
        connection.execute(schema.study.update().values(state=None))
    assert read_status(study.db).repeats == 1


def test_readers_keep_their_snapshot_and_never_hold_up_a_write(study):
    with ExitStack() as stack:
        readers = [stack.enter_context(study.db.reading()) for _ in range(15)]  # the whole pool
        assert readers[0].execute(schema.run.select()).all() == []
        assert newcomer(study).number == 1
        assert readers[0].execute(schema.run.select()).all() == []


def test_only_one_first_password_is_set(study):
    assert [set_password_hash(study.db, text, only_first=True) for text in "ab"] == [True, False]
    assert read_status(study.db).password_hash == "a"


def test_a_backup_is_the_whole_study(study, tmp_path):
    finish(study, newcomer(study, recruiter_id="abc"))
    folder = shutil.copytree(
        study.folder, tmp_path / "restored", ignore=shutil.ignore_patterns("study.db*")
    )
    backup(study, folder / "study.db")
    edit_settings(folder / "study.toml", {"server.database_url": ""})
    with Study(folder) as restored:
        for read in (runs_of, responses_of):
            assert read(restored) == read(study)
        assert read_status(restored.db) == read_status(study.db)
        names = read_design(study.db).picture_sizes
        assert StoredPictures(restored.db, names) == StoredPictures(study.db, names)
        assert newcomer(restored, recruiter_id="abc").finished


def test_a_moved_file_is_neither_written_nor_replaced_by_an_empty_one(new_study):
    study = new_study()
    finish(study, newcomer(study))
    file = study.folder / "study.db"
    with study.db.reading():  # so that the next reader needs a new connection
        moved = file.rename(study.folder / "elsewhere.db")
        for use in (newcomer, runs_of):
            with pytest.raises(StorageError, match="moved or deleted"):
                use(study)
    assert not file.exists()
    moved.rename(file)
    assert [len(rows) for rows in responses_of(study)] == [7]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE mine (x)", "something other than a study"),
        (
            "CREATE TABLE alembic_version (version_num); INSERT INTO alembic_version VALUES ('9x')",
            "a later release",
        ),
    ],
)
def test_another_database_is_refused(script, cause, tmp_path):
    with closing(sqlite3.connect(tmp_path / "study.db")) as connection:
        connection.executescript(script)
    with pytest.raises(InputError, match=cause):
        Database(tmp_path / "study.db")


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    file = tmp_path / "study.db"
    file.write_bytes(b"my notes " * 100)
    with pytest.raises(InputError, match=r"study\.db: file is not a database"):
        Database(file)
    assert file.read_bytes() == b"my notes " * 100


def test_a_bad_url_is_named_without_its_password(postgres):
    with pytest.raises(InputError, match="must look like"):
        Database("sqlite:///study.db")
    with pytest.raises(StorageError, match="does not exist") as caught:
        Database(f"postgresql://refexp:hush@127.0.0.1:{postgres.port}/missing")
    assert "hush" not in str(caught.value)


def test_other_processes_are_kept_out_until_the_commit_and_its_checkpoint_are_over(new_study):
    study = new_study()
    other_process = FileLock(study.folder / ".study.db.lock", timeout=0)
    with study.db.writing(), pytest.raises(Timeout):
        other_process.acquire()
    with other_process:
        assert other_process.is_locked


def test_a_backup_of_a_damaged_study_blames_the_study_and_writes_nothing(new_study, tmp_path):
    study = new_study()
    study.close()
    file = study.folder / "study.db"
    with closing(sqlite3.connect(file)) as raw:
        (page,) = raw.execute("SELECT rootpage FROM sqlite_schema WHERE name='picture'").fetchone()
        (size,) = raw.execute("PRAGMA page_size").fetchone()
    with file.open("r+b") as damaged:
        damaged.seek((page - 1) * size)
        damaged.write(bytes(size))
    with pytest.raises(StorageError, match=r"study\.db: .*restore a backup"):
        backup(study, tmp_path / "copy.db")
    assert not (tmp_path / "copy.db").exists()


def test_a_damaged_design_gets_a_message(new_study):
    study = new_study()
    with study.db.writing() as connection:
        connection.execute(schema.design.update().values(body="{"))
    study.forget_database()
    with pytest.raises(StorageError, match="damaged"):
        read_design(study.db)


def test_however_many_studies_are_open_each_design_is_parsed_once(new_study):
    studies = [new_study({"seed": seed}) for seed in range(2, 8)]
    first = [read_design(study.db) for study in studies]
    assert [design.seed for design in first] == [2, 3, 4, 5, 6, 7]
    assert all(read_design(one.db) is design for one, design in zip(studies, first, strict=True))
