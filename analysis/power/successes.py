"""Simulated success: a trial succeeds when its hidden ease, which is normal, is above zero."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field
from scipy.special import ndtri, owens_t
lazy from scipy.optimize import brentq

from ...frozen.factors import ONLY_SYSTEM
from ..mixed.design import TERMS
from ..stats.groups import NotEstimable
from .effects import pilot_sds
lazy from ..mixed.models import success_model

LARGEST_SD = 3
LEAST_NOISE = 1 / (1 + LARGEST_SD**2)  # as a share of the variance of ease
# Two trials with the same level of a term have the same level of these too.
SHARED = {
    "participant": (),
    "scene": (),
    "participant:system": ("participant",),
    "item": ("scene",),
    "scene:system": ("scene",),
    "item:system": ("scene", "item", "scene:system"),
}


class SuccessVariances(BaseModel):
    """How success varies. All but `success` are standard deviations of ease on the probit scale,
    where the noise from trial to trial has 1.

    The defaults are assumptions, not measurements: prefer `from_pilot`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    success: float = Field(default=0.9, gt=0, lt=1, description="The better system's share.")
    participant: float = Field(default=0.3, ge=0, le=LARGEST_SD)
    item: float = Field(default=0.3, ge=0, le=LARGEST_SD)
    scene: float = Field(default=0.2, ge=0, le=LARGEST_SD)
    participant_system: float = Field(default=0.1, ge=0, le=LARGEST_SD)
    item_system: float = Field(default=0.3, ge=0, le=LARGEST_SD)
    scene_system: float = Field(default=0.1, ge=0, le=LARGEST_SD)

    @classmethod
    def from_pilot(cls, trials: pd.DataFrame, factors: Sequence[str] = ONLY_SYSTEM) -> Self:
        """The values under which `success_model` would find the pilot's variances."""
        if "success" not in trials:
            raise NotEstimable("the pilot does not record which answers were right.")
        success = float(trials["success"].mean())
        sds = pilot_sds(success_model(trials, factors=factors))
        found = {term: sd**2 for term, sd in sds.items()}
        parts: dict[str, float] = {}
        for term, shared in SHARED.items():
            covariance = sum(found.get(one, 0) for one in (term, *shared))
            own = _correlation(covariance, success) - sum(parts[one] for one in shared)
            parts[term] = max(own, 0) if term in found else 0
        noise = max(1 - sum(parts.values()), LEAST_NOISE)
        if "item:system" not in found:
            # It hides in the noise. Taking it as 0 would overstate power.
            usual = cls().item_system ** 2
            noise /= 1 + usual
            parts["item:system"] = usual * noise
        sds = {t.replace(":", "_"): min((v / noise) ** 0.5, LARGEST_SD) for t, v in parts.items()}
        return cls(success=success, **sds)

    def sd(self, term: str) -> float:
        return getattr(self, term.replace(":", "_"))

    def of_ease(self) -> dict[str, float]:
        """The variance of ease by each term, and the `residual` one."""
        return {term: self.sd(term) ** 2 for term in TERMS} | {"residual": 1.0}


def as_shares(of_ease: Mapping[str, float], success: float) -> dict[str, float]:
    """The variances that a linear model of 0 and 1 finds, when this share of trials succeeds."""
    total, found = sum(of_ease.values()), {}
    for term, shared in SHARED.items():
        correlation = sum(of_ease[one] for one in (term, *shared)) / total
        found[term] = max(_covariance(correlation, success) - sum(found[one] for one in shared), 0)
    return found | {"residual": success * (1 - success) - sum(found.values())}


def _covariance(correlation: float, success: float) -> float:
    """Of two trials' success, given the correlation of their ease."""
    apart = 2 * owens_t(ndtri(success), np.sqrt((1 - correlation) / (1 + correlation)))
    return float(success * (1 - success) - apart)


def _correlation(covariance: float, success: float) -> float:
    most = 1 - LEAST_NOISE
    reachable = np.clip(covariance, _covariance(0, success), _covariance(most, success))
    return float(brentq(lambda one: _covariance(one, success) - reachable, 0, most))  # type: ignore
