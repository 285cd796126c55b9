"""An experimenter at a study's console, and the times of its pages and of a participant's."""

import http.cookiejar
import json
import re
import statistics
import subprocess
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from processes import REFEXP, group_memory_mb, serving
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

type Figures = dict[str, float]

SAMPLES = 5
ENROLMENTS = 60


class Console:
    """Paths that do not start with a slash are under /admin/."""

    def __init__(self, study: Path, port: int, server: int, limit_s: float) -> None:
        self.study, self.started_in = study, 0.0
        self._address, self._server, self._limit_s = f"http://127.0.0.1:{port}", server, limit_s
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar()),
        )
        self._path, self._peak_mb = "/", 0.0  # the path is that after redirects

    def ask(self, path: str, body: bytes | None = None, kind: str = "") -> str:
        url = urllib.parse.urljoin(f"{self._address}/admin/", path)
        request = urllib.request.Request(url, body, {"Content-Type": kind} if kind else {})
        with self._opener.open(request, timeout=self._limit_s) as reply:
            self._path = urllib.parse.urlsplit(reply.url).path
            return reply.read().decode()

    def submit(self, path: str, page: str, **typed: str | Path) -> str:
        """Post a form with the hidden fields of `page`. A `Path` is uploaded."""
        fields = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page)) | typed
        files = {
            n: FileStorage(v.open("rb"), v.name) for n, v in typed.items() if type(v) is not str
        }
        if not files:
            return self.ask(path, urllib.parse.urlencode(fields).encode())
        boundary, body = encode_multipart(fields | files)
        return self.ask(path, body, f"multipart/form-data; boundary={boundary}")

    def settled(self, path: str, expected: str = "") -> str:
        """The page, once the work that it shows as pending is done."""
        deadline = time.monotonic() + self._limit_s
        while 'class="busy' in (page := self.ask(path)) and time.monotonic() < deadline:
            self._peak_mb = max(self._peak_mb, group_memory_mb(self._server))
            time.sleep(0.1)
        if 'class="busy' in page or expected not in page:
            raise RuntimeError(f"{path} does not show {expected or 'its result'}.")
        return page

    def do(self, path: str, expected: str = "", **typed: str | Path) -> None:
        """Post a form of the page that its `path` starts with, and wait for the work."""
        page = path.partition("/")[0]
        self.submit(path, self.ask(page), **typed)
        self.settled(page, expected)

    def make(self, download: str) -> None:
        self.do(f"results/{download}", f'id="fetch-{download}"', pool="human")

    def use_corpus(self, name: str, page: str) -> None:
        """As an upload does, once it has stored the files."""
        file, corpus = self.study / "study.toml", self.study.with_name(name).as_posix()
        text = re.sub(r"(?m)^corpus = .*", f'corpus = "{corpus}"', file.read_text("utf-8"))
        file.write_text(text, encoding="utf-8")
        self.settled(page)

    def timed(self, *actions: Callable[[], object]) -> Figures:
        """Their median, and the most memory that the server and its jobs were seen to hold."""
        self._peak_mb, times = 0, []
        for action in actions:
            began = time.perf_counter()
            action()
            times.append(time.perf_counter() - began)
        memory = max(self._peak_mb, group_memory_mb(self._server))
        return {"s": statistics.median(times), "mb": memory}

    def every_page(self) -> Iterator[tuple[str, Figures]]:
        """Each once its background work is done."""
        menu = re.findall(r'<nav class="menu".*?</nav>', self.ask("results"), re.S)[0]
        for path in re.findall(r'<a [^>]*href="(/admin[^"]*)"', menu):
            self.settled(path)
            yield path, self.timed(*[partial(self.ask, path)] * SAMPLES)

    def taking_part(self) -> Iterator[tuple[str, Figures]]:
        yield "server answers", {"s": self.started_in, "mb": group_memory_mb(self._server)}
        forms = [partial(self.submit, "/", self.ask("/")) for _ in range(ENROLMENTS)]
        yield "consent to instructions", self.timed(*forms)
        address = f"{self._path}/responses"
        bodies = (json.dumps({"trial": n, "choice": 0, "rt_ms": 900.5}).encode() for n in range(80))
        yield "response", self.timed(*(partial(self.ask, address, body) for body in bodies))


@contextmanager
def console_of(study: Path, limit_s: float) -> Iterator[Console]:
    printed = subprocess.check_output([*REFEXP, "password", study], cwd=study, text=True)
    began = time.perf_counter()
    with serving(study) as (port, process):
        console = Console(study, port, process.pid, limit_s)
        console.started_in = time.perf_counter() - began
        console.submit("login", console.ask("login"), password=printed.split()[1])
        yield console
