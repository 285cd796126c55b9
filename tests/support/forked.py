"""`refexp serve` in a real process that starts at once, since its imports are already done."""

import multiprocessing
import os

from .studies import Server

# On Windows the tests that start a server are skipped, but they must still be collected.
_context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
_context.set_forkserver_preload(
    [
        "pytest",
        __name__,
        "refexp.cli",
        "refexp.experiment.serving.server",
        "sqlalchemy.dialects.postgresql.psycopg",
        "sqlalchemy.dialects.sqlite",
        "psycopg",
    ]
)


def _run(arguments, log, most_file_bytes, open_files):
    import resource  # not on Windows

    from refexp.cli import main

    os.setsid()
    with log.open("ab") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    if most_file_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_file_bytes, most_file_bytes))
    if open_files:
        resource.setrlimit(resource.RLIMIT_NOFILE, open_files)
    multiprocessing.set_start_method("fork", force=True)
    main(arguments)


class _Process(_context.Process):
    """With the two methods of `Popen` that `Server` uses."""

    def poll(self):
        return self.exitcode

    def wait(self):
        self.join()


class ForkedServer(Server):
    """With `most_file_bytes`, no file can grow past that size: to the server the disk is full.

    `open_files` is the soft and the hard limit on those.
    """

    def __init__(self, folder, port=None, more=(), most_file_bytes=None, open_files=None):
        super().__init__(folder, port, more)
        self.most_file_bytes, self.open_files = most_file_bytes, open_files

    def spawn(self, arguments):
        limits = (self.most_file_bytes, self.open_files)
        process = _Process(target=_run, args=(arguments, self.log, *limits))
        process.start()
        return process


def command(log, *arguments, most_file_bytes=None):
    """Run any command to its end. Returns its exit code and what it printed."""
    log.unlink(missing_ok=True)
    process = _Process(target=_run, args=(list(map(str, arguments)), log, most_file_bytes, None))
    process.start()
    process.wait()
    return process.exitcode, log.read_text(encoding="utf-8")
