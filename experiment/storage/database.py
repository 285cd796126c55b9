"""Connections and transactions. One writer at a time; readers never block it."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy import exc

from .engines import LOCK_WAIT_S, postgresql_engine, sqlite_engine
from .faults import StorageError as StorageError
from .faults import explained
from .schema import REVISION
from .scrubbing import Scrubber
from .watch import Watch
lazy from .migrations import upgrade  # Alembic is slow to import, and seldom needed

LOCK_POLL_S = 0.001
SCRUB_WAIT_S = 0.1  # long enough for a page that is being read, but not for an export
WRITE_LOCK = 0x726566657870  # PostgreSQL advisory lock: "refexp" in ASCII
# Each setting lasts one transaction, which is all that a pooler such as PgBouncer promises.
# The idle time-out frees the lock of a server that froze, or lost its network, while holding it.
TAKE_WRITE_LOCK = (
    f"SELECT set_config('lock_timeout', '{LOCK_WAIT_S}s', true), "
    "set_config('synchronous_commit', 'on', true), "
    "set_config('idle_in_transaction_session_timeout', '20s', true), "
    f"pg_advisory_xact_lock({WRITE_LOCK})"
)
TAKE_SNAPSHOT = (
    f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL lock_timeout = '{LOCK_WAIT_S}s'"
)


def writers_lock(file: Path) -> FileLock:
    """SQLite's own lock ends at the commit, before the checkpoint that may follow it. Up to
    3.51.2, another process's write in that moment can lose committed rows."""
    return FileLock(
        file.with_name(f".{file.name}.lock"),
        timeout=LOCK_WAIT_S,
        poll_interval=LOCK_POLL_S,
        thread_local=False,
    )


class Database:
    """A study's database, brought up to date as it is opened.

    With `copy_of`, the file is a working copy that nobody else uses, and messages give that name.
    It has no log, so whatever has been committed is in the file itself.
    """

    def __init__(self, where: Path | str, *, copy_of: object = None) -> None:
        self.file = where.resolve() if isinstance(where, Path) else None
        self.read_only_because: str | None = None
        self._thread_lock = threading.Lock()
        self._process_lock: FileLock | None = None
        self._watch: Watch | None = None
        self._scrubber: Scrubber | None = None
        self._scrub_due = False
        # Readers and the writer have a pool each, so no number of exports can starve a write.
        if self.file:
            self.name, journal = str(copy_of or where), "DELETE" if copy_of else "WAL"
            if not self.file.exists():
                self.file.touch(mode=0o600)  # it will hold recruiter ids and the server's secret
            self._readers, self._writer = (sqlite_engine(self.file, journal) for _ in range(2))
            if not copy_of:
                self._share(self.file)
        else:
            self._readers, self._writer = (postgresql_engine(str(where)) for _ in range(2))
            self.name = self._writer.url.render_as_string(hide_password=True)
        # Closing folds SQLite's log into the file, so that copying study.db alone loses nothing.
        for engine in (self._readers, self._writer):
            weakref.finalize(self, engine.dispose)
        self._migrate()
        self._finish_scrubbing()

    def close(self) -> None:
        """Drop open connections. Using the database again opens new ones."""
        self._readers.dispose()
        self._writer.dispose()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A connection that sees one consistent snapshot."""
        if self._watch:
            # A new connection would start an empty file, and throw away the latest responses.
            self._watch.require_same_file()
        with self._connection(self._readers) as connection:
            connection.exec_driver_sql("BEGIN" if self.file else TAKE_SNAPSHOT)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """The only writer, across processes too. Leaving the block commits to disk."""
        self.require_writable()
        with self._turn():
            with self._connection(self._writer) as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE" if self.file else TAKE_WRITE_LOCK)
                yield connection
                if self._watch:
                    self._watch.raise_generation(connection)
                connection.commit()
            if self._watch:
                self._watch.require_same_contents()
            scrub, self._scrub_due = self._scrub_due, False
        if scrub and self._scrubber:
            self._scrubber.scrub()

    def require_writable(self) -> None:
        if self.read_only_because:
            raise StorageError(self.read_only_because)

    def scrub_after_commit(self, connection: sa.Connection) -> None:
        """Call while writing a deletion: its rows will not linger in SQLite's files."""
        if self._scrubber:
            self._scrubber.mark_due(connection)
            self._scrub_due = True

    def _share(self, file: Path) -> None:
        """Set up what a file needs that other processes use too."""
        self._process_lock = writers_lock(file)
        watch = Watch(file, self.name)
        with self._turn():
            watch.begin()
        self._watch = watch
        self._scrubber = Scrubber(sqlite_engine(file, "WAL", SCRUB_WAIT_S), self._turn)

    def _finish_scrubbing(self) -> None:
        if self._scrubber:
            with self.reading() as connection:
                interrupted = self._scrubber.is_due(connection)
            if interrupted:
                self._scrubber.scrub()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """The right to write. Queueing threads here is fairer than SQLite's sleep-and-retry."""
        with self._thread_lock, ExitStack() as held:
            if self._watch:
                self._watch.require_same_file()  # or the lock would make the folder anew
            if self._process_lock:
                try:
                    held.enter_context(self._process_lock)
                except OSError as error:  # a time-out is one too
                    cause = error.strerror or "another process has not let go"
                    raise StorageError(
                        f"{self.name}: cannot be locked for writing ({cause})."
                    ) from error
            if self._watch:
                self._watch.require_same_contents()
            yield

    @contextmanager
    def _connection(self, engine: sa.Engine) -> Iterator[sa.Connection]:
        try:
            with engine.connect() as connection:
                yield connection
        except exc.TimeoutError as error:
            raise StorageError(f"{self.name}: every connection is busy.") from error
        except exc.DBAPIError as error:
            raise explained(self.name, error.orig) from error

    def _migrate(self) -> None:
        with self.reading() as connection:
            tables = sa.inspect(connection).get_table_names()
            if "alembic_version" in tables:
                query = sa.text("SELECT version_num FROM alembic_version")
                if connection.scalar(query) == REVISION:
                    return
            elif tables:
                raise StorageError(
                    f"{self.name}: this database holds something other than a study."
                )
            elif not self.file:
                self._require_any_text(connection)
        with self.writing() as connection:
            upgrade(connection, self.name)

    def _require_any_text(self, connection: sa.Connection) -> None:
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if encoding not in ("UTF8", "SQL_ASCII"):  # the latter keeps whatever bytes it is given
            raise StorageError(
                f"{self.name}: its encoding, {encoding}, cannot hold every text. Make a database "
                "with: CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0."
            )
