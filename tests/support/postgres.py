"""A PostgreSQL server of our own, in a temporary folder and on loopback."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from . import need, need_posix
from .studies import free_port, listening


class Postgres:
    def __init__(self, programs, folder):
        self.programs, self.folder, self.port = programs, folder, free_port()
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        self._numbers = itertools.count()
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "--username=refexp", "--auth=trust", "--encoding=UTF8", "--no-sync")

    def start(self):
        # Tests kill processes, never the machine, so waiting for the disk would prove nothing.
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self):
        """As in a crash: without a checkpoint or a goodbye."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_url(self):
        """The URL of an empty schema, which is much quicker to make than a database."""
        url = f"postgresql://refexp@127.0.0.1:{self.port}/postgres"
        name = f"study{next(self._numbers)}"
        with psycopg.connect(url) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{url}?options=-csearch_path%3D{name}"

    def execute(self, *statements, database="postgres"):
        url = f"postgresql://refexp@127.0.0.1:{self.port}/{database}"
        with psycopg.connect(url, autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement)

    @contextmanager
    def pooler(self):
        """PgBouncer, giving each transaction another session. Yields its port."""
        program = need(
            shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer"), "PgBouncer"
        )
        port = free_port()
        (self.folder / "users.txt").write_text('"refexp" ""\n', encoding="utf-8")
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users.txt\npool_mode = transaction\n"
            "server_round_robin = 1\n",
            encoding="utf-8",
        )
        process = subprocess.Popen(
            [program, "-q", "pgbouncer.ini"], cwd=self.folder, user=self.user
        )
        with listening(process, port):
            yield port

    def _run(self, program, *arguments):
        command = [self.programs / program, "--pgdata=data", *arguments]
        done = subprocess.run(
            command, cwd=self.folder, user=self.user, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def postgres_server():
    need_posix()
    debian = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    initdb = Path(need(debian or shutil.which("initdb"), "PostgreSQL's server programs"))
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(initdb.resolve().parent, Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
