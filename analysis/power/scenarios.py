"""What power assumes: two systems that differ in time or in success, and any others halfway.
With several factors, the same goes for one factor's levels, or for an interaction's differences.

A study of thousands is simulated by one of about a hundred, whose people each stand for several.
Their average varies less than a person does, by the factor `crowding`, but items and scenes vary
as much as ever. So every item and system gets the mean that it would in the large study.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from ...frozen.factors import ONLY_SYSTEM
from ..mixed.design import TERMS, Coding, unit_of
from ..stats.studentized import Floats
from .effects import Variances, draw_effects, draw_term, for_design
from .successes import SuccessVariances, as_shares

OF_PEOPLE = ("participant", "residual")  # more people average these out


class Draws(NamedTuple):
    """Simulated studies in two parts, of which more people shrink the second: trial x study."""

    steady: np.ndarray
    personal: np.ndarray

    def values(self, crowding: float = 1) -> Floats:
        return self.steady + self.personal.astype(float) / np.sqrt(crowding)


@dataclass(frozen=True)
class TimeScenario:
    variances: Variances
    difference_ms: float
    effect: tuple[str, ...] = ONLY_SYSTEM

    def problems(self) -> list[str]:
        mean_ms = self.variances.mean_ms
        if 0 <= self.difference_ms < mean_ms:
            return []
        return [f"The difference must be at least 0 and below the mean time of {mean_ms:g} ms."]

    def in_words(self) -> str:
        return (
            f"a difference of {self.difference_ms:g} ms "
            f"at a typical time of {self.variances.mean_ms:.0f} ms"
        )

    def columns(self) -> dict[str, float | str]:
        sds = self.variances.model_dump()
        first = {"measure": "time", "difference_ms": self.difference_ms}
        return first | {"mean_ms": sds.pop("mean_ms")} | {f"sd_{n}": sd for n, sd in sds.items()}

    def model_variances(self, design: Coding, crowding: float) -> dict[str, float]:
        stated = {term: self.variances.sd(term) ** 2 for term in (*TERMS, "residual")}
        return _crowded(for_design(design, stated), crowding)

    def draw(self, design: Coding, rng: np.random.Generator, studies: int) -> Draws:
        """Log times."""
        half = self.difference_ms / 2 / self.variances.mean_ms
        steady, personal = np.zeros((2, len(design.system), studies))
        steady += np.log(_by_trial(design, self.effect, 1 - half, 1 + half))
        for term, variance in self.model_variances(design, 1).items():
            part = personal if unit_of(term) in OF_PEOPLE else steady
            part += draw_term(design, term, variance, rng, studies)
        return Draws(steady, personal)


@dataclass(frozen=True)
class SuccessScenario:
    variances: SuccessVariances
    difference_points: float
    effect: tuple[str, ...] = ONLY_SYSTEM

    @property
    def _worse(self) -> float:
        return self.variances.success - self.difference_points / 100

    def problems(self) -> list[str]:
        if self.difference_points >= 0 and self._worse > 0:
            return []
        most = f"{100 * self.variances.success:.3g}"
        return [f"The difference must be at least 0 and below the success of {most}%."]

    def in_words(self) -> str:
        if len(self.effect) > 1:
            return f"a difference in success of {self.difference_points:g} points"
        better, worse = (f"{100 * share:.3g}%" for share in (self.variances.success, self._worse))
        return f"a difference in success of {better} against {worse}"

    def columns(self) -> dict[str, float | str]:
        sds = self.variances.model_dump()
        first = {"measure": "success", "difference_points": self.difference_points}
        return first | {"success": sds.pop("success")} | {f"sd_{n}": sd for n, sd in sds.items()}

    def model_variances(self, design: Coding, crowding: float) -> dict[str, float]:
        halfway = (self.variances.success + self._worse) / 2
        return _crowded(for_design(design, as_shares(self.variances.of_ease(), halfway)), crowding)

    def draw(self, design: Coding, rng: np.random.Generator, studies: int) -> Draws:
        """Each trial's chance, and what makes that a 0 or a 1."""
        of_things = for_design(design, self.variances.of_ease())
        spread = np.sqrt(sum(of_things.values()))
        of_people = {
            term: of_things.pop(term) for term in [*of_things] if unit_of(term) in OF_PEOPLE
        }
        ease = spread * ndtri(_by_trial(design, self.effect, self._worse, self.variances.success))
        ease = ease + draw_effects(design, of_things, rng, studies)
        success = ease + draw_effects(design, of_people, rng, studies) > 0
        cell = design.codes[design.finest("item")]
        _, example = np.unique(cell, return_index=True)
        chance = ndtr(ease[example] / np.sqrt(sum(of_people.values())))[cell]
        return Draws(chance, success - chance)


Scenario = TimeScenario | SuccessScenario


def _by_trial(design: Coding, effect: tuple[str, ...], first: float, last: float) -> Floats:
    """A column with `first` and `last` for those levels of a factor, and their mean for the others.
    In an interaction, that is the gap between the first and the last difference."""
    shift = np.full(len(design.cells), last - first)
    for (name, levels), level in zip(design.factors.items(), design.cells.T, strict=True):
        if name in effect:
            shift *= np.select([level == 0, level == len(levels) - 1], [-0.5, 0.5])
    return (first + last) / 2 + shift[design.system, None]


def _crowded(variances: dict[str, float], crowding: float) -> dict[str, float]:
    return {
        term: one / crowding if unit_of(term) in OF_PEOPLE else one
        for term, one in variances.items()
    }
