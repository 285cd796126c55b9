"""Small studies, the real server in its own process, and participants who speak HTTP."""

import hashlib
import http.client
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlencode

from refexp.experiment import Study, create_study, prepare
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage import schema
from refexp.experiment.storage.records import runs_with_responses
from refexp.experiment.storage.runs import by_token
from refexp.experiment.study.demonstration import mark_as_demonstration

from . import need, need_posix

SMALL = {
    "design.items": 6,
    "design.trials": 6,
    "design.practice": 1,
    "design.plausible_only": False,  # most tests' participants are scripts
    "procedure.fixation_ms": 20,
    "procedure.colour_check": False,
}


def small_study(folder, settings=None, systems=("ia", "greedy", "full-brevity"), **options):
    """Three lists of one practice and six main trials, unless dotted `settings` say otherwise."""
    mark_as_demonstration(create_study(folder, systems=systems, **options))
    edit_settings(folder / "study.toml", SMALL | (settings or {}))
    study = Study(folder)
    prepare(study)
    return study


def prolific_id(name):
    return hashlib.sha256(name.encode()).hexdigest()[:24]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def listening(process, port):
    """Wait until the process listens or ends, and kill it afterwards."""
    try:
        wait_until(lambda: is_listening(port) or process.poll() is not None)
        yield
    finally:
        process.kill()
        process.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, pause=time.sleep):
    """Return the first true value of `condition()`. The limit allows for a very busy machine."""
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        pause(0.02)
    return value


def on_disk(study, text):
    """Whether any file of a study holds `text`."""
    # In another process, since closing a file here would drop SQLite's locks on it.
    grep = need(shutil.which("grep"), "grep")
    return subprocess.run([grep, "-rqF", text, study.folder]).returncode == 0


def responses_of(study, pool="human"):
    """Each run's stored responses, in the order of enrolment."""
    return [responses for _, responses in runs_with_responses(study.db, pool)]


def runs_of(study, pool="human"):
    return [run for run, _ in runs_with_responses(study.db, pool)]


class Server:
    """`refexp serve`, as shipped. Everything that it prints is in `log`.

    `more` are further folders or options.
    """

    def __init__(self, folder, port=None, more=(), **popen):
        self.arguments = ["serve", str(folder), *map(str, more)]
        self.folder, self.port, self.popen = folder, port or free_port(), popen
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder.parent / f"{folder.name}-{self.port}.log"

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        need_posix()
        self.process = self.spawn([*self.arguments, "--port", str(self.port)])
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                request(self.port, "GET", "/static/icon.svg")
                return self
            except OSError, http.client.HTTPException:
                time.sleep(0.02)
        self.kill()
        raise AssertionError(f"The server did not start:\n{self.log.read_text(encoding='utf-8')}")

    def spawn(self, arguments):
        with self.log.open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "refexp", *arguments],
                cwd=self.folder.parent,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self.popen,
            )

    def kill(self):
        """SIGKILL, to the worker as well: nothing gets a chance to tidy up."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            wait_until(lambda: not is_listening(self.port))  # the worker may die a moment later


def request(port, method, path, body=None, headers=None):
    """One request on loopback. The reply has `status`, `headers`, `data` and `text`."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request(method, path, body, headers or {})
        reply = connection.getresponse()
        reply.data = reply.read()
        reply.text = reply.data.decode(errors="replace")
        return reply
    finally:
        connection.close()


def hidden_fields(html):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', html))


def plan_in(html):
    return json.loads(re.search(r'<script id="plan"[^>]*>(.*?)</script>', html, re.S)[1])


class Visitor:
    """A participant without a browser, who sends what the pages would."""

    def __init__(self, server, query="", prefix=""):
        self.port, self.query, self.prefix, self.run = server.port, query, prefix, None
        self.headers = {}

    def post_form(self, path, fields):
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return request(self.port, "POST", path, urlencode(fields), headers | self.headers)

    def consent(self, **typed):
        form = request(self.port, "GET", f"{self.prefix}/{self.query}", headers=self.headers)
        self.form = hidden_fields(form.text) | typed
        reply = self.post_form(f"{self.prefix}/", self.form)
        self.run = reply.headers["Location"]
        return reply

    @property
    def token(self):
        return self.run.rpartition("/")[2]

    def join(self, **typed):
        assert self.consent(**typed).status == 303
        return self

    def page(self):
        return request(self.port, "GET", self.run, headers=self.headers)

    def respond(self, trial, **fields):
        body = json.dumps({"trial": trial, "choice": 0, "rt_ms": 1000.5} | fields)
        return request(self.port, "POST", f"{self.run}/responses", body, self.headers)

    def finish(self):
        for trial in plan_in(self.page().text)["trials"]:
            assert self.respond(trial["number"]).status == 200
        return self.page()

    def finish_honestly(self, study):
        """Right answers with a mouse, by someone who consented ten minutes ago."""
        design, run = prepare(study).design, by_token(study.db, self.token)
        with study.db.writing() as connection:
            own = schema.run.update().where(schema.run.c.id == run.id)
            connection.execute(own.values(started_at=run.started_at - 600))
        for trial, index in enumerate(run.plan):
            target = design.trials[index].target
            assert self.respond(trial, choice=target, pointer="mouse").status == 200
