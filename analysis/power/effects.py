"""Simulated times: log-normal, with effects of participants, items, scenes and their slopes."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...frozen.factors import ONLY_SYSTEM
from ..mixed.design import TERMS, UNITS, Coding, unit_of
from ..stats.groups import NotEstimable
from ..stats.studentized import Floats
lazy from ..mixed.models import time_model
lazy from ..mixed.result import ModelResult


class Variances(BaseModel):
    """How times vary. All but `mean_ms` are standard deviations of log time: 0.1 is about 10%.

    The defaults are assumptions, not measurements: prefer `from_pilot`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    mean_ms: float = Field(default=2800, gt=0, description="The typical (geometric mean) time.")
    participant: float = Field(default=0.2, ge=0, le=3, description="Some people are slower.")
    item: float = Field(default=0.12, ge=0, le=3, description="Some items are harder.")
    scene: float = Field(default=0.1, ge=0, le=3, description="Some scenes are harder.")
    participant_system: float = Field(
        default=0.05, ge=0, le=3, description="A system suits some people better."
    )
    item_system: float = Field(
        default=0.05, ge=0, le=3, description="A system describes some items better."
    )
    scene_system: float = Field(
        default=0.05, ge=0, le=3, description="A system describes some scenes better."
    )
    residual: float = Field(default=0.3, ge=0.01, le=3, description="Noise from trial to trial.")

    @classmethod
    def from_pilot(cls, trials: pd.DataFrame, factors: Sequence[str] = ONLY_SYSTEM) -> Self:
        """Estimate them with `time_model`. A term that the pilot does not repeat is 0, because
        its variance is already part of another's."""
        model = time_model(trials, factors=factors)
        found = pilot_sds(model)
        if "item:system" not in found:
            # It hides in the residual, but unlike that does not shrink with more participants.
            # Taking it as 0 would overstate power, so it gets the share that the defaults give it.
            usual = cls()
            scale = found["residual"] / np.hypot(usual.item_system, usual.residual)
            found |= {"item:system": scale * usual.item_system, "residual": scale * usual.residual}
        sds = {term.replace(":", "_"): found.get(term, 0.0) for term in (*TERMS, "residual")}
        try:
            return cls(mean_ms=float(np.exp(model.means["estimate"].to_numpy().mean())), **sds)
        except ValidationError as error:
            raise NotEstimable(
                "the pilot's times vary far more or less than people's do."
            ) from error

    def sd(self, term: str) -> float:
        return getattr(self, term.replace(":", "_"))


def pilot_sds(model: ModelResult) -> dict[str, float]:
    """By the names that can be stated. Of several terms with one name, the largest counts."""
    if not model.usable:
        raise NotEstimable(f"the pilot gives no variances. {model.note}")
    rising = model.variances.sort_values("sd")[["term", "sd"]].to_numpy()
    return {_stated_name(term): sd for term, sd in rising}


def for_design(design: Coding, stated: Mapping[str, float]) -> dict[str, float]:
    """The variance of each of a design's terms. That of `item:system` goes for every one of the
    item's, such as `item:a` and `item:a:b`."""
    terms = [term for unit in UNITS for term in design.varying_terms(unit)]
    terms = design.codes if len(design.factors) == 1 else terms
    return {term: stated[_stated_name(term)] for term in (*terms, "residual")}


def _stated_name(term: str) -> str:
    return f"{unit_of(term)}:system" if ":" in term else term


def draw_times(
    trials: pd.DataFrame,
    variances: Variances,
    rng: np.random.Generator,
    shifts: Mapping[str, float] | None = None,
) -> Floats:
    """A simulated time in ms for each row of participant, item, system and, optionally, scene.

    `shifts` gives systems' effects on log time. Without it, no system is faster than another.
    """
    design = Coding.of(trials)
    by_system = np.array([(shifts or {}).get(system, 0.0) for system in design.systems])
    deviations = draw_deviations(design, variances, rng, studies=1)[:, 0]
    return variances.mean_ms * np.exp(by_system[design.system] + deviations)


def draw_deviations(
    design: Coding, variances: Variances, rng: np.random.Generator, studies: int
) -> Floats:
    """The random part of log time, drawn afresh for each study: trial x study."""
    stated = {term: variances.sd(term) ** 2 for term in ("residual", *design.codes)}
    return draw_effects(design, stated, rng, studies)


def draw_effects(
    design: Coding, variances: Mapping[str, float], rng: np.random.Generator, studies: int
) -> Floats:
    """The sum of normal effects of these terms, or of the `residual`: trial x study."""
    total = np.zeros((len(design.system), studies))
    for term, variance in variances.items():
        total += draw_term(design, term, variance, rng, studies)
    return total


def draw_term(
    design: Coding, term: str, variance: float, rng: np.random.Generator, studies: int
) -> Floats:
    levels = len(design.system) if term == "residual" else design.levels(term)
    effects = rng.standard_normal((levels, studies))
    effects *= np.sqrt(variance)
    return effects if term == "residual" else effects.take(design.codes[term], axis=0)
