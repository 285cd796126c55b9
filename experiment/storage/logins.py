"""The console's open sessions. A cookie admits someone only while its row is here."""

import time

import sqlalchemy as sa

from . import schema
from .database import Database

logins = schema.login.c


def open_login(db: Database, token_hash: str, lifetime_s: float) -> None:
    now = time.time()
    with db.writing() as connection:
        connection.execute(schema.login.delete().where(logins.expires_at <= now))
        connection.execute(
            schema.login.insert(), {"token_hash": token_hash, "expires_at": now + lifetime_s}
        )


def is_open(db: Database, token_hash: str) -> bool:
    query = sa.select(logins.expires_at).where(logins.token_hash == token_hash)
    with db.reading() as connection:
        return (connection.scalar(query) or 0) > time.time()


def end_login(db: Database, token_hash: str) -> None:
    with db.writing() as connection:
        connection.execute(schema.login.delete().where(logins.token_hash == token_hash))
