"""Means in which each speaker counts once, since one person's descriptions are alike."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from statsmodels.stats.proportion import proportion_confint

from .groups import ALPHA


def by_speaker(
    data: pd.DataFrame, measure: str, by: Sequence[str], *, is_share: bool = False
) -> pd.DataFrame:
    """Per group: speakers, n, the mean of the speakers' means with its 95% t interval (low, high),
    and the median of all. No measure is below 0."""
    data = data[data[measure].notna()]
    means = data.groupby([*by, "participant"])[measure].mean().groupby(list(by))
    table = means.agg(speakers="size", mean="mean", sem="sem")
    table = table.join(data.groupby(list(by))[measure].agg(n="size", median="median"))
    margin = stdtrit(table["speakers"] - 1, 1 - ALPHA / 2) * table.pop("sem")
    low, high = table["mean"] - margin, table["mean"] + margin
    if is_share:
        # Speakers can agree by chance, so it is no narrower than Wilson's interval. A share of
        # 0 or 1 may be a habit, and then only speakers count as cases.
        cases = table["n"].mask(table["mean"].isin((0, 1)), table["speakers"])
        least, most = proportion_confint(table["mean"] * cases, cases, ALPHA, "wilson")
        low, high = np.minimum(low, least), np.minimum(np.maximum(high, most), 1)
    return table.assign(low=np.maximum(low, 0), high=high).reset_index()
