"""Consistent copies of a study's database, made while collection goes on."""

import shutil
import sqlite3
import zlib
from collections import Counter
from collections.abc import Collection, Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from . import schema
from .database import Database
from .designs import find_status
from .faults import DamagedError, StorageError, explained
from .packing import pack, packed_files
from .watch import BACKUP, beside

ROWS_AT_ONCE = 2000


def write_backup(
    db: Database, file: Path, name: object, folder: Path | None = None, files: Iterable[Path] = ()
) -> None:
    """Copy one snapshot, and these `files` of a `folder`, to a new SQLite file, and read that back.

    Messages call it `name`.
    """
    with closing(Database(file, copy_of=name)) as copy:
        with copy.writing() as target:
            copied = copy_rows(db, target)
            if folder:
                pack(target, folder, files)
            target.exec_driver_sql(f"PRAGMA application_id = {BACKUP}")
        copy.close()  # so that what follows reads the file, and not SQLite's memory of it
        if not is_whole(copy) or row_counts(copy) != copied:
            raise StorageError(f"{name}: the disk did not keep the backup whole. Use another.")


def copy_rows(
    db: Database,
    target: sa.Connection,
    tables: Collection[sa.Table] = schema.metadata.sorted_tables,
) -> Counter[str]:
    """Copy one snapshot of `tables`. Returns how many rows each had."""
    copied: Counter[str] = Counter()
    with closing(_parts(db, tables)) as parts:
        for table, rows in parts:
            target.execute(table.insert(), rows)
            copied[table.name] += len(rows)
    if target.dialect.name == "postgresql":  # its counter has not seen the ids that were copied
        target.exec_driver_sql(
            "SELECT setval(pg_get_serial_sequence('run', 'id'), max(id)) FROM run"
        )
    return copied


def _parts(
    db: Database, tables: Collection[sa.Table]
) -> Generator[tuple[sa.Table, list[dict[str, Any]]]]:
    # Reading apart from writing lets an error name the database that it is about.
    with db.reading() as source:
        for table in tables:
            rows = source.execute(sa.select(table).execution_options(yield_per=ROWS_AT_ONCE))
            keys = table.c.keys()
            for part in rows.partitions():
                yield table, [dict(zip(keys, row, strict=True)) for row in part]


def row_counts(db: Database) -> Counter[str]:
    with db.reading() as connection:
        return Counter(
            {
                table.name: connection.scalar(sa.select(sa.func.count()).select_from(table)) or 0
                for table in schema.metadata.sorted_tables
            }
        )


def is_intact(db: Database) -> bool:
    """Whether every page and index of an SQLite file is in order."""
    try:
        with db.reading() as connection:
            return connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() == "ok"
    except DamagedError:
        return False


def is_whole(backup: Database) -> bool:
    """Whether it is intact and holds a study, and its files can be unpacked."""
    if not (is_intact(backup) and find_status(backup)):
        return False
    try:
        for _ in packed_files(backup):
            pass
    except zlib.error:
        return False
    return True


def working_copy(file: Path, folder: Path) -> Database:
    """Open a copy, in `folder`, of an SQLite file that is not ours to upgrade or to change."""
    copy = folder / "copy.db"
    before = _stamps(file)
    shutil.copyfile(file, copy)
    if (log := beside(file, "-wal")).exists():
        shutil.copyfile(log, beside(copy, "-wal"))
    if _stamps(file) != before:
        raise StorageError(f"{file}: it changed while it was being read. Try again.")
    try:
        with closing(sqlite3.connect(copy)) as raw:
            raw.execute("PRAGMA journal_mode=DELETE")  # folds the log in
    except sqlite3.Error as error:
        raise explained(str(file), error) from error
    return Database(copy, copy_of=file)


def _stamps(file: Path) -> list[tuple[int, int]]:
    stats = (one.stat() for one in (file, beside(file, "-wal")) if one.exists())
    return [(stat.st_mtime_ns, stat.st_size) for stat in stats]
