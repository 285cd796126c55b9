"""Who saw what from which system, and the random terms that such a design can support."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...errors import InputError, suggest
from ..stats.groups import NotEstimable

Codes = NDArray[np.intp]

FACTORS = ("participant", "item", "scene")
TERMS = (*FACTORS, *(f"{factor}:system" for factor in FACTORS))
INTERCEPTS = ("participant", "item")

# A term is told from a finer one only by the levels that repeat. A stray few, such as the items
# that pad a Latin square, say nothing about its variance and hardly affect the test.
MOST_LEVELS_PER_FINER_LEVEL = 0.9


@dataclass(frozen=True)
class Coding:
    """Each trial's system, and its level of every possible term, all counted from 0."""

    systems: list[str]
    items: pd.Index
    system: Codes
    codes: dict[str, Codes]

    @classmethod
    def of(cls, trials: pd.DataFrame) -> Self:
        # In R's order, because the F test's df depends slightly on which system comes first.
        system, labels = pd.factorize(trials["system"], sort=True)
        order = sorted(range(len(labels)), key=lambda index: str(labels[index]).casefold())
        system = np.argsort(order)[system]
        item, items = pd.factorize(trials["item"], sort=True)
        codes = {"participant": pd.factorize(trials["participant"], sort=True)[0], "item": item}
        scene = pd.factorize(trials["scene"], sort=True)[0] if "scene" in trials else -1
        # An item whose scene is not known has a scene to itself.
        codes["scene"] = crossed(np.where(scene < 0, -1 - codes["item"], scene))
        codes |= {f"{name}:system": crossed(codes[name], system) for name in FACTORS}
        return cls([labels[index] for index in order], pd.Index(items, dtype=object), system, codes)

    @property
    def counts(self) -> NDArray[np.float64]:
        """Each system's number of trials."""
        return np.bincount(self.system).astype(float)

    def levels(self, term: str) -> int:
        return int(self.codes[term].max()) + 1

    def supported_terms(self) -> tuple[str, ...]:
        """Every term whose variance these trials can tell from the others'."""
        for factor in INTERCEPTS:
            if self.levels(factor) > 1 and self.levels(f"{factor}:system") == len(self.systems):
                raise NotEstimable(
                    f"each system has only one {factor}, so systems and {factor}s "
                    "cannot be told apart."
                )
        terms = tuple(term for term in TERMS if self._supports(term))
        if not terms:
            raise NotEstimable("no participant or item has enough trials to be told from noise.")
        return terms

    def chosen_terms(self, terms: Sequence[str] | None) -> tuple[str, ...]:
        """The terms that a caller named, in the usual order, or else all that are supported."""
        supported = self.supported_terms()
        if terms is None:
            return supported
        problems = [
            f"The design does not repeat '{term}' enough to estimate its variance."
            if term in TERMS
            else f"'{term}' is not a random term.{suggest(term, TERMS)}"
            for term in terms
            if term not in supported
        ]
        if problems or not terms:
            raise InputError(*problems or ["Name at least one random term."])
        return tuple(term for term in TERMS if term in terms)

    def _supports(self, term: str) -> bool:
        factor, _, by_system = term.partition(":")
        finer = (
            self.levels(term.replace("scene", "item")) if factor == "scene" else len(self.system)
        )
        return (
            self.levels(f"{factor}:system") > len(self.systems)
            and self.levels(term) <= MOST_LEVELS_PER_FINER_LEVEL * finer
            and not (by_system and self.levels(term) == self.levels(factor))
        )


def crossed(first: Codes, second: Codes | None = None) -> Codes:
    """Number the combinations that occur, from 0."""
    combined = first if second is None else first * (second.max(initial=0) + 1) + second
    return pd.factorize(combined, sort=True)[0]


def summing(level: Codes, levels: int) -> csr_array:
    """The matrix that adds up the trials of each level."""
    return csr_array((np.ones(len(level)), (level, np.arange(len(level)))), (levels, len(level)))
