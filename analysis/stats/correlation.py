"""Pearson's and Spearman's correlations, with intervals."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, permutations

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

from .groups import ALPHA, NOISE
from .studentized import Floats

COLUMNS = ["x", "y", "n", "r", "p", "low", "high", "rho", "rho_p", "rho_low", "rho_high"]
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
        tests = (*_pearson(both.to_numpy().T), *_spearman(both)) if _varies(both) else ()
        rows.append(dict(zip(COLUMNS, (x, y, len(both), *tests), strict=False)))
    return pd.DataFrame(rows, columns=COLUMNS)


def _varies(both: pd.DataFrame) -> bool:
    # Means of equal values can differ by rounding alone, which must not count as variation.
    return len(both) >= 3 and bool((both.max() - both.min() > 1e-12 * both.abs().max()).all())


def _pearson(pair: Floats) -> tuple[float, ...]:
    n, r = pair.shape[1], np.corrcoef(pair[0], pair[1])[0, 1]
    return r, _p_of_t(r, n), *_interval(r, n, 1)


def _spearman(both: pd.DataFrame) -> tuple[float, ...]:
    n = len(both)
    first, second = both.rank().to_numpy().T - (n + 1) / 2
    rho = np.corrcoef(first, second)[0, 1]
    p = _p_of_t(rho, n)
    if n <= MOST_FOR_EXACT:  # that approximation gives p = 0 for three points in a row
        p = float(np.mean(np.abs(first[_orders(n)] @ second) >= abs(first @ second)))
    # Bonett and Wright's variance. A few ranks can agree by chance, so ±1 gets no interval.
    return rho, p, *_interval(rho, n, 1 + rho**2 / 2 if abs(rho) < 1 - NOISE else np.nan)


def _p_of_t(r: float, n: int) -> float:
    with np.errstate(divide="ignore"):
        return float(2 * stdtr(n - 2, -abs(r) * np.sqrt(np.divide(n - 2, (1 - r) * (1 + r)))))


def _interval(r: float, n: int, variance: float) -> Floats:
    """If Fisher's z has that `variance`, divided by n - 3."""
    margin = ndtri(1 - ALPHA / 2) * np.sqrt(variance / (n - 3)) if n > 3 else np.nan
    with np.errstate(divide="ignore"):
        return np.tanh(np.arctanh(r) + np.array([-margin, margin]))


@cache
def _orders(n: int) -> np.ndarray:
    """SciPy's permutation test lists these afresh for each pair, which takes a second at nine."""
    return np.array(list(permutations(range(n))), np.int8)
