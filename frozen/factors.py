"""The factors of a design, and the rules for naming them and their cells."""

from collections.abc import Iterable
from typing import Literal

from .base import Frozen

ONLY_SYSTEM = ("system",)
MOST_FACTORS, MOST_CELLS = 4, 200

Kind = Literal["within", "items", "people"]
KINDS_IN_WORDS: dict[Kind, str] = {
    "within": "within items and people",
    "items": "between items",
    "people": "between people",
}


class Factor(Frozen):
    name: str
    levels: list[str]
    kind: Kind = "within"


def cell_name(levels: Iterable[object]) -> str:
    return " · ".join(map(str, levels))


def noun_for(factors: Iterable[str]) -> str:
    """What a report calls a cell."""
    return "system" if tuple(factors) == ONLY_SYSTEM else "condition"
