"""The folders of the console's background jobs, which a change to the study can make outdated.

A job is a folder under the study's `.console/`, so every server that shares the study sees it.
Removing the folder cancels the job. Jobs are started, listed and removed under one lock, so nobody
meets half of one.
"""

import json
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from ...files.output import output_file

JOBS_FOLDER = ".console"
# The kinds of job that make a file.
PAY_LISTS = ("payments", "approvals")
OF_PEOPLE = (*PAY_LISTS, "paths")  # which a simulation does not have
OF_STUDY = ("listeners", "heds")  # the same in either pool
CORPORA = ("corpus", "tuna")
DOWNLOADS = (
    "report",
    "trials",
    "workbook",
    "participants",
    "archive",
    "photographs",
    *OF_STUDY,
    *CORPORA,
    *OF_PEOPLE,
)
SILENCE_S = 60  # a job that has not been heard from for this long has died
INTERRUPTED = {"problems": ["The work was interrupted."]}


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def out(self) -> Path:
        """The folder for the files that it makes."""
        return self.folder / "out"

    @property
    def order(self) -> Path:
        return self.folder / "arguments.json"

    def outcome(self) -> dict[str, Any] | None:
        """{"result": ...} or {"problems": [...]}, or None while it is at work."""
        with suppress(FileNotFoundError):
            return json.loads((self.folder / "outcome.json").read_bytes())
        with suppress(FileNotFoundError):
            beats = [self.folder, *self.folder.glob("share")]
            if time.time() - max(path.stat().st_mtime for path in beats) < SILENCE_S:
                return None
        return INTERRUPTED

    def arguments(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):  # it may be just starting, or be gone
            return json.loads(self.order.read_bytes())
        return {}

    def share_done(self) -> float:
        with suppress(OSError, ValueError):  # it may be caught in the middle of a beat
            return float((self.folder / "share").read_bytes())
        return 0

    def minutes_old(self) -> int:
        with suppress(OSError):
            return int(time.time() - self.order.stat().st_mtime) // 60
        return 0

    def discard(self) -> None:
        if self.folder.exists():
            with _lock(self.folder.parent):
                shutil.rmtree(self.folder, ignore_errors=True)

    def is_wanted(self) -> bool:
        """A cancelled job's process can make its folder again, but never its order."""
        return self.order.exists()

    def end(self, outcome: dict[str, Any]) -> None:
        with output_file(self.folder / "outcome.json") as draft:
            draft.write_text(json.dumps(outcome), encoding="utf-8")


def jobs_held(study_folder: Path) -> BaseFileLock:
    """While this is held, no other thread or process starts or removes a job."""
    folder = study_folder.resolve() / JOBS_FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    return _lock(folder)


def _lock(jobs_folder: Path) -> BaseFileLock:
    return FileLock(jobs_folder / "lock", is_singleton=True)  # so a thread can take it twice


def find_jobs(study_folder: Path, kind: str = "*") -> list[Job]:
    folder = study_folder.resolve() / JOBS_FOLDER
    if not folder.exists():
        return []
    with _lock(folder):
        return [Job(one) for one in folder.glob(f"{kind}-*")]


def find_job(study_folder: Path, kind: str) -> Job | None:
    return next(filter(Job.is_wanted, find_jobs(study_folder, kind)), None)


def discard_downloads(study_folder: Path) -> None:
    """Call after a change that would leave them wrong, or holding what has been deleted."""
    for kind in DOWNLOADS:
        for job in find_jobs(study_folder, kind):
            job.discard()
