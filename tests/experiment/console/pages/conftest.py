import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from werkzeug.serving import make_server

from refexp.experiment import Study, create_app, reset_password
from refexp.experiment.console import background
from refexp.experiment.study.jobs import JOBS_FOLDER, find_jobs
from support.console import Experimenter
from support.workers import forked_workers


@pytest.fixture(scope="session")
def workers():
    with forked_workers() as spawn:
        yield spawn


@pytest.fixture
def quick_jobs(workers, monkeypatch, tmp_path):
    """Work that is left over is cancelled."""
    monkeypatch.setattr(background, "spawn_worker", workers)
    yield
    for job in (
        job for jobs in tmp_path.glob(f"*/{JOBS_FOLDER}") for job in find_jobs(jobs.parent)
    ):
        job.discard()


@pytest.fixture
def new_console(new_study, quick_jobs):
    """Logs in to a new study with these settings."""
    return lambda settings=None, **options: Experimenter(new_study(settings), **options)


@pytest.fixture
def console(new_console):
    return new_console()


@pytest.fixture
def new_quick_server(new_study, quick_jobs):
    """As `new_server`, but in this process, so that its jobs start at once."""
    with ExitStack() as servers:

        def start(study=None):
            study = study if isinstance(study, Study) else new_study(study)
            server = servers.enter_context(make_server("127.0.0.1", 0, create_app(study), True))
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            servers.callback(server.shutdown)
            return SimpleNamespace(study=study, url=f"http://127.0.0.1:{server.port}")

        yield start


@pytest.fixture
def new_tabs(new_server, new_quick_server, new_page):
    """Serves a study, and logs a browser in. Gives `tab(path)`, with `study` and `password`."""

    def serve(study=None, quick=False, **options):
        server = (new_quick_server if quick else new_server)(study)
        context = new_page(**options).context

        def tab(path):
            page = context.new_page()
            page.goto(f"{server.url.rstrip('/')}/admin/{path}")
            return page

        tab.server, tab.study, tab.password = server, server.study, reset_password(server.study)
        page = tab("login")
        page.fill("#password", tab.password)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.close()
        return tab

    return serve
