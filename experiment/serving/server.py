"""Serving a study with granian."""

import errno
import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from wsgiref.types import WSGIApplication

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from ...errors import InputError
from ..checks.arrangements import check_texts
from ..checks.factors import check_recordings
from ..console.credential import first_password
from ..storage.database import StorageError
from ..storage.designs import read_status
from ..study.drafting import create_draft, is_vacant
from ..study.folder import DEMO_MARKER, Study, StudyLike, open_study
from ..study.lifecycle import prepare, require_no_errors
from .app import create_app
from .bodies import MOST_FILES, StallWatch

# Threads start on demand, and let waiting responses share one flush to disk. The limit is high
# because a request keeps its thread while its body arrives.
# A second process would add nothing, since there is one writer at a time.
THREADS = 2048
MOST_CONNECTIONS = 8192  # a browser holds up to six
OTHER_FILES = 96  # the database's connections, the console's jobs and Python's own


def serve(
    study: StudyLike,
    host: str = "127.0.0.1",
    port: int = 8000,
    announce: Callable[[str], None] = print,
) -> None:
    """Serve a study until interrupted. `announce` is given the lines for the experimenter.

    A folder that is absent or empty gets a draft study, to be designed in the console.
    """
    address = _free_address(host, port)
    if not isinstance(study, Study) and is_vacant(Path(study)):
        create_draft(Path(study))
        announce(f"There was no study in {study}, so a draft has been made there.")
    with open_study(study) as study:
        study.db.require_writable()
        for line in _greeting(study, f"http://{f'[{host}]' if ':' in host else host}:{port}/"):
            announce(line)
    connections = _room_for_connections()
    server = Granian(
        "refexp",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        blocking_threads=THREADS,
        backlog=MOST_CONNECTIONS,
        backpressure=connections,
        websockets=False,
        log_level=LogLevels.error,  # its warnings only advise against so many threads
        log_access=False,  # it would hold addresses and recruiter ids
        respawn_failed_workers=True,
        workers_kill_timeout=5,
    )
    server.on_startup(_stopping_with_terminal(server.signal_handler_interrupt))
    patience = min(connections, THREADS) // 4
    load = partial(_worker_app, study.folder.resolve(), port, patience)
    server.serve(target_loader=load, wrap_loader=False)
    # The worker ends without closing the database. Closing it here folds SQLite's log into
    # study.db, so that someone who now copies only that file has every response.
    # Taking a turn to write first makes sure that it is still the file which the log belongs to.
    with study, suppress(StorageError), study.db.writing():
        pass


def _greeting(study: Study, address: str) -> Iterator[str]:
    # A draft is not built here: it may need mending in the console first.
    state = read_status(study.db).state
    if state == "draft":
        yield "This study is a draft. It takes nobody until it is launched."
    else:
        design, notes = prepare(study)
        if state == "ready":  # the first consent would launch it
            require_no_errors(study, design, unfinished="warning")  # the console can mend those
            for concern in (*check_texts(design.texts), *check_recordings(design)):
                yield from (concern.summary, *(f"  {case}" for case in concern.examples))
        yield from notes
    if state in ("paused", "closed"):
        yield f"This study is {state}. It takes no newcomers until `refexp launch` reopens it."
    label = "Link to try: " if (study.folder / DEMO_MARKER).exists() else "Participants:"
    yield f"{label} {address}"
    yield f"Console:      {address}admin"
    if password := first_password(study):
        yield f"Password:     {password}"
        yield "Keep the password: it is shown only now. `refexp password` makes a new one."
    yield "Press Ctrl-C to stop."


def _worker_app(folder: Path, port: int, patience: int) -> WSGIApplication:
    """The application, in a worker that ends with its parent. granian's would keep the port."""
    if parent := multiprocessing.parent_process():

        def follow() -> None:
            parent.join()
            os._exit(1)  # what was acknowledged is on disk, and browsers resend the rest

        threading.Thread(target=follow, daemon=True).start()
    app = create_app(folder)
    gc.freeze()  # looking through the libraries and the design again would stall every request
    return StallWatch(app, port, patience)


def _stopping_with_terminal(stop: Callable[..., None]) -> Callable[[], object]:
    """A start-up hook. To granian a hang-up means "reload"; here "stop", except under `nohup`."""
    if sys.platform == "win32":
        return lambda: None
    ignored = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN  # before granian sets its own
    return partial(signal.signal, signal.SIGHUP, signal.SIG_IGN if ignored else stop)


def _room_for_connections() -> int:
    """Ask the system for enough open files. Returns how many connections fit in what it allows."""
    if sys.platform == "win32":
        return MOST_CONNECTIONS
    import resource  # not on Windows

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, MOST_FILES)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    free = max(files - OTHER_FILES, 8)
    # A connection that has a thread may have a script or a stylesheet open too.
    return min(MOST_CONNECTIONS, max(free // 2, free - THREADS))


def _free_address(host: str, port: int) -> str:
    """The numeric address, which is all that granian takes. A name such as localhost means IPv4."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda one: one[0] != socket.AF_INET)
        # granian shares its port, so a second study on it would silently get half the participants.
        socket.create_server(address, family=family).close()
    except UnicodeError:
        raise InputError(f"Cannot serve on {host}: this is not a host's name.") from None
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        advice = " Choose another with --port." if error.errno == errno.EADDRINUSE else ""
        raise InputError(f"Cannot serve on {host}, port {port}: {cause}.{advice}") from None
    return str(address[0])
