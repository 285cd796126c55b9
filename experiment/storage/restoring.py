"""Putting a backup's data into a study's database."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from . import enrolment, schema
from .backup import copy_rows
from .database import Database, writers_lock
from .designs import read_status
from .runs import by_token
from .watch import COMPANIONS, beside

COLLECTED = (schema.tally, schema.run, schema.recruit, schema.response)  # in the order of keys


def withdrawn_tokens(db: Database) -> set[str]:
    query = sa.select(schema.run.c.token).where(schema.run.c.status == "withdrawn")
    with db.reading() as connection:
        return set(connection.scalars(query))


def withdraw_again(backup: Database, tokens: Collection[str]) -> int:
    """Repeat withdrawals in the working copy of a backup. Returns how many it had not heard of."""
    found = (by_token(backup, token) for token in tokens)
    runs = [run for run in found if run and run.status != "withdrawn"]
    for run in runs:
        enrolment.withdraw(backup, run)
    return len(runs)


def present_tokens(backup: Path) -> set[str]:
    """Of the runs that have not been withdrawn, in a backup of any format. It is not changed."""
    try:
        with closing(sqlite3.connect(f"{backup.resolve().as_uri()}?immutable=1", uri=True)) as raw:
            return {
                row[0] for row in raw.execute("SELECT token FROM run WHERE status != 'withdrawn'")
            }
    except sqlite3.Error:
        return set()


def barred_ids(db: Database) -> set[str]:
    with db.reading() as connection:
        return set(connection.scalars(sa.select(schema.barred.c.id_hash)))


def bar_again(backup: Database, id_hashes: set[str]) -> None:
    if new := id_hashes - barred_ids(backup):
        with backup.writing() as connection:
            connection.execute(schema.barred.insert(), [{"id_hash": one} for one in sorted(new)])


def forget_access(backup: Database) -> None:
    """Console sessions and the folders that could write were the old database's own."""
    with backup.writing() as connection:
        connection.execute(schema.login.delete())
        connection.execute(schema.study.update().values(home=None))


@contextmanager
def holding_still(live: Database) -> Iterator[sa.Connection]:
    """A write that may take long. A server's own wait for it, or are sent again."""
    with live.writing() as connection:
        if not live.file:
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield connection


def replace_collected(connection: sa.Connection, backup: Database, repeats: int) -> None:
    """Replace who took part and what they answered. The study's state and settings stay."""
    enrolment.add_repeats(backup, repeats - read_status(backup).repeats)
    _replace(connection, backup, (*COLLECTED, schema.barred))


def replace_everything(connection: sa.Connection, backup: Database) -> None:
    """All but the folders that may write."""
    home = connection.scalar(sa.select(schema.study.c.home))
    _replace(connection, backup, schema.metadata.sorted_tables)
    connection.execute(schema.study.update().values(home=home))


def _replace(connection: sa.Connection, backup: Database, tables: Collection[sa.Table]) -> None:
    for table in reversed(list(tables)):
        connection.execute(table.delete())
    copy_rows(backup, connection, tables)


def replace_file(file: Path, fresh: Path, aside: Path) -> bool:
    """Move what is left of an SQLite database into `aside`, and `fresh` into its place.

    Returns whether anything was left. A server that still uses it acknowledges nothing more.
    """
    with writers_lock(file):
        remains = [
            one for one in (file, *(beside(file, end) for end in COMPANIONS)) if one.exists()
        ]
        for one in remains:
            aside.mkdir(mode=0o700, parents=True, exist_ok=True)
            one.rename(aside / one.name)
        fresh.rename(file)
    return bool(remains)
