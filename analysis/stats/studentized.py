"""The studentized range distribution, for whole arrays at once.

SciPy integrates afresh for each value, which takes seconds for the 231 pairs of 22 systems. Here
the range of normals is tabulated once for each number of groups, and one trapezoid sum over the
error's scale is left. Both integrands are smooth and die out, so the sums converge geometrically.
"""

from functools import cache

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, stdtr, stdtrit

Floats = NDArray[np.float64]

WIDEST_RANGE = 50.0  # a wider one has a probability below 1e-270
SMALLEST_DF = 0.5  # with over two groups, fewer count as this: no q that occurs is significant
LARGEST_DF = 1e12  # stands in for infinity


def studentized_range_sf(q: ArrayLike, groups: int, df: ArrayLike) -> Floats:
    """P(Q > q), as R's `ptukey(q, groups, df, lower.tail = FALSE)`. `df` may be infinite."""
    if groups == 2:
        return 2 * stdtr(np.asarray(df, float), -np.asarray(q, float) / np.sqrt(2))
    q = np.clip(np.asarray(q, float), 0, 1e100)[..., None]
    df = _usable(df)[..., None]
    spread = 1 / np.sqrt(2 * df)
    low, high = -25 / df - 8 * spread, np.minimum(11 * spread, 4)
    steps = np.nanmax((high - low) / np.minimum(spread / 2, 0.05), initial=2)
    log_scale = low + (high - low) * np.linspace(0, 1, int(steps))

    def density(at: Floats) -> Floats:
        return np.exp(df * (at - np.expm1(2 * at) / 2))

    # Centring the nodes on the integrand's peak keeps very small p-values accurate too.
    shifted = log_scale - np.log1p(q**2 / (2 * df)) / 2
    width = np.minimum(q * np.exp(shifted), WIDEST_RANGE)
    tail = np.exp(_log_range_sf(groups)(np.log1p(width)) - width**2 / 4)
    return np.minimum((density(shifted) * tail).sum(-1) / density(log_scale).sum(-1), 1)


def studentized_range_critical(alpha: float, groups: int, df: ArrayLike) -> Floats:
    """The q that is exceeded with probability `alpha`, as R's `qtukey(1 - alpha, groups, df)`."""
    if groups == 2:
        return -np.sqrt(2) * stdtrit(np.asarray(df, float), alpha / 2)
    df = _usable(df)
    # Newton's method on log p against log q, from Bonferroni's bound.
    q = -np.sqrt(2) * stdtrit(df, alpha / (groups * (groups - 1)))
    for _ in range(30):
        here, above = np.log(studentized_range_sf([q, q * (1 + 1e-6)], groups, df) / alpha)
        step = here / (above - here) * 1e-6
        q = q * np.exp(-step)
        if not np.any(np.abs(step) > 1e-7):
            break
    return q


def _usable(df: ArrayLike) -> Floats:
    return np.clip(np.asarray(df, float), SMALLEST_DF, LARGEST_DF)


@cache
def _log_range_sf(groups: int) -> Chebyshev:
    """log P(range of standard normals > w) + w^2 / 4, as a polynomial in log(1 + w)."""

    def exact(at: Floats) -> Floats:
        width = np.expm1(at)[:, None]
        offsets, step = np.linspace(-9, 9, 181, retstep=True)
        largest = width / 2 + offsets
        below = ndtr(largest)
        with np.errstate(divide="ignore"):
            any_far = -np.expm1((groups - 1) * np.log1p(-ndtr(largest - width) / below))
        density = groups * np.exp((width**2 / 2 - largest**2) / 2) * below ** (groups - 1)
        return np.log((density * any_far).sum(1) * step / np.sqrt(2 * np.pi))

    return Chebyshev.interpolate(exact, 128, domain=[0, np.log1p(WIDEST_RANGE)])
