"""Who saw what in which cell of a design, and the random terms that such a design can support.

The engine calls a cell a system, which it is in a study of one factor.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...errors import InputError, suggest
from ...frozen.factors import ONLY_SYSTEM, cell_name, fixed_terms, noun_for
from ..stats.groups import NotEstimable

Codes = NDArray[np.intp]

UNITS = ("participant", "item", "scene")
TERMS = (*UNITS, *(f"{unit}:system" for unit in UNITS))  # those of a study of systems alone
INTERCEPTS = ("participant", "item")

# A term is told from a finer one only by the levels that repeat. A stray few, such as the items
# that pad a Latin square, say nothing about its variance and hardly affect the test.
MOST_LEVELS_PER_FINER_LEVEL = 0.9


@dataclass(frozen=True)
class Coding:
    """Each trial's cell, and its level of every possible term, all counted from 0."""

    factors: dict[str, list[str]]  # each one's levels
    cells: Codes  # those that occur: cell x factor
    items: pd.Index
    system: Codes
    codes: dict[str, Codes]

    @classmethod
    def of(cls, trials: pd.DataFrame, factors: Sequence[str] = ONLY_SYSTEM) -> Self:
        coded = {name: _in_order_of_r(trials[name]) for name in factors}
        shape = [len(levels) for _, levels in coded.values()]
        system, places = pd.factorize(
            np.ravel_multi_index([level for level, _ in coded.values()], shape), sort=True
        )
        item, items = pd.factorize(trials["item"], sort=True)
        codes = {"participant": pd.factorize(trials["participant"], sort=True)[0], "item": item}
        scene = pd.factorize(trials["scene"], sort=True)[0] if "scene" in trials else -1
        # An item whose scene is not known has a scene to itself.
        codes["scene"] = crossed(np.where(scene < 0, -1 - codes["item"], scene))
        for *others, last in fixed_terms(factors):
            for unit in UNITS:
                coarser = ":".join([unit, *others])
                codes[f"{coarser}:{last}"] = crossed(codes[coarser], coded[last][0])
        return cls(
            {name: levels for name, (_, levels) in coded.items()},
            np.transpose(np.unravel_index(places, shape)),
            pd.Index(items, dtype=object),
            system,
            codes,
        )

    @cached_property
    def systems(self) -> list[str]:
        """The cells' names."""
        named = [
            [levels[at] for levels, at in zip(self.factors.values(), cell, strict=True)]
            for cell in self.cells
        ]
        return [cell_name(levels) if len(levels) > 1 else levels[0] for levels in named]

    @cached_property
    def meetings(self) -> dict[str, Codes]:
        """Each trial's pair of a participant with an `item`, and with a `scene`."""
        people = self.codes["participant"]
        return {unit: crossed(people, self.codes[unit]) for unit in ("item", "scene")}

    @property
    def counts(self) -> NDArray[np.float64]:
        """Each cell's number of trials."""
        return np.bincount(self.system).astype(float)

    def levels(self, term: str) -> int:
        return int(self.codes[term].max()) + 1

    def finest(self, unit: str) -> str:
        """The term of a unit in each cell."""
        return ":".join([unit, *self.factors])

    def shared_by(self, term: str) -> NDArray[np.float64]:
        """Which cells have each of one unit's effects of a term: cell x effect."""
        chosen = [name in term.split(":")[1:] for name in self.factors]
        _, effect = np.unique(self.cells * chosen, axis=0, return_inverse=True)
        return np.eye(effect.max() + 1)[effect.ravel()]

    def varying_terms(self, unit: str) -> list[str]:
        """A unit's terms, without those that only repeat an earlier one. A factor between
        participants adds nothing to `participant`, nor to `participant:a`."""
        found: list[str] = []
        for term in (term for term in self.codes if unit_of(term) == unit):
            if not any(self._alike(term, earlier, 1) for earlier in found):
                found.append(term)
        return found

    def supported_terms(self) -> tuple[str, ...]:
        """Every term whose variance these trials can tell from the others'."""
        for unit in INTERCEPTS:
            if self.levels(unit) > 1 and not self._outnumbers_cells(unit):
                noun = noun_for(self.factors)
                raise NotEstimable(
                    f"each {noun} has only one {unit}, so {noun}s and {unit}s cannot be told apart."
                )
        supported = {term for unit in UNITS for term in self._supported(unit)}
        if not supported:
            raise NotEstimable("no participant or item has enough trials to be told from noise.")
        return tuple(term for term in self.codes if term in supported)

    def chosen_terms(self, terms: Sequence[str] | None) -> tuple[str, ...]:
        """The terms that a caller named, in the usual order, or else all that are supported."""
        supported = self.supported_terms()
        if terms is None:
            return supported
        problems = [
            f"The design does not repeat '{term}' enough to estimate its variance."
            if term in self.codes
            else f"'{term}' is not a random term.{suggest(term, self.codes)}"
            for term in terms
            if term not in supported
        ]
        if problems or not terms:
            raise InputError(*problems or ["Name at least one random term."])
        return tuple(term for term in self.codes if term in terms)

    def _supported(self, unit: str) -> Iterator[str]:
        # Where an item has a scene to itself, or one for each cell, the item's terms cover it.
        rivals = [term for term in self.codes if unit == "scene" and unit_of(term) == "item"]
        share = MOST_LEVELS_PER_FINER_LEVEL
        for term in self.varying_terms(unit) if self._outnumbers_cells(unit) else ():
            is_replicated = self.levels(term) <= share * len(self.system)
            if is_replicated and not any(self._alike(term, rival, share) for rival in rivals):
                yield term

    def _outnumbers_cells(self, unit: str) -> bool:
        return self.levels(self.finest(unit)) > len(self.cells)

    def _alike(self, first: str, second: str, share: float) -> bool:
        """Whether two terms group the trials in the same way, but for 1 - `share` of the groups."""
        fewer, more = sorted([self.levels(first), self.levels(second)])
        if fewer < share * more:
            return False
        both = crossed(self.codes[first], self.codes[second]).max() + 1
        return bool(fewer == both or fewer > share * both)


def unit_of(term: str) -> str:
    return term.partition(":")[0]


def _in_order_of_r(labels: pd.Series) -> tuple[Codes, list[str]]:
    """An F test's df depends slightly on which level comes first."""
    codes, levels = pd.factorize(labels, sort=True)
    order = sorted(range(len(levels)), key=lambda index: str(levels[index]).casefold())
    return np.argsort(order)[codes], [levels[index] for index in order]


def crossed(first: Codes, second: Codes | None = None) -> Codes:
    """Number the combinations that occur, from 0."""
    combined = first if second is None else first * (second.max(initial=0) + 1) + second
    return pd.factorize(combined, sort=True)[0]


def summing(level: Codes, levels: int) -> csr_array:
    """The matrix that adds up the trials of each level."""
    return csr_array((np.ones(len(level)), (level, np.arange(len(level)))), (levels, len(level)))
