"""Several studies on one port: where each one answers, and passing requests on to it.

Links that have been given out must outlast adding or removing a study. So a study always answers
under its folder's name, and the one that was last served alone on a port keeps `/` there too.
"""

import logging
import os
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Response

from ...errors import InputError
from ..study.binding import address_of
from .app import HEADERS, study_app

ALONE_NOTE = ".refexp-served-alone"
TAKEN_NAMES = ("admin", "pictures", "run", "static", "withdraw")  # by a study at `/`
RETRY_S = 10
# Neither is JSON, so a browser that gets one keeps its responses and sends them again.
NO_STUDY = Response(
    "There is no study at this address. Please use the whole link that you were given.",
    404,
    HEADERS,
)
OUT_OF_ORDER = Response(
    "This study cannot be reached just now. Please try again in a few minutes.", 503, HEADERS
)


class Mount(NamedTuple):
    folder: Path
    has_root: bool

    @property
    def name(self) -> str:
        return _name_of(self.folder)

    @property
    def prefix(self) -> str:
        """As a browser spells it. Links, cookies' paths and storage keys all begin with this."""
        return "/" + quote(os.fsencode(self.name), safe="!$&()*+,=@")


def mount_by_name(folders: Sequence[Path], port: int) -> list[Mount]:
    for at, folder in enumerate(folders):
        name = _name_of(folder)
        for other in folders[:at]:
            if other.resolve() == folder.resolve():
                raise InputError(f"{other} and {folder} are the same study. Name it once.")
            if _name_of(other) == name:
                raise InputError(f"{other} and {folder} would both be at /{name}/. Rename one.")
    claims = {folder: when for folder in folders if (when := _served_alone(folder, port))}
    root = max(claims, key=claims.__getitem__, default=None)
    if root and (folder := next((one for one in folders if _name_of(one) in TAKEN_NAMES), None)):
        raise InputError(f"{folder}: the study at / uses this name in its addresses. Rename it.")
    for folder in claims.keys() - {root}:  # or it would get the root's visitors once that has gone
        with suppress(OSError):
            (folder / ALONE_NOTE).unlink()
    return [Mount(folder, folder == root) for folder in folders]


def note_served_alone(folder: Path, port: int) -> None:
    with suppress(OSError):  # a full disk must not stop the server
        (folder / ALONE_NOTE).write_bytes(_claim(folder, port))


def _served_alone(folder: Path, port: int) -> int | None:
    """When it last was. A note that came along with a copy of the folder does not count."""
    with suppress(OSError):
        if (note := folder / ALONE_NOTE).read_bytes() == _claim(folder, port):
            return note.stat().st_mtime_ns
    return None


def _claim(folder: Path, port: int) -> bytes:
    return f"{port} {address_of(folder)}".encode()


def _name_of(folder: Path) -> str:
    """A symbolic link's own name, which can so keep the address of a folder that was renamed."""
    return Path(os.path.normpath(folder.absolute())).name


class Dispatcher:
    """Werkzeug's own leaves the prefix unquoted, so that a space or a # in it would break links."""

    def __init__(self, mounts: Sequence[Mount]) -> None:
        self._root: WSGIApplication = NO_STUDY
        self._named: dict[str, tuple[str, WSGIApplication]] = {}
        for mount in mounts:
            app = _Reopening(mount.folder.resolve())
            if mount.has_root:
                self._root = app
            if not (mount.has_root and mount.name in TAKEN_NAMES):
                # WSGI hands over a path's bytes as if they were Latin-1.
                self._named[os.fsencode(mount.name).decode("latin-1")] = (mount.prefix, app)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        name, slash, rest = environ["PATH_INFO"][1:].partition("/")
        if name not in self._named:
            return self._root(environ, start_response)
        prefix, app = self._named[name]
        environ["SCRIPT_NAME"] = environ.get("SCRIPT_NAME", "").rstrip("/") + prefix
        environ["PATH_INFO"] = slash + rest
        return app(environ, start_response)


class _Reopening:
    """A study's application. One that cannot be opened stops no other, and is tried again."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._app: WSGIApplication | None = None
        self._opening = threading.Lock()
        self._next_try = 0.0
        self._open()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if self._app is None:
            self._open()
        return (self._app or OUT_OF_ORDER)(environ, start_response)

    def _open(self) -> None:
        if not self._opening.acquire(blocking=False):
            return  # waiting for a database that hangs would use up every study's threads
        try:
            if self._app is None and time.monotonic() >= self._next_try:
                self._app = study_app(self._folder)
        except Exception as error:
            is_explained = isinstance(error, InputError | OSError)
            if self._next_try or not is_explained:  # at the start, the greeting has said so
                logging.getLogger(__name__).error(
                    "Not served: %s", error, exc_info=not is_explained
                )
            self._next_try = time.monotonic() + RETRY_S
        finally:
            self._opening.release()
