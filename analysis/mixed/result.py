"""What a mixed model reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from ..stats.groups import ALPHA, NOISE, holm
from ..stats.studentized import Floats, studentized_range_critical, studentized_range_sf
from .clusters import Spread
from .linear import OverallTest
from .residuals import Residuals

Status = Literal["sound", "singular", "simplified", "separated", "failed"]

MEAN_COLUMNS = ["system", "estimate", "se", "df", "mean", "low", "high"]
CONTRAST_COLUMNS = ["a", "b", "estimate", "se", "df", "statistic", "p", "ratio", "low", "high"]
GUARD = ["own_variance", "own_df"]  # of pairs that are yet to be judged
VARIANCE_COLUMNS = ["term", "levels", "variance", "sd"]


def _empty(columns: list[str]) -> Callable[[], pd.DataFrame]:
    return lambda: pd.DataFrame(columns=columns)


class Effects(NamedTuple):
    """The results for each `term` of a model of several factors, such as `a`, `b` and `a:b`."""

    levels: dict[str, list[str]]  # by factor
    tests: pd.DataFrame  # Type III. A term that empty cells leave no test of has NaN
    means: pd.DataFrame  # of each `level` of a term, averaged over the other factors
    contrasts: pd.DataFrame  # between a main effect's levels, by Tukey's method
    simple: pd.DataFrame  # between a `factor`'s levels `at` those of the others, by Holm's
    is_uneven: bool  # the cells clearly vary unequally, and each p allows for that
    epsilons: dict[str, float]  # by which a term's df were then multiplied to obtain its p


@dataclass(frozen=True)
class ModelResult:
    """A failed fit has no `test` and empty tables. `note` explains any `status` in plain sentences.

    `estimate` and `se` are in log time, shares or log-odds. A system's `mean`, `low` and `high` are
    in ms or shares. A contrast is `a` against `b`: its `ratio`, `low` and `high` are ratios of
    times or of odds; for success, `low` and `high` bound the difference. Its interval and `p` are
    adjusted by Tukey's method. The test's `p` is that of its df times `epsilon`.

    With several factors, `test` and `means` are of the cells, and `effects` has the rest.
    """

    formula: str
    trials: int
    status: Status
    note: str
    test: OverallTest | None = None
    means: pd.DataFrame = field(default_factory=_empty(MEAN_COLUMNS))
    contrasts: pd.DataFrame = field(default_factory=_empty(CONTRAST_COLUMNS))
    variances: pd.DataFrame = field(default_factory=_empty(VARIANCE_COLUMNS))
    epsilon: float = 1.0
    residuals: Residuals | None = field(default=None, repr=False)  # of a linear model of one factor
    effects: Effects | None = None

    @property
    def usable(self) -> bool:
        return self.test is not None


@dataclass(frozen=True)
class Estimates:
    """Some means on the model's scale. `df` gives that of each row of contrasts."""

    systems: Sequence[str]
    values: Floats
    covariance: Floats
    df: Callable[[Floats], Floats]
    to_response: Callable[[Floats], Floats]
    ratios: bool = True  # whether differences are logarithms of ratios
    guard: Spread | None = None  # each pair's own variance, to count where it is the more cautious

    def combined(self, names: Sequence[str], weights: Floats, guard: Spread | None) -> Estimates:
        """A mean for each row of `weights` that has no NaN."""
        known = ~np.isnan(weights.sum(1))
        weights = weights[known]
        return replace(
            self,
            systems=list(compress(names, known)),
            values=weights @ self.values,
            covariance=weights @ self.covariance @ weights.T,
            df=lambda rows: self.df(rows @ weights),
            guard=guard and guard.among(np.flatnonzero(known)),
        )

    def means(self) -> pd.DataFrame:
        se, df = np.sqrt(self.covariance.diagonal()), self.df(np.eye(len(self.systems)))
        margin = stdtrit(df, 1 - ALPHA / 2) * se
        with np.errstate(over="ignore"):
            shown = [self.to_response(self.values + shift) for shift in (0, -margin, margin)]
        columns = [self.systems, self.values, se, df, *shown]
        return pd.DataFrame(dict(zip(MEAN_COLUMNS, columns, strict=True)))

    def differences(self, own: Spread | None = None) -> pd.DataFrame:
        """Every pair, on its `own` variance (system x system) or else on the model's."""
        count, names = len(self.systems), np.array(self.systems, object)
        a, b = np.triu_indices(count, 1)
        weights = np.eye(count)[a] - np.eye(count)[b]
        estimate = weights @ self.values
        estimate[np.abs(estimate) < NOISE] = 0
        if own is None:
            se, df = np.sqrt((weights @ self.covariance * weights).sum(1)), self.df(weights)
        else:
            se, df = np.sqrt(own.variance[a, b]), own.df[a, b]
        columns = [names[a], names[b], estimate, se, df, estimate / se]
        pairs = pd.DataFrame(dict(zip(CONTRAST_COLUMNS, columns, strict=False)))
        if self.guard:
            pairs[GUARD] = np.transpose([self.guard.variance[a, b], self.guard.df[a, b]])
        return pairs

    def contrasts(self, own: Spread | None = None) -> pd.DataFrame:
        """The `differences`, with Tukey's adjustment."""
        if (count := len(self.systems)) < 2:
            return pd.DataFrame(columns=CONTRAST_COLUMNS)
        pairs = self.differences(own)
        estimate, se, df = pairs[["estimate", "se", "df"]].to_numpy().T
        ways = [Spread(se**2, df)] if own else []
        ways += [Spread(*pairs[GUARD].to_numpy().T)] if self.guard else []
        p, margins = (
            [way.p_values(estimate, count) for way in ways],
            [w.margins(count) for w in ways],
        )
        if own is None:
            p.append(studentized_range_sf(np.sqrt(2) * np.abs(estimate / se), count, df))
            margins.append(studentized_range_critical(ALPHA, count, df) / np.sqrt(2) * se)
        return self._judged(pairs, np.fmax.reduce(p), np.fmax.reduce(margins))

    def holm_adjusted(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """Any `differences` as one family. Holm's method has no intervals, so, as in emmeans,
        these are Bonferroni's."""
        estimate, se, df = pairs[["estimate", "se", "df"]].to_numpy().T[:, None]
        if GUARD[0] in pairs:
            variance, own_df = pairs[GUARD].to_numpy().T
            se, df = np.vstack([se, np.sqrt(variance)]), np.vstack([df, own_df])
        plain = 2 * stdtr(df, -np.abs(estimate / se))
        margin = np.fmax.reduce(-stdtrit(df, ALPHA / 2 / len(pairs)) * se)
        return self._judged(pairs, holm(np.fmax.reduce(plain)), margin).assign(
            p_unadjusted=plain[0]
        )

    def _judged(self, pairs: pd.DataFrame, p: Floats, margin: Floats) -> pd.DataFrame:
        estimate = pairs["estimate"].to_numpy()
        ratio, low, high = np.nan, estimate - margin, estimate + margin
        if self.ratios:
            with np.errstate(over="ignore"):
                ratio, low, high = np.exp([estimate, low, high])
        return pairs.drop(columns=GUARD, errors="ignore").assign(
            p=p, ratio=ratio, low=low, high=high
        )
