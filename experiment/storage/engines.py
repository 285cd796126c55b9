"""How SQLite and PostgreSQL are connected to."""

import sqlite3
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import event, exc

from ...errors import InputError

LOCK_WAIT_S = 30


def sqlite_engine(file: Path, journal: str, lock_wait_s: float = LOCK_WAIT_S) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(file)),
        # With no isolation level the driver leaves it to us to say BEGIN.
        connect_args={"timeout": lock_wait_s, "isolation_level": None},
        hide_parameters=True,
        pool_use_lifo=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        # fullfsync matters on macOS, whose plain fsync stops at the drive's cache.
        for setting in (
            f"journal_mode={journal}",
            "synchronous=FULL",
            "fullfsync=ON",
            "foreign_keys=ON",
            "secure_delete=ON",
        ):
            connection.execute(f"PRAGMA {setting}")

    return engine


def postgresql_engine(address: str) -> sa.Engine:
    try:
        url = sa.make_url(address)
    except exc.ArgumentError, ValueError:
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError("The database URL must look like postgresql://user:password@host/name.")
    try:
        return sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={
                "connect_timeout": 5,
                "tcp_user_timeout": LOCK_WAIT_S * 1000,
                "client_encoding": "utf8",  # an SQL_ASCII database would otherwise give bytes
                # Behind a pooler each transaction may get another session, so none holds state.
                "prepare_threshold": None,
            },
            hide_parameters=True,
            # Whatever the server's default, a writer must see what was committed while it waited.
            isolation_level="READ COMMITTED",
            pool_pre_ping=True,
        )
    except ImportError:
        raise InputError("PostgreSQL needs a driver: pip install 'psycopg[binary]'") from None
