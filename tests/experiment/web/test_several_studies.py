"""Several studies on one port."""

import os
import re
import shutil
import signal
from contextlib import ExitStack

import pytest
from werkzeug.test import Client

from refexp.experiment import Study, create_app, launch, reset_password
from refexp.experiment.console.pages.access import LOGIN_BURST
from refexp.experiment.serving import mounts
from refexp.experiment.settings.studyfile import edit_settings
from support.forked import ForkedServer, command
from support.participant import Participant
from support.studies import (
    Visitor,
    free_port,
    hidden_fields,
    request,
    responses_of,
    runs_of,
    wait_until,
)

SHORT = {"design.items": 3, "design.trials": 3}
AWKWARD, QUOTED = "50% één #2?", "/50%25%20%C3%A9%C3%A9n%20%232%3F"


@pytest.fixture
def named(new_study, tmp_path):
    """Makes a study in a folder of this name, beside the others."""
    with ExitStack() as studies:

        def make(name, settings=None):
            with new_study(SHORT | (settings or {})) as made:
                pass
            folder = shutil.move(made.folder, tmp_path / "studies" / name)
            return studies.enter_context(Study(folder))

        (tmp_path / "studies").mkdir()
        yield make


def serving(*studies, port=None):
    return ForkedServer(studies[0].folder, port, more=[one.folder for one in studies[1:]])


def printed(server, label):
    return re.findall(rf"{label}: +(\S+)", server.log.read_text(encoding="utf-8"))


def lengths(study):
    return [len(rows) for rows in responses_of(study)]


def test_one_person_takes_part_in_both_in_one_browser(named, page):
    first, second = named("first"), named(AWKWARD)
    with serving(first, second) as server:
        links = printed(server, "Participants")
        assert links == [f"{server.url}/first/", f"{server.url}{QUOTED}/"]
        person = Participant(page).join(links[0])
        page.route("**/first/**/responses", lambda route: route.abort())
        person.answer()
        page.goto(links[1])
        assert not page.is_visible("#resume")
        person.join(links[1]).finish()
        assert (lengths(first), lengths(second)) == ([0], [4])
        wait_until(
            lambda: all("/first/" in key for key in page.evaluate("Object.keys(localStorage)"))
        )
        assert {one["path"] for one in page.context.cookies()} == {"/first/", f"{QUOTED}/"}

        page.unroute_all()
        page.goto(links[0])
        wait_until(lambda: lengths(first) == [1], pause=lambda _: page.wait_for_timeout(20))
        page.click("#resume")
        page.click("#begin")
        person.finish()
        page.get_by_text("Stop and delete my data").click()
        page.click("#withdraw")
        page.wait_for_selector("#withdrawn")
    assert [run.status for one in (first, second) for run in runs_of(one)] == [
        "withdrawn",
        "counted",
    ]


def test_each_console_has_its_own_login_links_and_work(named, page):
    studies = [named(name, {"name": name}) for name in ("first", AWKWARD)]
    with serving(*studies) as server:
        consoles, passwords = printed(server, "Console"), printed(server, "Password")

        def log_in(password):
            page.fill("#password", password)
            with page.expect_navigation():
                page.keyboard.press("Enter")

        page.goto(consoles[0])
        log_in(passwords[0])
        page.goto(consoles[1])
        log_in(passwords[0])
        assert "not this study's password" in page.inner_text("body")
        log_in(passwords[1])
        for console, study in zip(consoles, studies, strict=True):
            page.goto(console)
            assert study.folder.name in page.inner_text("body")
            links = page.eval_on_selector_all("a[href]", "all => all.map((a) => a.href)")
            assert all(link.startswith(console.removesuffix("admin")) for link in links)
        page.goto(f"{consoles[1]}/check")
        wait_until(lambda: list(studies[1].folder.glob(".console/review-*/outcome.json")))
        assert not list(studies[0].folder.glob(".console/review-*"))


def test_a_copy_shares_no_password_login_form_or_rate_limit(named, tmp_path):
    original = named("original")
    password = reset_password(original)
    client = create_app(original).test_client()
    form = hidden_fields(client.get("/admin/login").text) | {"password": password}
    login = client.post("/admin/login", data=form).headers["Set-Cookie"].partition(";")[0]
    original.close()
    copy = Study(shutil.copytree(original.folder, tmp_path / "copy"))
    with serving(original, copy) as server:
        assert len(printed(server, "Password")) == 1
        for name, status in {"original": 200, "copy": 303}.items():
            path = f"/{name}/admin/procedure"
            assert request(server.port, "GET", path, headers={"Cookie": login}).status == status

        def attempts(name, count):
            shown, visitor = request(server.port, "GET", f"/{name}/admin/login"), Visitor(server)
            visitor.headers["Cookie"] = shown.headers["Set-Cookie"].partition(";")[0]
            form = hidden_fields(shown.text) | {"password": password}
            return [visitor.post_form(f"/{name}/admin/login", form).status for _ in range(count)]

        assert attempts("copy", LOGIN_BURST + 1) == [403] * LOGIN_BURST + [429]
        assert attempts("original", 1) == [303]


def test_links_outlast_adding_a_study_and_removing_one(named):
    first, second, port = named("first"), named("second"), free_port()
    with serving(second, port=port):
        pass  # a trial run, after which `/` has been the other's
    with serving(first, port=port) as server:
        early = Visitor(server).join()
        early.respond(0)
    with serving(second, first, port=port) as server:
        assert "still lead to it" in server.log.read_text(encoding="utf-8")
        assert 'id="debrief"' in early.finish().text
        Visitor(server).join()
        late = Visitor(server, prefix="/second").join()
    with serving(second, named("third"), port=port):
        assert request(port, "GET", "/").status == 404
    with serving(second, port=port):
        assert 'id="debrief"' in late.finish().text
    assert (lengths(first), lengths(second)) == ([4, 0], [4])


def test_all_serves_by_name_and_tells_a_stranger_no_name(named, tmp_path):
    study = named("pictures")
    study.close()
    (study.folder.parent / "notes.txt").touch()
    with ForkedServer(study.folder.parent, more=["--all"]) as server:
        for path in ("/", "/admin", "/picture/", "//pictures/"):
            reply = request(server.port, "GET", path)
            assert (reply.status, "pictures" in reply.text) == (404, False)
        moved = request(server.port, "GET", "/pictures?id=7").headers["Location"]
        assert moved == f"{server.url}/pictures/?id=7"
        Visitor(server, prefix="/pictures").join().finish()
        os.killpg(server.process.pid, signal.SIGTERM)
        wait_until(lambda: server.process.poll() is not None)
    assert [file.name for file in study.folder.glob("study.db*")] == ["study.db"]
    assert lengths(study) == [4]


def test_a_broken_study_stops_no_other(named):
    sound, broken, unready = named("sound"), named("broken"), named("unready")
    broken.file.write_text("seed = [", encoding="utf-8")
    edit_settings(unready.file, {"recruitment.kind": "codes"})
    with serving(broken, unready, sound) as server:
        said = server.log.read_text(encoding="utf-8")
        assert re.search(r"broken:\n  Not served.*study\.toml", said)
        assert "unready:\n  The study cannot take participants yet" in said
        reply = request(server.port, "GET", "/broken/")
        assert (reply.status, "toml" in reply.text) == (503, False)
        assert 'id="consent"' not in request(server.port, "GET", "/unready/").text
        assert request(server.port, "GET", "/unready/admin/login").status == 200
        assert 'id="debrief"' in Visitor(server, prefix="/sound").join().finish().text


def test_a_study_that_has_been_put_right_needs_no_restart(named, monkeypatch, tmp_path):
    study = named("study")
    launch(study)
    study.close()
    (study.folder / "study.db").rename(tmp_path / "away.db")
    monkeypatch.setattr(mounts, "RETRY_S", 0)
    client = Client(mounts.Dispatcher([mounts.Mount(study.folder, has_root=False)]))
    assert client.get("/study/").status_code == 503
    (tmp_path / "away.db").rename(study.folder / "study.db")
    assert 'id="consent"' in client.get("/study/").text


def test_folders_that_cannot_be_told_apart_are_refused(named, tmp_path):
    folder, port = named("study").folder, free_port()
    (tmp_path / "link").symlink_to(folder)
    mounts.note_served_alone(folder, port)
    for other, cause in {
        tmp_path / "study": "would both be at /study/",
        tmp_path / "link": "are the same study",
        tmp_path / "admin": "uses this name",
        "--all": "is a study itself",
    }.items():
        code, said = command(tmp_path / "log", "serve", folder, other, "--port", port)
        assert (bool(code), cause in said) == (True, True), said
    assert not (tmp_path / "study").exists()
