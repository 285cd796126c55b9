"""Pearson's and Spearman's correlations, with intervals."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, permutations

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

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
        tests = (*_test(both.to_numpy().T), *_spearman(both)) if _varies(both) else ()
        rows.append(dict(zip(COLUMNS, (x, y, len(both), *tests), strict=False)))
    return pd.DataFrame(rows, columns=COLUMNS)


def _varies(both: pd.DataFrame) -> bool:
    # Means of equal values can differ by rounding alone, which must not count as variation.
    return len(both) >= 3 and bool((both.max() - both.min() > 1e-12 * both.abs().max()).all())


def _test(pair: Floats, variance: float = 1) -> tuple[float, float, float, float]:
    """The r of two rows, its p, and its interval if Fisher's z has `variance` / (n - 3)."""
    n, r = pair.shape[1], np.corrcoef(pair)[0, 1]
    margin = ndtri(1 - ALPHA / 2) * np.sqrt(variance / (n - 3)) if n > 3 else np.nan
    with np.errstate(divide="ignore"):
        t, z = r * np.sqrt((n - 2) / ((1 - r) * (1 + r))), np.arctanh(r)
    return r, 2 * stdtr(n - 2, -abs(t)), np.tanh(z - margin), np.tanh(z + margin)


def _spearman(both: pd.DataFrame) -> tuple[float, ...]:
    n = len(both)
    first, second = ranks = both.rank().to_numpy().T - (n + 1) / 2
    rho, p, low, high = _test(ranks, SPEARMAN_VARIANCE)
    if n <= MOST_FOR_EXACT:  # the usual approximation gives p = 0 for three points in a row
        p = np.mean(np.abs(first[_orders(n)] @ second) >= abs(first @ second))
    return rho, float(p), low, high


@cache
def _orders(n: int) -> np.ndarray:
    """SciPy's permutation test lists these afresh for each pair, which takes a second at nine."""
    return np.array(list(permutations(range(n))), np.int8)
