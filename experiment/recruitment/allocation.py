"""Which list the next participant gets."""

from collections.abc import Iterable
from typing import NamedTuple


class Occupancy(NamedTuple):
    """Who is on one list."""

    number: int
    counted: int  # completers
    holding: int = 0  # runs under way that are not yet abandoned
    answering: int = 0  # those of them that have just sent a response
    quiet_since: float = 0  # when the most silent of them was last heard from


def choose_list(lists: Iterable[Occupancy], repeats: int) -> int | None:
    """The least-filled list, or None when every list has its completers."""

    def fill(entry: Occupancy) -> tuple[float, ...]:
        held = entry.counted + entry.holding
        if held < repeats:
            return (0, held, entry.number)
        # Every place may be held by someone who left, or by a flood of consents. Nobody is turned
        # away for that: they go where the holders are least likely to finish.
        return (1, entry.counted + entry.answering, held, entry.quiet_since, entry.number)

    best = min((entry for entry in lists if entry.counted < repeats), key=fill, default=None)
    return best.number if best else None
