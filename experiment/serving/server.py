"""Serving studies with granian."""

import errno
import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from wsgiref.types import WSGIApplication

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from ...errors import InputError
from ..storage.database import StorageError
from ..study.folder import Study, StudyLike, folder_of
from .app import trusting_proxy
from .bodies import MOST_FILES, StallWatch
from .greeting import greet_alone, greet_several
from .mounts import Dispatcher, Mount, mount_by_name, note_served_alone

# Threads start on demand, and let waiting responses share one flush to disk. The limit is high
# because a request keeps its thread while its body arrives.
# A second process would add nothing, since there is one writer at a time.
THREADS = 2048
MOST_CONNECTIONS = 8192  # a browser holds up to six
OWN_FILES = 32  # Python's and granian's
STUDY_FILES = 64  # for a database's connections and a console's jobs


def serve(
    study: StudyLike | Sequence[StudyLike],
    host: str = "127.0.0.1",
    port: int = 8000,
    announce: Callable[[str], None] = print,
    *,
    behind_proxy: bool = False,
) -> None:
    """Serve a study at `/`, or each of a list under its folder's name, until interrupted.

    `announce` is given the lines for the experimenter. A folder that is absent or empty gets a
    draft study, to be designed in the console.
    """
    address = _free_address(host, port)
    site = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    if isinstance(study, Study | Path | str):
        mounts = [Mount(folder_of(study), has_root=True)]
        opened = [greet_alone(study, site, announce)]
        note_served_alone(mounts[0].folder, port)
    else:
        mounts = mount_by_name([folder_of(one) for one in study], port)
        opened = greet_several(mounts, site, announce)
    announce("Press Ctrl-C to stop.")
    behind_proxy = behind_proxy or any(one.settings.server.behind_proxy for one in opened)
    connections = _room_for_connections(len(mounts))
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
    load = partial(_worker_app, mounts, behind_proxy, port, patience)
    server.serve(target_loader=load, wrap_loader=False)
    # The worker ends without closing the database. Closing it here folds SQLite's log into
    # study.db, so that someone who now copies only that file has every response.
    # Taking a turn to write first makes sure that it is still the file which the log belongs to.
    for one in opened:
        with one, suppress(StorageError), one.db.writing():
            pass


def _worker_app(
    mounts: Sequence[Mount], behind_proxy: bool, port: int, patience: int
) -> WSGIApplication:
    """The application, in a worker that ends with its parent. granian's would keep the port."""
    if parent := multiprocessing.parent_process():

        def follow() -> None:
            parent.join()
            os._exit(1)  # what was acknowledged is on disk, and browsers resend the rest

        threading.Thread(target=follow, daemon=True).start()
    app = Dispatcher(mounts)
    gc.freeze()  # looking through the libraries and the design again would stall every request
    return StallWatch(trusting_proxy(app) if behind_proxy else app, port, patience)


def _stopping_with_terminal(stop: Callable[..., None]) -> Callable[[], object]:
    """A start-up hook. To granian a hang-up means "reload"; here "stop", except under `nohup`."""
    if sys.platform == "win32":
        return lambda: None
    ignored = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN  # before granian sets its own
    return partial(signal.signal, signal.SIGHUP, signal.SIG_IGN if ignored else stop)


def _room_for_connections(studies: int) -> int:
    """Ask the system for enough open files. Returns how many connections fit in what it allows."""
    if sys.platform == "win32":
        return MOST_CONNECTIONS
    import resource  # not on Windows

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, MOST_FILES)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    free = max(files - OWN_FILES - studies * STUDY_FILES, 8)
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
