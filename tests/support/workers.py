"""The console's jobs in real processes that start at once, since their imports are already done.

Tests that use a server start jobs as shipped.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from refexp.experiment.console.background import spawn_worker
from refexp.experiment.study.jobs import Job

PRELOADED = ("creation", "export", "power", "results", "review", "simulation")


@contextmanager
def forked_workers():
    """Gives a stand-in for `spawn_worker`."""
    if os.name != "posix":
        yield spawn_worker
        return
    command, pipe = (
        [sys.executable, "-PWignore::DeprecationWarning", __file__],
        {"stdin": subprocess.PIPE, "text": True},
    )
    with subprocess.Popen(
        command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}, **pipe
    ) as parent:

        def spawn(kind, job):
            print(
                json.dumps([kind, str(job.folder), dict(os.environ)]), file=parent.stdin, flush=True
            )
            return SimpleNamespace(wait=lambda: 0)

        yield spawn


def _fork_for_each_line():
    from refexp.experiment.console import background, worker

    for name in PRELOADED:
        import_module(f"refexp.experiment.study.{name}")
    background.NICENESS = 0  # the test waits for it
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for kind, folder, environment in map(json.loads, sys.stdin):
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.environ.update(environment)
            worker.main(kind, Job(Path(folder)))
            os._exit(0)


if __name__ == "__main__":
    _fork_for_each_line()
