"""The factors of a design, and the rules for naming them and their cells."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product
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

    @property
    def summary(self) -> str:
        kind = f"; {KINDS_IN_WORDS[self.kind]}" * (len(self.levels) > 1)
        return f"{self.name} ({', '.join(self.levels)}{kind})"


def cell_name(levels: Iterable[object]) -> str:
    return " · ".join(map(str, levels))


def compared(factors: Sequence[Factor]) -> tuple[str, ...]:
    """The names of those that an analysis crosses."""
    return tuple(one.name for one in [one for one in factors if one.levels[1:]] or factors[:1])


def fixed_terms(factors: Sequence[str]) -> list[tuple[str, ...]]:
    """Every main effect, and then every interaction."""
    return [term for size in range(len(factors)) for term in combinations(factors, size + 1)]


def noun_for(factors: Iterable[str]) -> str:
    """What a report calls a cell."""
    return "system" if tuple(factors) == ONLY_SYSTEM else "condition"


def crossing(factors: Sequence[Factor]) -> list[dict[str, str]]:
    """Every combination of levels, by factor. With no factor there is one, which is empty."""
    names = [factor.name for factor in factors]
    return [dict(zip(names, one, strict=True)) for one in product(*(f.levels for f in factors))]


def cells_between_people(factors: Sequence[Factor]) -> list[dict[str, str]]:
    return crossing([factor for factor in factors if factor.kind == "people"])


def rotated_cells(factors: Sequence[Factor]) -> list[dict[str, str]]:
    """The cells that each item is in: those within people, for each group of people in turn."""
    within = crossing([factor for factor in factors if factor.kind == "within"])
    return [group | cell for group in cells_between_people(factors) for cell in within]


def unevenness(
    cells: int, items: int, trials: int, lists: int, groups: int, noun: str
) -> list[str]:
    """Sentences on what is unequal in lists that are as even as these numbers allow. Each person
    is in one of `groups`, and can meet `cells` systems or conditions."""
    found, sizes = [], (lists // groups, -(-lists // groups))
    totals, among = [trials * size for size in sizes], " in each group" * (groups > 1)
    if lists % groups:
        found.append(f"The {groups} groups of people have {_either(sizes, 1)} lists each.")
    if trials < cells:
        found.append(f"Each person sees {trials} of the {cells} {noun}s.")
    elif trials % cells:
        found.append(f"Each person sees each {noun} {_either([trials], cells)} times.")
    if totals[0] < items * cells:
        shown = _either(totals, items)
        found.append(f"Each item is shown with {shown} of the {cells} {noun}s{among}.")
    elif any(total % (items * cells) for total in totals):
        people = _either(totals, items * cells)
        found.append(f"Each {noun}'s phrase for an item is seen by {people} people a repeat.")
    return found


def _either(totals: Sequence[int], parts: int) -> str:
    least, most = min(totals) // parts, -(-max(totals) // parts)
    return f"{least}" + f" {'or' if most == least + 1 else 'to'} {most}" * (most > least)
