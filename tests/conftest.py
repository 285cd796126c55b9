import os
from pathlib import Path

import pytest
from hypothesis import settings

from support import need

# Two test processes share the cores, and threaded BLAS only slows them down.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Outside data, which is read in place and never committed."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    return need(folder.is_dir() and folder, "the outside data in ../shared/data")


@pytest.fixture(scope="session")
def tuna_path(shared_data):
    return shared_data / "tuna"


@pytest.fixture(scope="session")
def cases(shared_data):
    """Simulated trial tables that once misled the report, with lmerTest's values in a README."""
    return shared_data.parent / "cases"


@pytest.fixture
def unsaved_figures(monkeypatch):
    """Figures are laid out but not saved, to save time."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, path, **__: path.touch())


@pytest.fixture
def quick_report(tmp_path, unsaved_figures):
    from refexp.analysis import write_report

    return lambda dataset, **options: write_report(dataset, tmp_path / "report", **options)


@pytest.fixture
def chat():
    from support.chat import ChatServer

    with ChatServer() as server:
        yield server
