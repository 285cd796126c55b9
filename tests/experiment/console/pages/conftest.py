import pytest

from refexp.experiment import reset_password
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
def new_tabs(new_server, new_page):
    """Serves a study, and logs a browser in. Gives `tab(path)`, with `study` and `password`."""
    studies = []

    def serve(study=None, **options):
        server, context = new_server(study), new_page(**options).context
        studies.append(server.study)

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

    yield serve
    for job in (job for study in studies for job in find_jobs(study.folder)):
        job.discard()
