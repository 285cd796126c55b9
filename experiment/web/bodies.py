"""A time-out on request bodies, which granian lacks: one that stalls keeps its thread for good."""

import threading
from collections.abc import Iterable
from concurrent.futures import Future
from typing import IO, Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.exceptions import RequestTimeout

STALL_S = 5  # for one read, which is of 64 kB at most


class BodyTimeout:
    """Middleware. Timing a read costs a thread, so it begins only once `patience` are waiting.

    Those few may take as long as they like, and they leave room for everybody else.
    """

    def __init__(self, app: WSGIApplication, patience: int) -> None:
        self._app = app
        self._places = [None] * patience  # taking and returning one is atomic, and needs no lock

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        body = environ["wsgi.input"] = _Body(environ["wsgi.input"], self._places)

        def start(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            if body.stalled:  # closing the connection ends the thread that still waits for it
                headers = [*headers, ("Connection", "close")]
            return start_response(status, headers, *error)

        return self._app(environ, start)


class _Body:
    def __init__(self, stream: IO[bytes], places: list[None]) -> None:
        self._stream, self._places = stream, places
        self.stalled = False

    def read(self, size: int = -1) -> bytes:
        if self.stalled:
            raise RequestTimeout
        try:
            self._places.pop()
        except IndexError:
            return self._read_in_time(size)
        try:
            return self._read(size)
        finally:
            self._places.append(None)

    def _read(self, size: int) -> bytes:
        return self._stream.read() if size < 0 else self._stream.read(size)

    def _read_in_time(self, size: int) -> bytes:
        data: Future[bytes] = Future()

        def read() -> None:
            data.set_result(self._read(size))

        threading.Thread(target=read, daemon=True).start()
        try:
            return data.result(STALL_S)
        except TimeoutError:
            self.stalled = True
            raise RequestTimeout from None
