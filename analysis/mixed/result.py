"""What a mixed model reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..stats.groups import ALPHA, NOISE
from ..stats.studentized import Floats, studentized_range_critical, studentized_range_sf
from .clusters import Spread
from .linear import OverallTest
from .residuals import Residuals

Status = Literal["sound", "singular", "simplified", "separated", "failed"]

MEAN_COLUMNS = ["system", "estimate", "se", "df", "mean", "low", "high"]
CONTRAST_COLUMNS = ["a", "b", "estimate", "se", "df", "statistic", "p", "ratio", "low", "high"]
VARIANCE_COLUMNS = ["term", "levels", "variance", "sd"]


def _empty(columns: list[str]) -> Callable[[], pd.DataFrame]:
    return lambda: pd.DataFrame(columns=columns)


@dataclass(frozen=True)
class ModelResult:
    """A failed fit has no `test` and empty tables. `note` explains any `status` in plain sentences.

    `estimate` and `se` are in log time, shares or log-odds. A system's `mean`, `low` and `high` are
    in ms or shares. A contrast is `a` against `b`: its `ratio`, `low` and `high` are ratios of
    times or of odds; for success, `low` and `high` bound the difference. Its interval and `p` are
    adjusted by Tukey's method. The test's `p` is that of its df times `epsilon`.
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
    residuals: Residuals | None = field(default=None, repr=False)  # of a linear model

    @property
    def usable(self) -> bool:
        return self.test is not None


@dataclass(frozen=True)
class Estimates:
    """The systems' estimates on the model's scale. `df` gives that of each row of contrasts."""

    systems: Sequence[str]
    values: Floats
    covariance: Floats
    df: Callable[[Floats], Floats]

    def means(self, to_response: Callable[[Floats], Floats]) -> pd.DataFrame:
        se, df = np.sqrt(self.covariance.diagonal()), self.df(np.eye(len(self.systems)))
        margin = stdtrit(df, 1 - ALPHA / 2) * se
        with np.errstate(over="ignore"):
            shown = [to_response(self.values + shift) for shift in (0, -margin, margin)]
        columns = [self.systems, self.values, se, df, *shown]
        return pd.DataFrame(dict(zip(MEAN_COLUMNS, columns, strict=True)))

    def contrasts(self, own: Spread | None = None, *, ratios: bool = True) -> pd.DataFrame:
        """Every pair, on its `own` variance (system x system) or else on the model's."""
        count = len(self.systems)
        if count < 2:
            return pd.DataFrame(columns=CONTRAST_COLUMNS)
        a, b = np.triu_indices(count, 1)
        weights = np.eye(count)[a] - np.eye(count)[b]
        estimate = weights @ self.values
        estimate[np.abs(estimate) < NOISE] = 0
        if own is None:
            se, df = np.sqrt((weights @ self.covariance * weights).sum(1)), self.df(weights)
            p = studentized_range_sf(np.sqrt(2) * np.abs(estimate / se), count, df)
            margin = studentized_range_critical(ALPHA, count, df) / np.sqrt(2) * se
        else:
            own = Spread(own.variance[a, b], own.df[a, b])
            se, df = np.sqrt(own.variance), own.df
            p, margin = own.p_values(estimate, count), own.margins(count)
        shown = [np.full(len(a), np.nan), estimate - margin, estimate + margin]
        if ratios:
            with np.errstate(over="ignore"):
                shown = np.exp([estimate, *shown[1:]])
        names = np.array(self.systems, object)
        columns = [names[a], names[b], estimate, se, df, estimate / se, p, *shown]
        return pd.DataFrame(dict(zip(CONTRAST_COLUMNS, columns, strict=True)))
