"""Pearson's and Spearman's correlations, with intervals."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from .groups import ALPHA
from .studentized import Floats

COLUMNS = ["x", "y", "n", "r", "p", "low", "high", "rho", "rho_p", "rho_low", "rho_high"]
SPEARMAN_VARIANCE = 1.06  # of Fisher's z, relative to Pearson's (Fieller, Hartley and Pearson)
MOST_FOR_EXACT = 9


def correlations(data: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """A row per pair of columns, over the rows that have both, as R's `cor.test`.

    x, y, n, then Pearson's r, p, low, high, then Spearman's rho, rho_p, rho_low, rho_high.
    A pair with under three rows or a constant column has no coefficient.
    """
    values = data.loc[:, list(columns)].astype(float)
    rows = []
    for x, y in combinations(columns, 2):
        both = values[[x, y]].dropna()
        pair = both.to_numpy().T
        tests = (*_pearson(*pair), *_spearman(*pair)) if _varies(both) else ()
        rows.append(dict(zip(COLUMNS, (x, y, len(both), *tests), strict=False)))
    return pd.DataFrame(rows, columns=COLUMNS)


def _varies(both: pd.DataFrame) -> bool:
    # Means of equal values can differ by rounding alone, which must not count as variation.
    return len(both) >= 3 and bool((both.max() - both.min() > 1e-12 * both.abs().max()).all())


def _pearson(x: Floats, y: Floats) -> tuple[float, ...]:
    test: Any = stats.pearsonr(x, y)
    return *test, *(test.confidence_interval(1 - ALPHA) if len(x) > 3 else (np.nan, np.nan))


def _spearman(x: Floats, y: Floats) -> tuple[float, ...]:
    test: Any = stats.spearmanr(x, y)
    n, (rho, p) = len(x), test
    if n <= MOST_FOR_EXACT:  # the usual approximation gives p = 0 for three points in a row
        first, second = (stats.rankdata(values) - (n + 1) / 2 for values in (x, y))
        p = np.mean(np.abs(first[_orders(n)] @ second) >= abs(first @ second))
    margin = stats.norm.isf(ALPHA / 2) * np.sqrt(SPEARMAN_VARIANCE / (n - 3)) if n > 3 else np.nan
    with np.errstate(divide="ignore"):
        z = np.arctanh(rho)
    return rho, float(p), np.tanh(z - margin), np.tanh(z + margin)


@cache
def _orders(n: int) -> np.ndarray:
    """SciPy's permutation test lists these afresh for each pair, which takes a second at nine."""
    return np.array(list(permutations(range(n))), np.int8)
