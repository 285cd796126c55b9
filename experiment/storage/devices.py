"""Which trials of a run each browser may have shown, so that none is timed at its second showing.

A browser works on while it is offline, so the server cannot know how far it got. It says so when it
leaves the page, and reports back before it shows more. Until it has left, it may have shown all.
"""

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from . import schema
from .database import Database
from .runs import Run

MOST_DEVICES = 50
runs = schema.run.c


class Presence(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    device: str = Field(pattern="^[a-z0-9]{1,32}$")  # random, and for this run only
    turn: int = Field(ge=0, lt=2**53)  # orders a browser's messages, which can overtake each other
    left_after: int | None = Field(ge=-1, le=10_000)  # the last trial shown; None while present
    begun: bool = False


def record_presence(db: Database, run: Run, presence: Presence) -> tuple[int | None, bool]:
    """Returns the last trial that any other browser may have shown (None if there was no other),
    and whether this browser is new to the run."""
    with db.writing() as connection:
        own = (runs.id == run.id) & (runs.status != "withdrawn")
        devices = connection.scalar(sa.select(runs.devices).where(own)) or {}
        turn, _ = devices.get(presence.device, (-1, None))
        if presence.turn > turn and (turn >= 0 or len(devices) < MOST_DEVICES):
            devices[presence.device] = [presence.turn, presence.left_after]
            connection.execute(schema.run.update().where(own).values(devices=devices))
    others = [left for name, (_, left) in devices.items() if name != presence.device]
    return max((len(run.plan) if left is None else left for left in others), default=None), turn < 0
