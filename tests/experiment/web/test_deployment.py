"""The server as a process, and behind the reverse proxy that the manual describes."""

import os
import re
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import pytest

from refexp.experiment import reset_password
from refexp.experiment.serving.app import ROOT
from support import need
from support.forked import ForkedServer, command
from support.participant import Participant
from support.studies import (
    Server,
    Visitor,
    free_port,
    is_listening,
    listening,
    responses_of,
    wait_until,
)

CERTIFICATE = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"


@contextmanager
def documented_nginx(folder, study_port):
    """The manual's recipe, with our own ports and certificate. Yields its port."""
    nginx = need(shutil.which("nginx") or shutil.which("/usr/sbin/nginx"), "nginx")
    openssl, port = need(shutil.which("openssl"), "openssl"), free_port()
    command = [openssl, *CERTIFICATE.split(), "-out", "fullchain.pem", "-keyout", "privkey.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    manual = (ROOT / "docs/how-to/servers.md").read_text(encoding="utf-8")
    recipe = re.search(r"```text\n(server \{.*?)```", manual, re.S)[1]
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8000": f"127.0.0.1:{study_port}",
        "/etc/ssl/lab": str(folder),
    }.items():
        assert theirs in recipe
        recipe = recipe.replace(theirs, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log access.log;"
        f"{' '.join(f'{kind}_temp_path {kind};' for kind in kinds)}\n{recipe}}}",
        encoding="utf-8",
    )
    process = subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "error.log"])
    with listening(process, port):
        yield port


def test_the_https_recipe_works_under_a_path_prefix(new_server, new_page, tmp_path):
    server = new_server({"server.behind_proxy": True, "design.items": 3, "design.trials": 3})
    page, replies = new_page(ignore_https_errors=True), []
    page.on(
        "response", lambda reply: replies.append((reply.url.removeprefix("blob:"), reply.status))
    )
    with documented_nginx(tmp_path, server.port) as port:
        site = f"https://127.0.0.1:{port}"
        Participant(page).join(f"{site}/study").finish()
        assert page.evaluate("crossOriginIsolated")
        assert [len(rows) for rows in responses_of(server.study)] == [4]
        assert f"{site}/study/withdraw" in page.inner_text("footer")
        (cookie,) = page.context.cookies()
        assert (cookie["secure"], cookie["path"]) == (True, "/study/")
        page.get_by_text("Stop and delete my data").click()
        page.click("#withdraw")
        page.wait_for_selector("#withdrawn")
        page.goto(f"{site}/study/admin")
        page.fill("[name=password]", reset_password(server.study))
        page.keyboard.press("Enter")
        page.wait_for_url(lambda url: "/study/admin" in url and "login" not in url)
    assert all(url.startswith(site) and status < 400 for url, status in replies)
    assert "GET" not in (tmp_path / "access.log").read_text(encoding="utf-8")


def test_a_proxys_prefix_goes_before_the_name_of_each_study(new_study, new_page, tmp_path):
    with new_study({"design.items": 3, "design.trials": 3}) as made:
        pass
    folder, page = made.folder.rename(tmp_path / "één 2"), new_page(ignore_https_errors=True)
    other = new_study({"server.behind_proxy": True})
    with (
        ForkedServer(folder, more=[other.folder]) as server,
        documented_nginx(tmp_path, server.port) as port,
    ):
        path = "/study/%C3%A9%C3%A9n%202/"
        Participant(page).join(f"https://127.0.0.1:{port}{path[:-1]}").finish()
        assert f"https://127.0.0.1:{port}{path}withdraw" in page.inner_text("footer")
        page.goto(f"https://127.0.0.1:{port}{path}admin")
    assert {one["path"] for one in page.context.cookies()} == {path, f"{path}admin"}
    assert responses_of(other) == []


@pytest.mark.parametrize("how", ["SIGINT", "SIGHUP"], ids=["Ctrl-C", "terminal closed"])
def test_after_a_normal_stop_the_database_is_one_file(new_server, how):
    server = new_server()
    server.study.close()
    Visitor(server).join().finish()
    os.killpg(server.process.pid, getattr(signal, how))
    wait_until(lambda: server.process.poll() is not None)
    assert not is_listening(server.port)
    assert [file.name for file in server.folder.glob("study.db*")] == ["study.db"]
    assert [len(rows) for rows in responses_of(server.study)] == [7]


def test_the_server_loads_no_heavy_library_and_its_worker_ends_with_it(new_study):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    with Server(new_study().folder, env=environment) as server:
        try:
            assert 'id="debrief"' in Visitor(server).join().finish().text
            server.process.kill()
            wait_until(lambda: not is_listening(server.port))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.process.pid, signal.SIGKILL)
    imported = set(re.findall(r"\| +(\w+)", server.log.read_text(encoding="utf-8")))
    assert "flask" in imported
    assert not imported & {"pandas", "numpy", "scipy", "matplotlib", "sklearn", "alembic"}


def test_under_nohup_it_outlives_the_terminal(new_study):
    def as_nohup_does():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with Server(new_study().folder, preexec_fn=as_nohup_does) as server:
        os.killpg(server.process.pid, signal.SIGHUP)
        assert 'id="debrief"' in Visitor(server).join().finish().text
        assert server.process.poll() is None


def test_the_host_may_be_a_name(new_study, tmp_path):
    with ForkedServer(new_study().folder, more=["--host", "localhost"]) as server:
        assert f"http://localhost:{server.port}/admin" in server.log.read_text(encoding="utf-8")
        assert Visitor(server).consent().status == 303
        again = ("serve", server.folder, "--host", "localhost", "--port", server.port)
        code, said = command(tmp_path / "log", *again)
    assert (code, "Choose another with --port" in said) == (1, True)


def connect(server, held, count, start=b""):
    connections = [
        held.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=60))
        for _ in range(count)
    ]
    for connection in connections:
        connection.sendall(start)
    return connections


@pytest.mark.parametrize("hard_limit", [1024, 256])
def test_no_request_fails_for_want_of_open_files(new_server, hard_limit):
    server = new_server(open_files=(256, hard_limit))
    asking = b"GET /static/icon.svg HTTP/1.1\r\nHost: x\r\n\r\n"

    def status_of(connection):
        with connection:
            connection.sendall(asking)
            return connection.recv(12)

    with ExitStack() as held, ThreadPoolExecutor(8) as pool:
        assert set(pool.map(status_of, connect(server, held, 400))) == {b"HTTP/1.1 200"}
    assert "Too many open files" not in server.log.read_text(encoding="utf-8")


def test_stalled_bodies_are_cut_and_block_nobody(backend, new_server):
    server = new_server(open_files=(256, 256))  # which leaves room for 80 connections
    person = Visitor(server).join()
    stalling = f"POST {person.run}/responses HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{{"
    with ExitStack() as held:
        stalled = connect(server, held, 90, stalling.encode())
        assert 'id="debrief"' in person.finish().text
        assert stalled[0].recv(1) == b""
    assert [len(rows) for rows in responses_of(server.study)] == [7]
    assert "Traceback" not in server.log.read_text(encoding="utf-8")
