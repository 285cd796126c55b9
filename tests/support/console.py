"""An experimenter without a browser, who sends what the console's pages would."""

import html
import io
import re
import time

from refexp.experiment import create_app, reset_password
from refexp.experiment.storage import schema

from .studies import hidden_fields, wait_until


def words_of(reply):
    """A page's text, without its tags."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def shown_numbers(reply):
    """What a browser would send for a page's fields of numbers."""
    return {
        name: n for n, name in re.findall(r'"number" value="(.*?)".*? name="(.*?)"', reply.text)
    }


def expire_logins(study):
    with study.db.writing() as connection:
        connection.execute(schema.login.update().values(expires_at=time.time() - 1))


class Experimenter:
    def __init__(self, study, log_in=True):
        self.study, self.password = study, reset_password(study)
        self.app = create_app(study)
        self.client = self.app.test_client()
        self.token = hidden_fields(self.get("login").text)["csrf_token"]
        if log_in:
            self.token = hidden_fields(self._log_in().text)["csrf_token"]

    def _log_in(self):
        assert self.post("login", password=self.password, follow=False).status_code == 303
        return self.get("procedure")

    def get(self, path):
        return self.client.get(f"/admin/{path}", buffered=True)

    def post(self, path, fields=None, follow=True, **more):
        data = {"csrf_token": self.token, **(fields or {}), **more}
        return self.client.post(f"/admin/{path}", data=data, follow_redirects=follow)

    def upload(self, path, files):
        """Send {name: content}. Returns the messages for the next page, without opening it."""
        parts = [(io.BytesIO(content), name) for name, content in files.items()]
        assert self.post(path, files=parts, follow=False).status_code == 303
        return words_of(self.get("procedure"))

    def settled(self, path):
        """A page, once the work that it waits for is over."""

        def finished():
            reply = self.get(path)
            return 'class="busy"' not in reply.text and reply

        return wait_until(finished, pause=lambda _: time.sleep(0.1))


def log_in_as_announced(page, server):
    """In a browser, with the address and password that the server printed."""
    log = server.log.read_text(encoding="utf-8")
    page.goto(re.search(r"Console: +(\S+)", log)[1])
    page.fill("#password", re.search(r"Password: +(\S+)", log)[1])
    with page.expect_navigation():
        page.keyboard.press("Enter")
