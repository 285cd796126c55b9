import itertools
import shutil
from contextlib import ExitStack, closing

import pytest

from refexp.experiment import Study, prepare
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage.backup import copy_rows
from refexp.experiment.storage.database import Database
from support.browser import chromium
from support.forked import ForkedServer
from support.postgres import postgres_server
from support.studies import small_study


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def new_page(browser):
    """Opens a fresh browser profile, at laptop size. Any script error on a page fails the test."""
    errors = []
    with ExitStack() as contexts:

        def open_page(**options):
            context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
            contexts.callback(context.close)
            context.set_default_timeout(90_000)
            context.on("weberror", lambda event: errors.append(str(event.error)))
            return context.new_page()

        yield open_page
    assert not errors


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(scope="session")
def study_template(tmp_path_factory):
    with small_study(tmp_path_factory.mktemp("template") / "study") as study:
        return study.folder


@pytest.fixture(params=["sqlite", "postgresql"])
def backend(request):
    """Asking for this runs a test twice: `new_study` then uses each kind of database."""
    return request.param


@pytest.fixture
def new_study(request, study_template, tmp_path):
    """Makes a copy of `small_study`, with these dotted settings."""
    kind = request.getfixturevalue("backend") if "backend" in request.fixturenames else "sqlite"
    numbers = itertools.count()
    with ExitStack() as studies:

        def make(settings=None):
            folder = shutil.copytree(study_template, tmp_path / f"study{next(numbers)}")
            changes = dict(settings or {})
            if kind == "postgresql":
                url = changes["server.database_url"] = request.getfixturevalue("postgres").new_url()
                with Study(folder) as local, closing(Database(url)) as db, db.writing() as target:
                    copy_rows(local.db, target)
                (folder / "study.db").unlink()
            edit_settings(folder / "study.toml", changes)
            study = studies.enter_context(Study(folder))
            prepare(study)
            return study

        yield make


@pytest.fixture
def new_server(new_study):
    """Serves a study, or a new one with these settings. The server's `study` is that study."""
    with ExitStack() as servers:

        def start(study=None, **options):
            study = study if isinstance(study, Study) else new_study(study)
            server = servers.enter_context(ForkedServer(study.folder, **options))
            server.study = study
            return server

        yield start
