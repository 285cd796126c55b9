"""Places on lists: taking one, completing it, and giving it back. All under the write lock."""

import hashlib
import secrets
import time
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from ...errors import InputError
from ..design.ordering import plan_run
from ..recruitment.allocation import Occupancy, choose_list
from . import schema
from .database import Database
from .designs import Pool, Status, change_state_in, design_in, status_in
from .runs import OPEN, RUNS, UNDER_WAY, Run, RunStatus, hash_key, label, recruited_as, run_in

ANSWERING_S = 120  # someone whose last response is this recent is taken to be still there
MOST_IDLE_RUNS = 20_000  # runs with no response; past this a flood's oldest are dropped
TURNED_DOWN = ("screened-out", "excluded", "implausible")
BAR_ROUNDS = 200_000  # ids can be short, so trying them all against a hash has to be slow
UNKNOWN = "unknown"  # to the recruiter
runs, tally = schema.run.c, schema.tally.c


class NoPlaceError(Exception):
    """The study takes nobody now. The argument is its state, "full" or "barred"."""


def enrol(
    db: Database, key: str, *, recruiter_id: str | None = None, abandon_minutes: float = 15
) -> Run:
    """Give someone who has consented a list. The same recruiter id, or key, gets the same run."""
    if recruiter_id and _is_barred(db, recruiter_id):
        raise NoPlaceError("barred")
    with db.writing() as connection:
        same_key = run_in(connection, runs.key_hash == hash_key(key))
        if known := run_in(connection, recruited_as(recruiter_id)) if recruiter_id else same_key:
            return known
        status = status_in(connection)
        if not status.recruiting:
            raise NoPlaceError(status.state)
        number = choose_list(_occupancy(connection, "human", abandon_minutes), status.repeats)
        if number is None:
            raise NoPlaceError("full")
        if not status.launched:
            change_state_in(connection, "open")
        run = _start(db, connection, status, "human", number, None if same_key else hash_key(key))
        if recruiter_id:
            connection.execute(
                schema.recruit.insert(), {"run_id": run.id, "recruiter_id": recruiter_id}
            )
        _drop_flood(connection, run.number)
        return run


def rehearse(db: Database, pool: Pool, list_number: int) -> Run:
    """Start a preview or a simulated run. It takes no place from a person."""
    with db.writing() as connection:
        status = status_in(connection)
        lists = len(design_in(db, connection, status.design_hash).lists)
        if not 1 <= list_number <= lists:
            raise InputError(f"There is no list {list_number}: this study has {lists}.")
        return _start(db, connection, status, pool, list_number, None)


def clear_simulated(db: Database) -> None:
    with db.writing() as connection:
        connection.execute(schema.run.delete().where(runs.pool == "simulated"))
        connection.execute(schema.tally.update().where(tally.pool == "simulated").values(counted=0))


def is_full(db: Database) -> bool:
    with db.reading() as connection:
        fewest = connection.scalar(
            sa.select(sa.func.min(tally.counted)).where(tally.pool == "human")
        )
        return (fewest or 0) >= status_in(connection).repeats


def complete(connection: sa.Connection, pool: Pool, list_number: int) -> RunStatus:
    """Count a run that has just finished, if its list still has room."""
    room = sa.true()
    if pool == "human":
        room = tally.counted < sa.select(schema.study.c.repeats).scalar_subquery()
    taken = connection.execute(
        schema.tally.update()
        .where(tally.pool == pool, tally.list_number == list_number, room)
        .values(counted=tally.counted + 1)
    )
    return "counted" if taken.rowcount else "extra"


def exclude(db: Database, run: Run, reason: str) -> RunStatus:
    """Stop counting a run and reopen its list. Its rows and its payment record stay.

    Returns its status until now.
    """
    # An excluded run may go on to the end, which one that was screened out must not.
    status = sa.case((runs.status == "screened-out", runs.status), else_="excluded")
    with db.writing() as connection:
        return _vacate(connection, run, {"status": status, "reason": reason})


def overrule(db: Database, run: Run) -> RunStatus | None:
    """Let a finished run that was set aside count, or be an extra if its list is full by now.

    Returns which, or None if it is no such run. Its reason stays.
    """
    aside = runs.status.in_(("implausible", "excluded", "returned")) & runs.finished_at.is_not(None)
    with db.writing() as connection:
        if not run_in(connection, (runs.id == run.id) & aside):
            return None
        status = complete(connection, run.pool, run.list_number)
        connection.execute(schema.run.update().where(runs.id == run.id).values(status=status))
        return status


def withdraw(db: Database, run: Run) -> None:
    """Delete someone's data and reopen their list. What stays is that somebody on it withdrew.

    If they had been turned down, so does a hash of their id, which therefore cannot start afresh.
    """
    personal = ("key_hash", "answers", "reason", "consent_version", "started_at", "finished_at")
    personal += ("spare_key_hash", "devices", "recruiter_status")
    blank = dict.fromkeys(personal) | {"plan": [], "stored": "", "heard_at": 0}
    turned_down = sa.select(schema.recruit.c.recruiter_id).join(schema.run)
    turned_down = turned_down.where(runs.id == run.id, runs.status.in_(TURNED_DOWN))
    with db.writing() as connection:
        if recruiter_id := connection.scalar(turned_down):
            id_hash = _id_hash(recruiter_id, status_in(connection).secret)
            connection.execute(schema.barred.delete().where(schema.barred.c.id_hash == id_hash))
            connection.execute(schema.barred.insert(), {"id_hash": id_hash})
        for table in (schema.response, schema.recruit):
            connection.execute(table.delete().where(table.c.run_id == run.id))
        _vacate(connection, run, blank | {"status": "withdrawn", "colours_due": False})
        db.scrub_after_commit(connection)


def release_list(db: Database, list_number: int, abandon_minutes: float = 15) -> int:
    """Treat a list's unfinished runs as abandoned now. They may still come back and finish.

    Returns how many were holding a place.
    """
    with db.writing() as connection:
        return connection.execute(
            schema.run.update()
            .where(runs.pool == "human", runs.status.in_(UNDER_WAY))
            .where(runs.list_number == list_number)
            .where(runs.heard_at > time.time() - 60 * abandon_minutes)
            .values(heard_at=0)
        ).rowcount


def follow_recruiter(db: Database, statuses: Iterable[tuple[Run, str]]) -> None:
    """Record each run's status at the recruiter, and reopen the places that were given up there."""
    with db.writing() as connection:
        for run, status in statuses:
            own = schema.run.update().where(runs.id == run.id, runs.status != "withdrawn")
            connection.execute(own.values(recruiter_status=status))
            if status == "timed out":  # which someone who finished all the same can be too
                connection.execute(own.where(runs.status.in_(UNDER_WAY)).values(heard_at=0))
            # Only news is acted on, so that reading an export again undoes no overruling.
            elif status == "returned" != run.recruiter_status and run.status not in TURNED_DOWN:
                _vacate(connection, run, {"status": status, "reason": "Returned at the recruiter"})


def add_repeats(db: Database, more: int) -> int:
    """Ask for `more` completers on every list. Returns the new number of repeats."""
    with db.writing() as connection:
        connection.execute(schema.study.update().values(repeats=schema.study.c.repeats + more))
        _count_extras(connection, "human")
        return status_in(connection).repeats


def _occupancy(connection: sa.Connection, pool: Pool, abandon_minutes: float) -> list[Occupancy]:
    now = time.time()
    answering = (runs.status == "running") & (runs.heard_at > now - ANSWERING_S)
    holders = connection.execute(
        sa.select(
            runs.list_number,
            sa.func.count(),
            sa.func.count().filter(answering),
            sa.func.min(runs.heard_at),
        )
        .where(runs.pool == pool, runs.status.in_(UNDER_WAY))
        .where(runs.heard_at > now - 60 * abandon_minutes)
        .group_by(runs.list_number)
    )
    held = {number: rest for number, *rest in holders}
    counts = connection.execute(
        sa.select(tally.list_number, tally.counted).where(tally.pool == pool)
    )
    return [Occupancy(number, counted, *held.get(number, ())) for number, counted in counts]


def _start(
    db: Database,
    connection: sa.Connection,
    status: Status,
    pool: Pool,
    list_number: int,
    key_hash: str | None,
) -> Run:
    design = design_in(db, connection, status.design_hash)
    last = connection.scalar(sa.select(sa.func.max(runs.number)).where(runs.pool == pool))
    number = (last or 0) + 1
    plan = plan_run(design, list_number, label(pool, number))
    now = time.time()
    row = {
        "pool": pool,
        "number": number,
        "token": secrets.token_hex(16),
        "key_hash": key_hash,
        "design_hash": status.design_hash,
        "list_number": list_number,
        "status": "new",
        "plan": plan,
        "stored": OPEN * len(plan),
        "colours_due": design.colour_check and pool != "simulated",
        "consent_version": status.consent_version,
        "started_at": now,
        "heard_at": now,
    }
    # Not RETURNING, which the SQLite of some long-lived server systems (before 3.35) lacks.
    connection.execute(schema.run.insert(), row)
    return Run(*connection.execute(RUNS.where(runs.token == row["token"])).one())


def _drop_flood(connection: sa.Connection, enrolled: int) -> None:
    # Looking only now and then keeps the usual enrolment cheap.
    if enrolled > MOST_IDLE_RUNS and enrolled % 100 == 0:
        idle = sa.select(runs.id).where(runs.pool == "human", runs.status == "new")
        oldest = idle.order_by(runs.heard_at.desc()).offset(MOST_IDLE_RUNS)
        connection.execute(schema.run.delete().where(runs.id.in_(oldest)))


def _vacate(connection: sa.Connection, run: Run, changes: dict[str, Any]) -> RunStatus:
    """Returns the run's status before the changes."""
    before = connection.scalar(sa.select(runs.status).where(runs.id == run.id)) or "withdrawn"
    if before == "withdrawn":
        return before
    connection.execute(schema.run.update().where(runs.id == run.id).values(changes))
    if before == "counted":
        connection.execute(
            schema.tally.update()
            .where(tally.pool == run.pool, tally.list_number == run.list_number)
            .values(counted=tally.counted - 1)
        )
        _count_extras(connection, run.pool)
    return before


def _is_barred(db: Database, recruiter_id: str) -> bool:
    with db.reading() as connection:
        barred = set(connection.scalars(sa.select(schema.barred.c.id_hash)))
        secret = status_in(connection).secret if barred else ""
    return bool(barred) and _id_hash(recruiter_id, secret) in barred


def _id_hash(recruiter_id: str, secret: str) -> str:
    spelling = recruiter_id.casefold().encode()
    return hashlib.pbkdf2_hmac("sha256", spelling, secret.encode(), BAR_ROUNDS).hex()


def _count_extras(connection: sa.Connection, pool: Pool) -> None:
    """Extras have been paid for, so they fill places that open, earliest finisher first."""
    extras = sa.select(runs.id, runs.list_number).where(runs.pool == pool, runs.status == "extra")
    for run_id, list_number in connection.execute(extras.order_by(runs.finished_at)).all():
        if complete(connection, pool, list_number) == "counted":
            connection.execute(
                schema.run.update().where(runs.id == run_id).values(status="counted")
            )
