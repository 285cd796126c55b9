"""The stored design and the state of collection."""

import json
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from pydantic import ValidationError

from ...errors import InputError
from ...frozen.base import short_hash
from ...frozen.design import Design
from . import schema
from .database import Database
from .faults import DAMAGED, DamagedError

# Before launch a study is `ready` (the first consent launches it) or a `draft` (closed to people).
State = Literal["draft", "ready", "open", "paused", "closed"]
Pool = Literal["human", "simulated", "preview"]

# Each open database keeps its design, with the hash that tells whether that is still the one.
_parsed = WeakKeyDictionary[Database, tuple[str, Design]]()


class Status(NamedTuple):
    state: State
    repeats: int
    design_hash: str | None
    consent_version: str | None
    launched_at: float | None
    secret: str
    password_hash: str | None

    @property
    def launched(self) -> bool:
        return self.launched_at is not None

    @property
    def recruiting(self) -> bool:
        return self.state in ("ready", "open") and self.design_hash is not None

    @property
    def identity(self) -> str:
        """The same in every backup of this study, however old, and in no other study."""
        return short_hash(f"identity {self.secret}")


_STATUS = sa.select(*(schema.study.c[name] for name in Status._fields))


def status_in(connection: sa.Connection) -> Status:
    return Status(*connection.execute(_STATUS).one())


def read_status(db: Database) -> Status:
    with db.reading() as connection:
        return status_in(connection)


def find_status(db: Database) -> Status | None:
    """None for a database that has no study yet."""
    with db.reading() as connection:
        row = connection.execute(_STATUS).first()
    return Status(*row) if row else None


def begin_study(db: Database) -> None:
    """Give a new database its study, with a secret of its own."""
    if find_status(db):
        return
    with db.writing() as connection:
        if not connection.execute(_STATUS).first():  # another process may have been quicker
            first = {"id": 1, "state": "ready", "repeats": 1, "secret": secrets.token_hex(32)}
            connection.execute(schema.study.insert(), first)


def design_in(db: Database, connection: sa.Connection, design_hash: str | None) -> Design:
    if design_hash is None:
        raise InputError("This study has no design yet. Run `refexp check` to build it.")
    known_hash, design = _parsed.get(db, (None, None))
    if design is None or known_hash != design_hash:
        query = sa.select(schema.design.c.body).where(schema.design.c.hash == design_hash)
        try:
            design = Design.model_validate_json(connection.scalar(query) or "")
        except ValidationError as error:
            raise DamagedError(f"The design in the database cannot be read{DAMAGED}") from error
        _parsed[db] = (design_hash, design)
    return design


def read_design(db: Database) -> Design:
    with db.reading() as connection:
        return design_in(db, connection, status_in(connection).design_hash)


def read_sources(db: Database) -> dict[str, Any]:
    with db.reading() as connection:
        return connection.scalar(sa.select(schema.design.c.sources)) or {}


def read_picture(db: Database, name: str) -> bytes | None:
    query = sa.select(schema.picture.c.data).where(schema.picture.c.name == name)
    with db.reading() as connection:
        return connection.scalar(query)


class StoredPictures(Mapping[str, bytes]):
    """These of a study's pictures, each read only when it is asked for."""

    def __init__(self, db: Database, names: Iterable[str]) -> None:
        self._db, self._names = db, dict.fromkeys(names)

    def __getitem__(self, name: str) -> bytes:
        if name in self._names and (data := read_picture(self._db, name)):
            return data
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def read_consents(db: Database) -> dict[str, str]:
    """Every consent text that has been published, by version."""
    with db.reading() as connection:
        return {row.version: row.text for row in connection.execute(sa.select(schema.consent))}


def replace_design(
    db: Database,
    design: Design,
    pictures: Mapping[str, bytes],
    sources: Mapping[str, Any],
    repeats: int,
) -> None:
    """Store a design, dropping any earlier one with its rehearsals. A launched one stays."""
    body = design.model_dump_json()
    design_hash = short_hash(body)
    with db.writing() as connection:
        status = status_in(connection)
        if status.launched:
            return
        if status.design_hash != design_hash:
            for table in (schema.run, schema.tally, schema.picture, schema.consent):
                connection.execute(table.delete())
            connection.execute(
                schema.picture.insert(),
                [{"name": name, "data": data} for name, data in pictures.items()],
            )
            connection.execute(
                schema.tally.insert(),
                [
                    {"pool": pool, "list_number": number, "counted": 0}
                    for pool in ("human", "simulated")
                    for number in range(1, len(design.lists) + 1)
                ],
            )
            _publish_consent(connection, design.texts["consent"])
        connection.execute(schema.design.delete())
        connection.execute(
            schema.design.insert(), {"hash": design_hash, "sources": sources, "body": body}
        )
        connection.execute(schema.study.update().values(design_hash=design_hash, repeats=repeats))


def change_state(db: Database, state: State) -> None:
    with db.writing() as connection:
        change_state_in(connection, state)


def change_state_in(connection: sa.Connection, state: State) -> None:
    """Opening a study for the first time launches it, which cannot be undone."""
    status = status_in(connection)
    if status.launched and state in ("draft", "ready"):
        raise InputError("This study has been launched, so its design is frozen.")
    if not status.launched and state in ("paused", "closed"):
        raise InputError("This study has not been launched.")
    launched_at = status.launched_at or (time.time() if state == "open" else None)
    connection.execute(schema.study.update().values(state=state, launched_at=launched_at))


def publish_consent(db: Database, text: str) -> str:
    with db.writing() as connection:
        return _publish_consent(connection, text)


def _publish_consent(connection: sa.Connection, text: str) -> str:
    version = short_hash(text)[:8]
    connection.execute(schema.consent.delete().where(schema.consent.c.version == version))
    connection.execute(schema.consent.insert(), {"version": version, "text": text})
    connection.execute(schema.study.update().values(consent_version=version))
    return version


def set_password_hash(db: Database, password_hash: str, *, only_first: bool = False) -> bool:
    """Returns whether it was set. With `only_first`, a password that is there already stays."""
    update = schema.study.update().values(password_hash=password_hash)
    if only_first:
        update = update.where(schema.study.c.password_hash.is_(None))
    with db.writing() as connection:
        return connection.execute(update).rowcount > 0


def read_recruitment(db: Database) -> dict[str, Any] | None:
    """The recruitment settings that were last in force."""
    with db.reading() as connection:
        return connection.scalar(sa.select(schema.study.c.recruitment))


def store_recruitment(db: Database, recruitment: Mapping[str, Any]) -> None:
    with db.writing() as connection:
        connection.execute(schema.study.update().values(recruitment=recruitment))


def read_homes(db: Database) -> list[str]:
    """The folders that may write to this database."""
    with db.reading() as connection:
        return _homes_in(connection)


def add_home(db: Database, folder: str, *, only_first: bool = False) -> None:
    with db.writing() as connection:
        homes = _homes_in(connection)
        if folder not in homes and not (homes and only_first):
            connection.execute(schema.study.update().values(home=json.dumps([*homes, folder])))


def _homes_in(connection: sa.Connection) -> list[str]:
    return json.loads(connection.scalar(sa.select(schema.study.c.home)) or "[]")
