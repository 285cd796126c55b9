"""A study knows its database, wherever that is and whoever may write to it."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from refexp.errors import InputError
from refexp.experiment import Study, adopt, create_app, launch, pause, prepare
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage.designs import read_design, read_status
from support import need, need_posix
from support.runs import finish, newcomer
from support.studies import Visitor, responses_of, runs_of


def point_at(study, url):
    edit_settings(study.file, {"server.database_url": url})
    return Study(study.folder)


def test_after_launch_no_other_database_is_taken(backend, new_server, postgres):
    server = new_server()
    study, own = server.study, server.study.settings.server.database_url
    Visitor(server).join()  # which launches it
    for url in {"", postgres.new_url()} - {own}:
        with pytest.raises(InputError, match=r"was launched in .*database_url"):
            prepare(point_at(study, url))
    assert (study.folder / "study.db").exists() == (backend == "sqlite")
    with point_at(study, own and f"{own}&application_name=respelt") as again:
        assert len(runs_of(again)) == 1


def test_a_study_that_has_never_been_opened_here_knows_it_too(postgres, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "stored/0001", tmp_path / "study")
    with pytest.raises(InputError, match="launched in this file"):
        prepare(point_at(Study(folder), postgres.new_url()))


def test_before_launch_the_database_may_change(new_study, postgres):
    with point_at(new_study(), postgres.new_url()) as study:
        launch(study)
        assert finish(study, newcomer(study)).finished


def test_a_copy_without_its_database_is_a_new_study(new_study, tmp_path):
    study = new_study()
    launch(study)
    shutil.copytree(study.folder, tmp_path / "next", ignore=shutil.ignore_patterns("study.db*"))
    with Study(tmp_path / "next") as copy:
        assert not read_status(copy.db).launched


@pytest.mark.parametrize("backend", ["postgresql"])
def test_a_copied_folder_only_reads_until_it_is_adopted(backend, new_study, tmp_path):
    study = new_study()
    finish(study, newcomer(study))
    folder = shutil.copytree(study.folder, tmp_path / "copy")
    with Study(folder) as copy:
        assert runs_of(copy) == runs_of(study)
        for change in (create_app, newcomer, pause):
            with pytest.raises(InputError, match="refexp adopt"):
                change(copy)
    adopt(folder)
    with Study(folder) as copy, Study(study.folder) as original:
        assert [newcomer(one).number for one in (copy, original)] == [2, 3]


@pytest.mark.parametrize("age", ["0001", "current, with a log"])
def test_a_read_only_study_can_be_exported(age, new_study, tmp_path):
    need_posix()
    source = Path(__file__).parent / "stored/0001"
    if age != "0001":
        study = new_study()
        finish(study, newcomer(study))
        source = study.folder
    folder = shutil.copytree(source, tmp_path / "kept")
    files = {file: file.read_bytes() for file in folder.iterdir() if file.is_file()}
    for file in (*files, folder):
        file.chmod(0o555)
    (temporary := tmp_path / "temporary").mkdir()

    def refexp(*arguments):
        # Root may write anywhere, until it gives that right up.
        limited = [] if os.geteuid() else [need(shutil.which("setpriv"), "setpriv")]
        limited += ["--bounding-set=-dac_override"] * len(limited)
        command = [*limited, sys.executable, "-m", "refexp", *arguments]
        environment = os.environ | {"TMPDIR": str(temporary)}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert refexp("export", folder, "--out", "trials.csv").stderr == ""
    assert "P0001" in (tmp_path / "trials.csv").read_text(encoding="utf-8")
    assert refexp("backup", folder, "--out", "copy.db").stderr == ""
    assert "this study is read-only" in refexp("pause", folder).stderr
    assert {file: file.read_bytes() for file in folder.iterdir() if file.is_file()} == files
    assert not list(temporary.iterdir())


def test_a_study_runs_through_pgbouncer(new_study, postgres):
    postgres.execute("CREATE DATABASE pooled")
    with postgres.pooler() as port:
        url = f"postgresql://refexp@127.0.0.1:{port}/pooled"
        with (
            point_at(new_study({"design.repeats": 9}), url) as study,
            ThreadPoolExecutor(4) as pool,
        ):
            launch(study)
            list(pool.map(lambda _: finish(study, newcomer(study)), range(20)))
            assert [len(rows) for rows in responses_of(study)] == [7] * 20
        with pytest.raises(InputError, match="ALTER ROLE"):
            prepare(point_at(new_study(), f"{url}?options=-csearch_path%3Dmine"))


def test_each_postgresql_refusal_names_a_fix_that_works(new_study, postgres):
    postgres.execute("CREATE ROLE guest LOGIN", "CREATE DATABASE lent")
    postgres.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC", database="lent")
    url = f"postgresql://guest@127.0.0.1:{postgres.port}/lent"
    for options, advice, fix in [
        ("", "GRANT USAGE, CREATE ON SCHEMA public", " TO guest"),
        ("?options=-csearch_path%3Dmine", "CREATE SCHEMA", " mine AUTHORIZATION guest"),
    ]:
        with point_at(new_study(), url + options) as study:
            with pytest.raises(InputError, match=advice):
                prepare(study)
            postgres.execute(advice + fix, database="lent")
            launch(study)
            assert finish(study, newcomer(study)).finished


def test_any_text_is_kept_or_the_encoding_is_refused(new_study, postgres):
    def in_database(encoding):
        postgres.execute(
            f"CREATE DATABASE {encoding} ENCODING {encoding} LOCALE 'C' TEMPLATE template0"
        )
        return point_at(new_study(), f"postgresql://refexp@127.0.0.1:{postgres.port}/{encoding}")

    with in_database("sql_ascii") as study:
        study.write_text("debrief", "Één 椅子")
        launch(study)
        assert read_design(study.db).texts["debrief"] == "Één 椅子"
        assert finish(study, newcomer(study)).finished
    with pytest.raises(InputError, match="ENCODING 'UTF8'"):
        prepare(in_database("latin1"))
