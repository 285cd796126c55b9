"""One person's way through a study, as stored."""

import hashlib
import re
import time
from typing import Literal, NamedTuple

import sqlalchemy as sa

from . import schema
from .database import Database
from .designs import Pool

# `new` has consented and sent nothing yet. An `extra` finished when its list was already full. An
# `implausible` one failed the frozen rules, and a `returned` one was given up at the recruiter.
RunStatus = Literal[
    "new",
    "running",
    "counted",
    "extra",
    "implausible",
    "excluded",
    "returned",
    "screened-out",
    "withdrawn",
]
UNDER_WAY = ("new", "running")
LABELS: dict[Pool, str] = {"human": "P", "simulated": "SIM", "preview": "PREVIEW"}

# How much is stored of each trial of a plan.
OPEN, UNRATED, DONE = "0", "a", "1"


class Run(NamedTuple):
    id: int
    pool: Pool
    number: int
    token: str  # in the run's address: lets a browser add responses, but read or change none
    key_hash: str | None  # of the withdrawal code, which only the person who consented has
    design_hash: str
    list_number: int
    status: RunStatus
    plan: list[int]
    stored: str
    colours_due: bool
    answers: dict[str, str] | None
    reason: str | None
    consent_version: str | None
    started_at: float | None
    heard_at: float
    finished_at: float | None
    spare_key_hash: str | None  # of the code for someone who continued in another browser
    recruiter_status: str | None  # from the recruiter's export

    @property
    def participant(self) -> str:
        return label(self.pool, self.number)

    @property
    def standing(self) -> str:
        """The status as exported tables give it."""
        return "incomplete" if self.status in UNDER_WAY else self.status

    @property
    def overruled(self) -> bool:
        """Whether it stands by the experimenter's decision, despite a `reason` against it."""
        return self.status in ("counted", "extra") and self.reason is not None

    @property
    def has_ended(self) -> bool:
        return self.finished or self.status in ("screened-out", "withdrawn")

    @property
    def finished(self) -> bool:
        return self.finished_at is not None


RUNS = sa.select(*(schema.run.c[name] for name in Run._fields))


def label(pool: Pool, number: int) -> str:
    return f"{LABELS[pool]}{number:04d}"


def hash_key(key: str) -> str:
    """Keys are random and long, so a fast hash is enough. Typing habits do not matter."""
    return hashlib.sha256(re.sub(r"[^A-Z0-9]", "", key.upper()).encode()).hexdigest()


def run_in(connection: sa.Connection, where: sa.ColumnElement[bool]) -> Run | None:
    row = connection.execute(RUNS.where(where)).first()
    return Run(*row) if row else None


def recruited_as(*spellings: str) -> sa.ColumnElement[bool]:
    recruit = schema.recruit.c
    return schema.run.c.id.in_(sa.select(recruit.run_id).where(recruit.recruiter_id.in_(spellings)))


def _find(db: Database, where: sa.ColumnElement[bool]) -> Run | None:
    with db.reading() as connection:
        return run_in(connection, where)


def by_token(db: Database, token: str) -> Run | None:
    return _find(db, schema.run.c.token == token)


def by_key(db: Database, key: str) -> Run | None:
    columns, hashed = schema.run.c, hash_key(key)
    return _find(db, (columns.key_hash == hashed) | (columns.spare_key_hash == hashed))


def by_typed_id(db: Database, typed: str) -> Run | None:
    """The run of a recruiter id or lab code, in any of the usual letter cases."""
    typed = typed.strip()
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", typed):
        return None
    return _find(db, recruited_as(typed, typed.lower(), typed.upper()))


def by_number(db: Database, number: int, pool: Pool = "human") -> Run | None:
    return _find(db, (schema.run.c.pool == pool) & (schema.run.c.number == number))


def recruiter_id_of(db: Database, run: Run) -> str | None:
    query = sa.select(schema.recruit.c.recruiter_id).where(schema.recruit.c.run_id == run.id)
    with db.reading() as connection:
        return connection.scalar(query)


def record_spare_key(db: Database, run: Run, key: str) -> None:
    alive = (schema.run.c.id == run.id) & (schema.run.c.status != "withdrawn")
    with db.writing() as connection:
        connection.execute(schema.run.update().where(alive).values(spare_key_hash=hash_key(key)))


def record_colour_check(db: Database, run: Run, passed: bool) -> None:
    """The first attempt stands. Failing it frees the list."""
    due = (schema.run.c.id == run.id) & schema.run.c.colours_due
    changes = {"heard_at": time.time()} if passed else {"status": "screened-out"}
    with db.writing() as connection:
        connection.execute(schema.run.update().where(due).values(colours_due=False, **changes))


def record_answers(db: Database, run: Run, answers: dict[str, str]) -> None:
    """Store the questionnaire of a finished run. The first answers stand."""
    columns = schema.run.c
    due = (columns.id == run.id) & columns.answers.is_(None) & columns.finished_at.is_not(None)
    with db.writing() as connection:
        connection.execute(schema.run.update().where(due).values(answers=answers))
