"""Hidden folders for work in progress. What a killed process left is removed by the next one."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy from filelock import FileLock

PREFIX = ".refexp-draft-"


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """Yield an empty folder that only this user can read, and remove it afterwards."""
    remove_abandoned(folder)
    with tempfile.TemporaryDirectory(prefix=PREFIX, dir=folder, ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        with _lock(scratch):
            (scratch / "work").mkdir()  # only now, so that nobody takes it for abandoned
            yield scratch / "work"


def remove_abandoned(folder: Path) -> None:
    for work in list(folder.glob(f"{PREFIX}*/work")):
        with suppress(OSError):  # it is in use, or somebody else's
            with _lock(work.parent):
                shutil.rmtree(work)
            shutil.rmtree(work.parent)


def _lock(scratch: Path) -> FileLock:
    # The system lets go of it however its holder ends.
    return FileLock(scratch / "lock", timeout=0, thread_local=False)
