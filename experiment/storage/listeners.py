"""Models' answers. They have a table of their own, so no query about people can meet one."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from .database import Database
from .schema import model_answer as table


def replace_answers(db: Database, listener: str, rows: Mapping[str, Mapping[str, Any]]) -> None:
    """`rows` are by the key of their trial."""
    columns = table.c.keys()
    whole = [
        {name: row.get(name) for name in columns} | {"listener": listener, "trial": key}
        for key, row in rows.items()
    ]
    with db.writing() as connection:
        connection.execute(table.delete().where(table.c.listener == listener))
        if whole:
            connection.execute(table.insert(), whole)


def has_answers(db: Database) -> bool:
    with db.reading() as connection:
        return connection.scalar(sa.select(table.c.trial).limit(1)) is not None


def read_answers(db: Database) -> dict[str, dict[str, Mapping[Any, Any]]]:
    """By listener, and by the key of the trial."""
    found: dict[str, dict[str, Mapping[Any, Any]]] = {}
    with db.reading() as connection:
        for row in connection.execute(sa.select(table)).mappings():
            found.setdefault(row["listener"], {})[row["trial"]] = row
    return dict(sorted(found.items()))
