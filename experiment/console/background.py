"""Heavy work for the console, done by a process of low priority so that collection never waits."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...frozen.base import short_hash
from ...progress import Progress
from ..study.jobs import INTERRUPTED, JOBS_FOLDER, Job, find_jobs, jobs_held

BEAT_S = 0.3
NICENESS = 10


def ensure_job(
    study_folder: Path, kind: str, stamp: object, keep_s: float | None = None, **arguments: Any
) -> Job:
    """The job of one of `worker.KINDS`, started now unless it has been already.

    `stamp` stands for all else that its result depends on. A kind has one job at a time, so a new
    stamp cancels the old job. Its files are deleted `keep_s` seconds after it ends.
    """
    order = json.dumps(arguments)
    job = Job(study_folder.resolve() / JOBS_FOLDER / f"{kind}-{short_hash(order + repr(stamp))}")
    with jobs_held(study_folder):
        if not job.is_wanted():
            for other in find_jobs(study_folder, kind):
                other.discard()
            _start(job, kind, order, keep_s)
    return job


def _start(job: Job, kind: str, order: str, keep_s: float | None) -> None:
    job.folder.mkdir(exist_ok=True)
    job.order.write_text(order, encoding="utf-8")
    process = spawn_worker(kind, job)

    def tidy() -> None:
        if process.wait() and job.is_wanted() and job.outcome() is None:
            job.end(INTERRUPTED)
        if keep_s is not None:
            time.sleep(keep_s)
            job.discard()

    threading.Thread(target=tidy, daemon=True).start()


def spawn_worker(kind: str, job: Job) -> subprocess.Popen[bytes]:
    # A fresh interpreter shares no lock or connection. -P leaves "." off its path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.worker", kind, job.folder],
        stdin=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )


def carry_out(job: Job, work: Callable[[Progress], Any]) -> None:
    """In the job's own process: do the work, and leave its outcome."""
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    share = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal share
        share = done / total

    def stop_if_cancelled() -> None:
        if not job.is_wanted():
            job.discard()  # the work may have made the folder again
            os._exit(0)

    def beat() -> None:
        while True:
            stop_if_cancelled()
            with suppress(OSError):
                (job.folder / "share").write_text(str(share), encoding="utf-8")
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
        job.end(outcome)
