"""Reading what has been collected, from one snapshot and in constant memory."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from . import schema
from .database import Database
from .designs import Pool
from .runs import DONE, RUNS, Run

RUNS_AT_ONCE = 100
runs, responses = schema.run.c, schema.response.c
RESPONSE_COLUMNS = responses.keys()


def has_runs(db: Database, pool: Pool) -> bool:
    """Whether anyone in the pool has sent a response. Only a whole simulation counts."""
    query = sa.select(runs.id).where(runs.pool == pool, runs.stored.contains(DONE)).limit(1)
    if pool == "simulated":
        unfinished = sa.select(runs.id).where(runs.pool == pool, runs.finished_at.is_(None))
        query = query.where(~unfinished.correlate(None).exists())
    with db.reading() as connection:
        return connection.scalar(query) is not None


def runs_with_responses(db: Database, pool: Pool) -> Iterator[tuple[Run, list[dict[str, Any]]]]:
    """Every run of a pool in order, with its responses in the order of its plan."""
    with db.reading() as connection:
        last = 0
        while page := connection.execute(
            RUNS.where(runs.pool == pool, runs.number > last)
            .order_by(runs.number)
            .limit(RUNS_AT_ONCE)
        ).all():
            by_run: dict[int, list[dict[str, Any]]] = {run.id: [] for run in page}
            for response in connection.execute(
                sa.select(schema.response)
                .where(responses.run_id.in_(by_run))
                .order_by(responses.run_id, responses.trial)
            ).all():
                by_run[response[0]].append(dict(zip(RESPONSE_COLUMNS, response, strict=True)))
            yield from ((Run(*run), by_run[run.id]) for run in page)
            last = page[-1].number


def standings_without_exclusions(db: Database, pool: Pool) -> dict[int, str]:
    """What each excluded run would be, by its id, if a list counted its first finishers."""
    other = schema.run.alias().c
    earlier = sa.select(sa.func.count()).where(
        other.pool == pool,
        other.list_number == runs.list_number,
        other.finished_at < runs.finished_at,
        other.status.not_in(("implausible", "returned")),
    )
    full = earlier.scalar_subquery() >= sa.select(schema.study.c.repeats).scalar_subquery()
    standing = sa.case((runs.finished_at.is_(None), "incomplete"), (full, "extra"), else_="counted")
    query = sa.select(runs.id, standing).where(runs.pool == pool, runs.status == "excluded")
    with db.reading() as connection:
        return {row[0]: row[1] for row in connection.execute(query)}


def withdrawn_runs(db: Database) -> list[Run]:
    with db.reading() as connection:
        query = RUNS.where(runs.pool == "human", runs.status == "withdrawn")
        return [Run(*row) for row in connection.execute(query)]


def people(db: Database) -> list[tuple[Run, str | None]]:
    """Every person's run, with their recruiter id."""
    query = (
        RUNS.add_columns(schema.recruit.c.recruiter_id)
        .outerjoin(schema.recruit)
        .where(runs.pool == "human")
        .order_by(runs.number)
    )
    with db.reading() as connection:
        return [(Run._make(row[:-1]), row[-1]) for row in connection.execute(query)]
