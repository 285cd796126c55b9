"""What the monitor shows. It only reads, and reads responses only for the runs on one page."""

import time
from collections import Counter, defaultdict
from statistics import median
from typing import Any, NamedTuple

import sqlalchemy as sa

from . import schema
from .database import Database
from .designs import Pool
from .enrolment import UNKNOWN
from .runs import RUNS, UNDER_WAY, Run

type Row = sa.Row[*tuple[Any, ...]]

RUNS_PER_PAGE = 25
runs, responses = schema.run.c, schema.response.c


class ListState(NamedTuple):
    number: int
    places: int
    runs: Counter[str]  # by state

    @property
    def state(self) -> str:
        if self.runs["counted"] >= self.places:
            return "done"
        return next((state for state in ("running", "abandoned") if self.runs[state]), "open")


class RunSummary(NamedTuple):
    """Accuracy and time are of the main trials that were answered."""

    run: Run
    state: str  # its status, with a run that is under way either "running" or "abandoned"
    accuracy: float | None
    median_ms: float | None
    flags: Counter[str]  # with time-outs and missed catch trials
    responses: list[Row]


class Board:
    """One pool's lists and runs."""

    def __init__(self, db: Database, pool: Pool, abandon_minutes: float) -> None:
        self._db, self._pool = db, pool
        heard = runs.heard_at > time.time() - 60 * abandon_minutes
        self._state = sa.case(
            (runs.status.not_in(UNDER_WAY), runs.status), (heard, "running"), else_="abandoned"
        ).label("state")

    def lists(self) -> list[ListState]:
        states = sa.select(runs.list_number, self._state).where(runs.pool == self._pool).subquery()
        numbers = sa.select(schema.tally.c.list_number).where(schema.tally.c.pool == self._pool)
        counts = defaultdict[int, Counter[str]](Counter)
        with self._db.reading() as connection:
            for number, state, count in connection.execute(
                sa.select(states, sa.func.count()).group_by(*states.c)
            ):
                counts[number][state] = count
            places = connection.execute(sa.select(schema.study.c.repeats)).scalar_one()
            return [ListState(n, places, counts[n]) for n in sorted(connection.scalars(numbers))]

    def page(
        self, page: int = 1, list_number: int | None = None, state: str | None = None
    ) -> list[RunSummary]:
        """A page of runs, the newest first."""
        query = RUNS.order_by(runs.number.desc())
        if list_number:
            query = query.where(runs.list_number == list_number)
        if state:
            query = query.where(self._state == state)
        return self._summaries(query.limit(RUNS_PER_PAGE).offset((page - 1) * RUNS_PER_PAGE))

    def run(self, number: int) -> RunSummary | None:
        return next(iter(self._summaries(RUNS.where(runs.number == number))), None)

    def _summaries(self, query: sa.Select[*tuple[Any, ...]]) -> list[RunSummary]:
        shown = ("run_id", "trial", "role", "outcome", "rt_ms", "flags", "text")
        with self._db.reading() as connection:
            query = query.add_columns(self._state).where(runs.pool == self._pool)
            found = connection.execute(query).all()
            by_run: dict[int, list[Row]] = {row.id: [] for row in found}
            for response in connection.execute(
                sa.select(*(responses[name] for name in shown))
                .where(responses.run_id.in_(by_run))
                .order_by(responses.run_id, responses.trial)
            ):
                by_run[response.run_id].append(response)
        return [_summarise(Run._make(row[:-1]), row.state, by_run[row.id]) for row in found]


def _summarise(run: Run, state: str, sent: list[Row]) -> RunSummary:
    main = [one for one in sent if one.role == "main"]
    right = [one.outcome == "correct" for one in main if one.outcome != "timeout"]
    times = [one.rt_ms for one in main if one.rt_ms is not None]
    flags = Counter(flag for one in main for flag in one.flags.split())
    flags["timed out"] = len(main) - len(right)
    flags["missed catch"] = sum(one.role == "catch" and one.outcome != "correct" for one in sent)
    flags["unknown to Prolific"] = int(run.recruiter_status == UNKNOWN)
    accuracy = sum(right) / len(right) if right and main[0].text is None else None
    return RunSummary(run, state, accuracy, median(times) if times else None, +flags, sent)
