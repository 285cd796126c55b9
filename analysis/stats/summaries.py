"""Each group's mean, with its interval."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit
lazy from statsmodels.stats.proportion import proportion_confint

from .groups import ALPHA, observed


def describe(data: pd.DataFrame, measure: str, by: str = "system") -> pd.DataFrame:
    """Per group: measure, `by`, n, mean, sd, median, and the mean's 95% t interval (low, high)."""
    values = observed(data, measure, by).groupby(by, observed=True)[measure]
    table = values.agg(n="size", mean="mean", sd="std", median="median").reset_index()
    margin = stdtrit(table["n"] - 1, 1 - ALPHA / 2) * values.sem().to_numpy()
    table.insert(0, "measure", measure)
    return table.assign(low=table["mean"] - margin, high=table["mean"] + margin)


def proportions(data: pd.DataFrame, measure: str, by: str = "system") -> pd.DataFrame:
    """As `describe`, for a column of 0 and 1: the interval is Wilson's, which holds at 100%."""
    table = describe(data, measure, by)
    share, trials = table["mean"], table["n"]
    low, high = proportion_confint((share * trials).round(), trials, ALPHA, "wilson")
    # Rounding must not put 0% or 100% outside its own interval.
    return table.assign(low=np.minimum(share, low), high=np.maximum(share, high))
