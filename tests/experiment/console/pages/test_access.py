"""The console is locked by default."""

import re
import subprocess
import sys

import pytest

from refexp.experiment import Study, create_app, reset_password
from refexp.experiment.console.credential import first_password
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage.designs import read_status
from refexp.experiment.study.drafting import create_draft
from support.console import Experimenter, expire_logins, words_of
from support.runs import newcomer
from support.studies import hidden_fields

LOGIN, LOGOUT = "/admin/login", "/admin/logout"


def console_routes(app):
    """Every (method, address) under /admin, with each choice that an address offers."""
    for rule in app.url_map.iter_rules():
        if rule.rule.startswith("/admin") or rule.endpoint.startswith("console"):
            choices = re.search(r"<any\((.*?)\):\w+>", rule.rule)
            for choice in choices[1].split(", ") if choices else [""]:
                address = re.sub(r"<any.*?>", choice, rule.rule)
                yield from ((method, re.sub(r"<.*?>", "1", address)) for method in rule.methods)


def snapshot(study):
    files = {f: f.read_bytes() for f in study.folder.rglob("*.*") if "study.db" not in f.name}
    return files, read_status(study.db)


def test_nothing_answers_without_a_login(new_console):
    stranger = new_console({"name": "secret-name"}, log_in=False)
    newcomer(stranger.study)
    before, routes = snapshot(stranger.study), list(console_routes(stranger.app))
    assert len(routes) > 100
    for method, address in routes:
        # The login page gives anyone a valid token, so the token is not what keeps them out.
        reply = stranger.client.open(address, method=method, data={"csrf_token": stranger.token})
        assert "secret-name" not in reply.text
        if address != LOGIN:
            assert (reply.status_code, reply.location) == (303, LOGIN), (method, address)
    assert snapshot(stranger.study) == before


def test_no_post_is_taken_without_this_sessions_token(console):
    other = hidden_fields(console.app.test_client().get(LOGIN).text)["csrf_token"]
    before = snapshot(console.study)
    for method, address in console_routes(console.app):
        for fields in ({}, {"csrf_token": other}) if method == "POST" and address != LOGOUT else ():
            reply = console.client.post(address, data=fields)
            assert (reply.status_code, "expired" in reply.text) == (400, True), address
    assert snapshot(console.study) == before


def test_a_study_without_a_password_admits_nobody(new_study):
    client = create_app(new_study()).test_client()
    fields = hidden_fields(client.get(LOGIN).text)
    assert client.post(LOGIN, data=fields | {"password": ""}).status_code == 403


def test_the_password_is_made_once_and_stored_only_as_a_hash(backend, new_study):
    study = new_study()
    password = first_password(study)
    assert re.fullmatch(r"([A-Z2-9]{4}-){4}[A-Z2-9]{4}", password)
    assert first_password(study) is None
    assert password != first_password(new_study())
    stored = str(read_status(study.db)).encode()
    stored += b"".join(file.read_bytes() for file in study.folder.iterdir())
    assert password.encode() not in stored
    assert password.replace("-", "").encode() not in stored


def test_guessing_is_throttled(new_console):
    guest = new_console(log_in=False)
    codes = [guest.post("login", password="guess").status_code for _ in range(12)]
    assert codes == [403] * 10 + [429] * 2
    assert guest.post("login", password=guest.password).status_code == 429


def test_a_password_may_be_typed_loosely(new_console):
    guest = new_console(log_in=False)
    typed = f" {guest.password.lower().replace('-', ' ')} "
    guest.post("login", password=typed, follow=False)
    assert guest.get("texts").status_code == 200


@pytest.mark.parametrize(
    "end",
    [
        lambda console: console.post("logout"),
        lambda console: console.post("logout", csrf_token="from a tab of an earlier login"),
        lambda console: reset_password(console.study),
        lambda console: expire_logins(console.study),
    ],
)
def test_a_session_ends_also_for_a_copy_of_its_cookie(backend, console, end):
    copy = create_app(console.study.folder).test_client()
    cookie = console.client.get_cookie(console.app.config["SESSION_COOKIE_NAME"], path="/admin")
    copy.set_cookie(cookie.key, cookie.value)
    assert copy.get("/admin/texts").status_code == 200
    end(console)
    assert console.get("texts").location == copy.get("/admin/texts").location == LOGIN


def test_logging_out_leaves_other_browsers_logged_in(console):
    other = console.app.test_client()
    other.post(LOGIN, data=hidden_fields(other.get(LOGIN).text) | {"password": console.password})
    console.post("logout")
    assert other.get("/admin/texts").status_code == 200


def test_the_cookie_is_for_one_study_and_only_its_console(tmp_path):

    cookies = []
    for folder in (tmp_path / "a", tmp_path / "b"):
        create_draft(folder)
        edit_settings(folder / "study.toml", {"server.behind_proxy": True})
        with Study(folder) as study:
            client = create_app(study).test_client()
            proxy = {"X-Forwarded-Prefix": "/lab", "X-Forwarded-Proto": "https"}
            reply = client.get(LOGIN, headers=proxy)
            assert 'action="/lab/admin/login"' in reply.text
            assert "Set-Cookie" not in client.get("/").headers
        cookies.append(reply.headers["Set-Cookie"])
    assert cookies[0].split("=")[0] != cookies[1].split("=")[0]
    wanted = {"Secure", "HttpOnly", "Path=/lab/admin", "SameSite=Lax"}
    assert wanted <= set(cookies[0].split("; "))


def test_a_session_holds_on_another_server_of_the_study(backend, console):
    second = create_app(console.study.folder).test_client()
    cookie = console.client.get_cookie(console.app.config["SESSION_COOKIE_NAME"], path="/admin")
    second.set_cookie(cookie.key, cookie.value)
    assert second.get("/admin/monitor").status_code == 200


def test_pages_allow_no_inline_code_and_no_debugging(new_study, monkeypatch):
    monkeypatch.setenv("FLASK_DEBUG", "1")
    console = Experimenter(new_study({"name": "<script>alert(1)</script>"}))
    reply = console.get("monitor")
    assert not console.app.debug
    assert "unsafe" not in reply.headers["Content-Security-Policy"]
    assert "<script>alert(1)" not in reply.text
    assert "<script>alert(1)" in words_of(reply)


def test_the_server_loads_nothing_heavy(new_study):
    script = (
        "import sys; from refexp.experiment import create_app; create_app(sys.argv[1]);"
        "print([m for m in ('numpy', 'pandas', 'matplotlib', 'PIL') if m in sys.modules])"
    )
    folder = new_study().folder
    assert subprocess.check_output([sys.executable, "-c", script, folder], cwd=folder) == b"[]\n"
