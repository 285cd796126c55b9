"""The files in deploy/, with the real Caddy and systemd's own reading of the units."""

import json
import os
import re
import shlex
import shutil
import signal
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from configparser import ConfigParser
from contextlib import contextmanager
from http.client import HTTPSConnection
from pathlib import Path

from refexp.cli.serving import serve
from refexp.experiment import Study, reset_password, restore
from refexp.experiment.serving.app import ROOT
from support import need
from support.participant import Participant
from support.studies import Server, free_port, listening, prolific_id, responses_of, wait_until

DEPLOY = ROOT / "deploy"
INSTALLED, STUDIES = "/opt/refexp/.venv/bin/refexp", "/srv/studies"


def command_of(unit):
    """What a unit runs in the studies' folder, with this Python's refexp."""
    parser = ConfigParser()
    parser.read(DEPLOY / unit, encoding="utf-8")
    program, *arguments = shlex.split(parser["Service"]["ExecStart"])
    assert (program, parser["Service"]["WorkingDirectory"]) == (INSTALLED, STUDIES)
    return arguments


@contextmanager
def shipped_caddy(home, study_port):
    """On loopback, with a certificate from its own authority. Yields its port."""
    caddy, port = need(shutil.which("caddy"), "Caddy"), free_port()
    environment = os.environ | dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(home))
    adapting = [caddy, "adapt", "--config", DEPLOY / "Caddyfile"]
    text = subprocess.check_output(adapting, env=environment, text=True)
    default_port = next(option.default for option in serve.params if option.name == "port")
    for theirs, ours in {
        '"lab.example.org"': '"127.0.0.1"',
        '":443"': f'"127.0.0.1:{port}"',
        f'"127.0.0.1:{default_port}"': f'"127.0.0.1:{study_port}"',
    }.items():
        assert theirs in text
        text = text.replace(theirs, ours)
    config = json.loads(text)
    assert config["admin"] == {"disabled": True}
    config["apps"]["http"]["servers"]["srv0"]["automatic_https"] = {"disable_redirects": True}
    config["apps"]["tls"] = {"automation": {"policies": [{"issuers": [{"module": "internal"}]}]}}
    config["apps"]["pki"] = {"certificate_authorities": {"local": {"install_trust": False}}}
    home.mkdir()
    (home / "caddy.json").write_text(json.dumps(config), encoding="utf-8")
    with (home / "log").open("wb") as log:
        running = [caddy, "run", "--config", home / "caddy.json"]
        process = subprocess.Popen(running, env=environment, stdout=log, stderr=log)
    with listening(process, port):
        wait_until(lambda: b"certificate obtained" in (home / "log").read_bytes())
        yield port


def test_the_recipe_serves_restarts_and_backs_up(new_study, new_page, tmp_path):
    settings = {"design.items": 3, "design.trials": 3, "recruitment.kind": "prolific"}
    with new_study(settings | {"recruitment.completion_code": "PAYME123"}) as made:
        password, person = reset_password(made), prolific_id("someone")
    (studies := tmp_path / "studies").mkdir()
    folder = shutil.move(made.folder, studies / "my study")
    server, home, page = Server(folder), tmp_path / "caddy", new_page(ignore_https_errors=True)
    server.arguments = command_of("refexp.service")

    with server, shipped_caddy(home, server.port) as port, ThreadPoolExecutor() as pool:
        site = f"https://127.0.0.1:{port}/my%20study/"
        trust = ssl.create_default_context(cafile=home / "caddy/pki/authorities/local/root.crt")

        def ask(method, path, headers):
            connection = HTTPSConnection("127.0.0.1", port, context=trust)
            connection.request(method, path, headers=headers)
            return connection

        participant = Participant(page).join(f"{site}?PROLIFIC_PID={person}")
        participant.answer()
        os.killpg(server.process.pid, signal.SIGTERM)  # as systemd stops it
        server.process.wait()
        forged = {"X-Forwarded-Prefix": "/elsewhere", "X-Forwarded-Host": "elsewhere"}
        waiting = pool.submit(ask("GET", "/my%20study", forged).getresponse)
        participant.answer()
        server.start()
        assert waiting.result().headers["Location"] == site
        participant.finish()
        assert page.evaluate("crossOriginIsolated")
        assert [(one["secure"], one["path"]) for one in page.context.cookies()] == [
            (True, "/my%20study/")
        ]

        page.goto(f"{site}admin")
        page.fill("#password", password)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert f"{site}?PROLIFIC_PID=" in page.content()

        nightly = [sys.executable, "-m", "refexp", *command_of("refexp-backup.service")]
        subprocess.run(nightly, cwd=studies, check=True)

        # A request that fails, which is when Caddy would log it.
        os.killpg(server.process.pid, signal.SIGSTOP)
        failing = ask("POST", f"/my%20study/?PROLIFIC_PID={person}", {"Content-Length": "1"})
        failing.send(b"x")
        server.kill()
        assert failing.getresponse().status == 502
    assert not re.search(f"{person}|remote_ip", (home / "log").read_text(encoding="utf-8"))

    (file,) = folder.glob("backups/*.db")
    restore(tmp_path / "on a new server", file)
    with Study(tmp_path / "on a new server") as study:
        assert [len(rows) for rows in responses_of(study)] == [4]


def test_systemd_finds_no_fault_in_the_units(tmp_path):
    analyse = need(shutil.which("systemd-analyze"), "systemd-analyze")
    (program := tmp_path / Path(INSTALLED).relative_to("/")).parent.mkdir(parents=True)
    program.touch(mode=0o755)  # it must exist, and is not run
    shutil.copytree(DEPLOY, tmp_path / "etc/systemd/system")
    units = ["refexp.service", "refexp-backup.service", "refexp-backup.timer"]
    verifying = [analyse, "verify", f"--root={tmp_path}", "--recursive-errors=no", *units]
    done = subprocess.run(verifying, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
