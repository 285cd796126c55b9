"""Comparing systems over scenes. Items of one scene get much the same descriptions and scores, so
a corpus holds only as much evidence as it has scenes."""

from itertools import combinations

import numpy as np
import pandas as pd

from .groups import NotEstimable, holm
from .paired import paired_test
from .repeated import anova_over


def scene_anova(scores: pd.DataFrame, measure: str = "dice") -> pd.DataFrame:
    """`anova_over` scenes, on those that every system described, so that its ε is known."""
    means = _scene_means(scores, measure).dropna()
    if len(means) < 2:
        raise NotEstimable("fewer than two scenes have a score for every system.")
    rows = means.melt(value_name=measure, ignore_index=False).reset_index()
    return anova_over(rows, measure, "scene").assign(scenes=len(means))


def scene_pairs(scores: pd.DataFrame, measure: str = "dice") -> pd.DataFrame:
    """Paired t tests over the scenes that both systems described, with Holm's adjustment:
    a, b, difference (a - b), t, df, p and p_unadjusted."""
    means, rows = _scene_means(scores, measure), []
    for (a, first), (b, second) in combinations(zip(means, means.to_numpy().T, strict=True), 2):
        differences = (first - second)[~np.isnan(first - second)]
        if len(differences) > 1:
            rows.append({"a": a, "b": b, **paired_test(differences, 0)})
    if not rows:
        raise NotEstimable("no two systems have scores on two scenes.")
    pairs = pd.DataFrame(rows)
    return pairs.assign(p=holm(pairs["p"]), p_unadjusted=pairs["p"])


def _scene_means(scores: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Scene x system."""
    known = scores.dropna(subset=measure).astype({measure: float})
    return known.groupby(["scene", "system"])[measure].mean().unstack()
