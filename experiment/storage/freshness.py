"""Whether the collected data have changed, without reading them."""

import sqlalchemy as sa

from . import schema
from .database import Database
from .designs import Pool
from .runs import DONE, OPEN

runs = schema.run.c


def data_stamp(db: Database, pool: Pool) -> list[tuple[object, ...]]:
    """Changes when a run starts, responds, answers the questions, or gets another standing."""
    standing = (runs.status, runs.recruiter_status, runs.reason)
    query = (
        sa.select(
            *standing,
            sa.func.sum(runs.number),
            *(
                sa.func.sum(sa.func.length(sa.func.replace(runs.stored, one, "")))
                for one in (OPEN, DONE)
            ),
            sa.func.count(runs.answers),
            sa.func.max(runs.started_at),
            sa.func.max(runs.finished_at),
        )
        .where(runs.pool == pool)
        .group_by(*standing)
        .order_by(*standing)
    )
    with db.reading() as connection:
        return [tuple(row) for row in connection.execute(query)]
