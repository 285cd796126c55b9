"""Cutting off request bodies that stall. granian has no time-out on them, so each would keep a
thread and a connection for good."""

import socket
import threading
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import IO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

STALL_S = 5  # for one read, which is of 64 kB at most
LOOK_EVERY_S = 1
MOST_FILES = 10_240  # that the server keeps open: as many as macOS allows a process
INTERNET = (socket.AF_INET, socket.AF_INET6)


class StallWatch:
    """Middleware. Once `patience` bodies have stalled, it hangs up on their senders.

    granian names a request's sender but not its connection, so all of that sender's go. Browsers
    send again what was under way, and a few stalled bodies, which harm nobody, are left alone.
    """

    def __init__(self, app: WSGIApplication, port: int, patience: int) -> None:
        self._app, self._port, self._patience = app, port, patience
        self._reading: dict[_Body, float] = {}  # since when
        threading.Thread(target=self._watch, daemon=True).start()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["wsgi.input"] = _Body(environ["wsgi.input"], environ["REMOTE_ADDR"], self._reading)
        return self._app(environ, start_response)

    def _watch(self) -> None:
        while True:
            time.sleep(LOOK_EVERY_S)
            overdue = time.monotonic() - STALL_S
            stalled = [body for body, since in self._reading.copy().items() if since < overdue]
            if len(stalled) >= self._patience:
                _hang_up({body.sender for body in stalled}, self._port)


class _Body:
    def __init__(self, stream: IO[bytes], sender: str, reading: dict[_Body, float]) -> None:
        self._stream, self.sender, self._reading = stream, sender, reading

    def read(self, *size: int) -> bytes:
        self._reading[self] = time.monotonic()
        try:
            return self._stream.read(*size)
        finally:
            del self._reading[self]


def _hang_up(senders: Collection[str], port: int) -> None:
    for descriptor in range(MOST_FILES):
        with suppress(OSError):  # most are not connections
            # Borrowed, never closed: that is for its owner to do, once it finds the end.
            connection = socket.socket(fileno=descriptor)
            try:
                # The port tells a visitor from PostgreSQL, which may have the same address.
                is_visitor = connection.family in INTERNET and connection.getsockname()[1] == port
                if is_visitor and connection.getpeername()[0] in senders:
                    connection.shutdown(socket.SHUT_RDWR)
            finally:
                connection.detach()
