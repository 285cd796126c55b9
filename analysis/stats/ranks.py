"""Tests on ranks: Kruskal-Wallis, and Dunn's comparisons after it."""

import numpy as np
import pandas as pd
from scipy import stats

from .groups import NOISE, NotEstimable, cell_moments, holm, observed, require_levels


def kruskal(data: pd.DataFrame, measure: str, by: str = "system") -> pd.DataFrame:
    """Kruskal-Wallis corrected for ties, as R's `kruskal.test`: one row of measure, h, df, p."""
    values = _varying(data, measure, by).groupby(by, observed=True)[measure]
    groups = [group.to_numpy() for _, group in values]
    h, p = stats.kruskal(*groups)
    h, p = (h, p) if h > NOISE else (0.0, 1.0)  # rounding can make a zero negative
    return pd.DataFrame([{"measure": measure, "h": h, "df": len(groups) - 1, "p": p}])


def dunn(data: pd.DataFrame, measure: str, by: str = "system") -> pd.DataFrame:
    """Dunn's test corrected for ties: measure, a, b, z (a - b), p (Holm's) and p_unadjusted."""
    rows = _varying(data, measure, by)
    ranks = rows[measure].rank()
    # Dividing by the mid-ranks' own SD is the correction for ties.
    cells = cell_moments(rows.assign(**{measure: ranks / ranks.std()}), measure, by)
    means, sizes, names = cells["mean"].to_numpy(), cells["n"].to_numpy(), cells.index.to_numpy()
    b, a = np.triu_indices(len(cells), 1)
    z = (means[a] - means[b]) / np.sqrt(1 / sizes[a] + 1 / sizes[b])
    p = 2 * stats.norm.sf(np.abs(z))
    return pd.DataFrame(
        {"measure": measure, "a": names[a], "b": names[b], "z": z, "p": holm(p), "p_unadjusted": p}
    )


def _varying(data: pd.DataFrame, measure: str, by: str) -> pd.DataFrame:
    rows = observed(data, measure, by)
    if rows[measure].nunique() == 1:
        raise NotEstimable(f"every value of {measure} is the same.")
    require_levels(rows, measure, by)
    return rows
