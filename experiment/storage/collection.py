"""Storing responses: each exactly once, and on disk before it is acknowledged."""

import json
import threading
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from ...frozen.design import Design
from ..displays.base import RefusedError
from ..recruitment.plausibility import doubts
from ..tasks.kinds import TASKS
from ..tasks.responses import CONTEXT_FIELDS, Response, require_possible
from . import schema
from .database import Database
from .designs import design_in
from .enrolment import complete
from .runs import DONE, OPEN, UNDER_WAY, UNRATED

runs = schema.run.c
_PROGRESS = sa.select(
    runs.token,
    runs.id,
    runs.pool,
    runs.list_number,
    runs.design_hash,
    runs.colours_due,
    sa.cast(runs.plan, sa.Text).label("plan"),
    runs.status,
    runs.stored,
    runs.started_at,
    runs.reason,
).where(runs.token.in_(sa.bindparam("tokens", expanding=True)))
_ADVANCE = schema.run.update().where(runs.id == sa.bindparam("run"))
_INSERT = schema.response.insert()
_RATE = schema.response.update().where(
    schema.response.c.run_id == sa.bindparam("run"), schema.response.c.trial == sa.bindparam("step")
)
_EARLIER = sa.select(
    *schema.response.c["trial", "role", "outcome", "rt_ms", "reading_ms", "flags", "pointer"],
    schema.response.c.text,
).where(schema.response.c.run_id == sa.bindparam("run"))
_NO_ANSWER = dict.fromkeys(("choice", "point_x", "point_y", "distance_px", "text"))


class UnknownRunError(RefusedError):
    """No run has this token."""


class WithdrawnError(RefusedError):
    """This run's data has been deleted, and nothing more is kept."""


class Stored(NamedTuple):
    """An acknowledgement. `feedback` is given once, for a practice trial."""

    feedback: str | None = None


def store_responses(
    db: Database, sent: Sequence[tuple[str, Response]]
) -> list[Stored | RefusedError]:
    """Store (run token, response) pairs in one transaction. A repeat changes nothing."""
    results: list[Stored | RefusedError] = []
    with db.writing() as connection:
        batch = _Batch(db, connection, {token for token, _ in sent})
        for token, response in sent:
            try:
                results.append(batch.add(token, response))
            except RefusedError as refusal:
                results.append(refusal)
        batch.write()
    return results


class _Batch:
    def __init__(self, db: Database, connection: sa.Connection, tokens: set[str]) -> None:
        self.db, self.connection = db, connection
        found = connection.execute(_PROGRESS, {"tokens": list(tokens)}).all()
        self.runs = {run.token: run for run in found}
        self.plans = {run.token: json.loads(run.plan) for run in found}
        self.progress: dict[str, dict[str, Any]] = {}
        self.rows: list[dict[str, Any]] = []
        self.ratings: list[dict[str, Any]] = []

    def add(self, token: str, response: Response) -> Stored:
        run, trial = self.runs.get(token), response.trial
        if run is None:
            raise UnknownRunError("There is no such run.")
        if run.status == "withdrawn":
            raise WithdrawnError("This run was withdrawn.")
        if run.status == "screened-out" or run.colours_due:
            raise RefusedError("This run has not passed the colour check.")
        if trial >= len(run.stored):
            raise RefusedError("There is no such trial.")
        design = design_in(self.db, self.connection, run.design_hash)
        shown = design.trials[self.plans[token][trial]]
        require_possible(response, design)
        judged = TASKS[shown.task].judge(response, design, shown)
        stored = self.progress[token]["stored"] if token in self.progress else run.stored
        if response.ratings and stored[trial] == OPEN:
            raise RefusedError("This trial has no answer to rate.")
        if stored[trial] != (UNRATED if response.ratings else OPEN):
            return Stored()
        if response.ratings:
            self.ratings.append({"run": run.id, "step": trial, "ratings": response.ratings})
        else:
            sent = {name: getattr(response, name) for name in CONTEXT_FIELDS}
            flags = " ".join(sorted(set(response.flags)))
            self.rows.append(
                _NO_ANSWER | sent | judged | {"run_id": run.id, "role": shown.role, "flags": flags}
            )
        reached = UNRATED if design.ratings and not response.ratings else DONE
        stored = f"{stored[:trial]}{reached}{stored[trial + 1 :]}"
        status, reason, now, finished = run.status, run.reason, time.time(), not stored.strip(DONE)
        if status in UNDER_WAY:
            status, reason = self._verdict(run, design, now) if finished else ("running", None)
        self.progress[token] = {
            "run": run.id,
            "stored": stored,
            "status": status,
            "reason": reason,
            "heard_at": now,
            "finished_at": now if finished else None,
        }
        if shown.role == "practice" and design.procedure.practice_feedback and not response.ratings:
            return Stored(judged["outcome"] if response.unable is None else "missed")
        return Stored()

    def _verdict(self, run: Any, design: Design, now: float) -> tuple[str, str | None]:
        """The status of a run that has just finished, and the reason if it does not count."""
        if design.plausible_only and run.pool == "human":
            responses = [
                *self.connection.execute(_EARLIER, {"run": run.id}).mappings(),
                *(row for row in self.rows if row["run_id"] == run.id),
            ]
            found = doubts(design, self.plans[run.token], responses, now - run.started_at)
            if reason := "; ".join(found):
                return "implausible", reason[0].upper() + reason[1:]
        return complete(self.connection, run.pool, run.list_number), None

    def write(self) -> None:
        advanced = list(self.progress.values())
        for statement, rows in ((_INSERT, self.rows), (_RATE, self.ratings), (_ADVANCE, advanced)):
            if rows:
                self.connection.execute(statement, rows)


class _Waiting:
    """A thread's response. The thread sleeps on `asleep` until it has a result or must commit."""

    def __init__(self, token: str, response: Response) -> None:
        self.sent = (token, response)
        self.result: Stored | Exception | None = None
        self.asleep = threading.Lock()
        self.asleep.acquire()


class Collector:
    """Stores responses from many threads, committing those that wait together with one flush."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._queue: list[_Waiting] = []  # the first is the one that commits
        self._queue_lock = threading.Lock()

    def store(self, token: str, response: Response) -> Stored:
        """Return once the response is on disk. Raises `RefusedError` or `StorageError`."""
        mine = _Waiting(token, response)
        with self._queue_lock:
            self._queue.append(mine)
            is_first = len(self._queue) == 1
        if not is_first:
            mine.asleep.acquire()
        if mine.result is None:
            self._commit(self._queue.copy())
        if isinstance(mine.result, Stored):
            return mine.result
        raise mine.result or RuntimeError("The response was neither stored nor refused.")

    def _commit(self, group: list[_Waiting]) -> None:
        results: Sequence[Stored | Exception]
        try:
            results = store_responses(self._db, [one.sent for one in group])
        except Exception as error:  # every waiting thread must hear of it, not only this one
            results = [error] * len(group)
        with self._queue_lock:
            del self._queue[: len(group)]
            successor = self._queue[:1]
        for one, result in zip(group, results, strict=True):
            one.result = result
        for one in group[1:] + successor:
            one.asleep.release()
