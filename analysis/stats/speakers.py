"""Means in which each speaker counts once, since one person's descriptions are alike."""

from collections.abc import Sequence

import pandas as pd
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from .groups import ALPHA


def by_speaker(
    data: pd.DataFrame, measure: str, by: Sequence[str], *, is_share: bool = False
) -> pd.DataFrame:
    """Per group: speakers, n, the mean of the speakers' means with its 95% t interval (low, high),
    and the median of all. Where all speakers have a share of 0, or all of 1, it is Wilson's."""
    data = data[data[measure].notna()]
    means = data.groupby([*by, "participant"])[measure].mean().groupby(list(by))
    table = means.agg(speakers="size", mean="mean", sem="sem")
    table = table.join(data.groupby(list(by))[measure].agg(n="size", median="median"))
    margin = stats.t.isf(ALPHA / 2, table["speakers"] - 1) * table.pop("sem")
    low, high = table["mean"] - margin, table["mean"] + margin
    if is_share:
        people, is_extreme = table["speakers"], table["mean"].isin((0, 1))
        wide = proportion_confint((table["mean"] * people).round(), people, ALPHA, "wilson")
        low, high = (
            one.mask(is_extreme, w).clip(0, 1) for one, w in zip((low, high), wide, strict=True)
        )
    return table.assign(low=low, high=high).reset_index()
