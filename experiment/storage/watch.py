"""Noticing that a live SQLite file has been moved, deleted or written over.

SQLite notices none of these. It goes on committing to its log, and later folds that log into
whatever file has the name. So the file's header holds a generation, raised after every change of
the file. A file that shows a lower one than it has shown before is an older copy.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import sqlalchemy as sa

from .faults import DamagedError, StorageError, explained

BACKUP = -1  # the generation of every backup
COMPANIONS = ("-wal", "-shm", "-overwritten")


def beside(file: Path, ending: str) -> Path:
    return file.with_name(file.name + ending)


class Watch:
    """Except for `require_same_file`, its methods need every other writer kept out."""

    def __init__(self, file: Path, name: str) -> None:
        self._file, self._name = file, name
        self._note = beside(file, "-overwritten")  # so that a restart does not forget
        self._inode = file.stat().st_ino
        self._stamp: tuple[int, int] | None = None
        self._generation = 0
        self._raise_due = True
        self._overwritten = False

    def begin(self) -> None:
        """Before the first connection. A backup may become the study, unless a log was left."""
        log, generation = beside(self._file, "-wal"), self._read_generation()
        has_log = log.exists() and log.stat().st_size > 0
        if not has_log and (generation == BACKUP or not self._file.stat().st_size):
            self._note.unlink(missing_ok=True)
            if generation == BACKUP:
                # No withdrawal would reach the files that it holds.
                self._ask("mode=rw", "DROP TABLE IF EXISTS sqlar")
                self._ask("mode=rw", "PRAGMA application_id = 0")
        elif generation == BACKUP or self._note.exists():
            self._overwritten = True
        else:
            self._generation = generation
        self.require_same_file()

    def require_same_file(self) -> os.stat_result:
        try:
            stat = self._file.stat()
        except OSError:
            stat = None
        if stat is None or stat.st_ino != self._inode:
            raise StorageError(
                f"{self._name}: the file was moved or deleted while in use. "
                "Put it back or, if it has been restored, start the server again."
            )
        if self._overwritten:
            raise DamagedError(
                f"{self._name}: another file was copied over this one while it was in use, which "
                "damages both. Put the backup in place with `refexp restore`."
            )
        return stat

    def require_same_contents(self) -> None:
        """Costs one `stat`, unless the file has changed, as it does at a checkpoint."""
        stat = self.require_same_file()
        if (stamp := (stat.st_mtime_ns, stat.st_size)) == self._stamp:
            return
        generation = self._read_generation()
        if generation < self._generation:
            self._overwritten = True
            with suppress(OSError):
                self._note.touch()
            self.require_same_file()
        self._stamp, self._generation, self._raise_due = stamp, generation, True

    def raise_generation(self, connection: sa.Connection) -> None:
        """Call just before a commit. The next checkpoint takes it to the file."""
        if self._raise_due:
            connection.exec_driver_sql(f"PRAGMA application_id = {self._generation + 1}")
            self._raise_due = False

    def _read_generation(self) -> int:
        # `immutable` reads the file without its log. Python's own open() would do that too, but
        # closing the file would then drop the locks of every connection in this process.
        return self._ask("immutable=1", "PRAGMA application_id")

    def _ask(self, option: str, statement: str) -> int:
        try:
            with closing(sqlite3.connect(f"{self._file.as_uri()}?{option}", uri=True)) as raw:
                # A checkpoint that was cut short leaves a header that promises more pages than
                # there are. The log mends that, and this setting reads the header all the same.
                raw.execute("PRAGMA writable_schema = ON")
                return (raw.execute(statement).fetchone() or [0])[0]
        except sqlite3.Error as error:
            raise explained(self._name, error) from error
