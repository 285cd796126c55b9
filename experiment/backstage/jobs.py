"""Heavy work for the console, done by a process of low priority so that collection never waits.

A job is a folder under the study's `.console/`, so every server that shares the study sees it.
Removing the folder cancels the job. Jobs are started, listed and removed under one lock, so nobody
meets half of one.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from ...errors import InputError
from ...files.output import output_file
from ...progress import Progress
from ..design.frozen import short_hash

JOBS_FOLDER = ".console"
# The tasks that make a file.
PAY_LISTS = ("payments", "approvals")  # of people only
DOWNLOADS = ("report", "trials", "workbook", "participants", "archive", *PAY_LISTS)
BEAT_S = 0.3
SILENCE_S = 60  # a job that has not been heard from for this long has died
NICENESS = 10
INTERRUPTED = {"problems": ["The work was interrupted."]}


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def out(self) -> Path:
        """The folder for the files that it makes."""
        return self.folder / "out"

    @property
    def _order(self) -> Path:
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
            return json.loads(self._order.read_bytes())
        return {}

    def share_done(self) -> float:
        with suppress(OSError, ValueError):  # it may be caught in the middle of a beat
            return float((self.folder / "share").read_bytes())
        return 0

    def minutes_old(self) -> int:
        with suppress(OSError):
            return int(time.time() - self._order.stat().st_mtime) // 60
        return 0

    def discard(self) -> None:
        if self.folder.exists():
            with _lock(self.folder.parent):
                shutil.rmtree(self.folder, ignore_errors=True)

    def is_wanted(self) -> bool:
        """A cancelled job's process can make its folder again, but never its order."""
        return self._order.exists()

    def start(self, task: str, order: str, keep_s: float | None) -> None:
        self.folder.mkdir(exist_ok=True)
        self._order.write_text(order, encoding="utf-8")
        # A fresh interpreter shares no lock or connection. -P leaves "." off its path.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.tasks", task, self.folder],
            stdin=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )

        def tidy() -> None:
            if process.wait() and self.is_wanted() and self.outcome() is None:
                self._end(INTERRUPTED)
            if keep_s is not None:
                time.sleep(keep_s)
                self.discard()

        threading.Thread(target=tidy, daemon=True).start()

    def carry_out(self, work: Callable[[Progress], Any]) -> None:
        """In the job's own process: do the work, and leave its outcome."""
        if hasattr(os, "nice"):
            os.nice(NICENESS)
        share = 0.0

        def progress(done: int, total: int) -> None:
            nonlocal share
            share = done / total

        def stop_if_cancelled() -> None:
            if not self.is_wanted():
                self.discard()  # the work may have made the folder again
                os._exit(0)

        def beat() -> None:
            while True:
                stop_if_cancelled()
                with suppress(OSError):
                    (self.folder / "share").write_text(str(share), encoding="utf-8")
                time.sleep(BEAT_S)

        stop_if_cancelled()
        threading.Thread(target=beat, daemon=True).start()
        outcome: dict[str, Any] = {"problems": ["The work failed. The server's log says why."]}
        try:
            outcome = {"result": work(progress)}
        except InputError as error:
            outcome = {"problems": str(error).splitlines()}
        finally:
            stop_if_cancelled()
            self._end(outcome)

    def _end(self, outcome: dict[str, Any]) -> None:
        with output_file(self.folder / "outcome.json") as draft:
            draft.write_text(json.dumps(outcome), encoding="utf-8")


def jobs_held(study_folder: Path) -> BaseFileLock:
    """While this is held, no other thread or process starts or removes a job."""
    folder = study_folder.resolve() / JOBS_FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    return _lock(folder)


def _lock(jobs_folder: Path) -> BaseFileLock:
    return FileLock(jobs_folder / "lock", is_singleton=True)  # so a thread can take it twice


def find_jobs(study_folder: Path, task: str = "*") -> list[Job]:
    folder = study_folder.resolve() / JOBS_FOLDER
    if not folder.exists():
        return []
    with _lock(folder):
        return [Job(one) for one in folder.glob(f"{task}-*")]


def find_job(study_folder: Path, task: str) -> Job | None:
    return next(filter(Job.is_wanted, find_jobs(study_folder, task)), None)


def discard_downloads(study_folder: Path) -> None:
    """Call after a change that would leave them wrong, or holding what has been deleted."""
    for kind in DOWNLOADS:
        for job in find_jobs(study_folder, kind):
            job.discard()


def ensure_job(
    study_folder: Path, task: str, stamp: object, keep_s: float | None = None, **arguments: Any
) -> Job:
    """The job for one of `tasks.TASKS`, started now unless it has been already.

    `stamp` stands for all else that its result depends on. A task has one job at a time, so a new
    stamp cancels the old job. Its files are deleted `keep_s` seconds after it ends.
    """
    order = json.dumps(arguments)
    job = Job(study_folder.resolve() / JOBS_FOLDER / f"{task}-{short_hash(order + repr(stamp))}")
    with jobs_held(study_folder):
        if not job.is_wanted():
            for other in find_jobs(study_folder, task):
                other.discard()
            job.start(task, order, keep_s)
    return job
