"""Groups of observations, and when they cannot be compared."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...errors import InputError

ALPHA = 0.05
NOISE = 1e-10  # relative to the data, anything smaller is rounding error


class NotEstimable(InputError):
    """The data are readable, but cannot answer this question. The message says why."""


def holm(p: ArrayLike) -> np.ndarray:
    """As R's `p.adjust`. That of statsmodels takes most of a second to load."""
    p = np.asarray(p, float)
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def observed(data: pd.DataFrame, measure: str, *factors: str) -> pd.DataFrame:
    """The rows that have a value in all of these columns, with `measure` as a float."""
    return data.loc[:, [*factors, measure]].dropna().astype({measure: float})


def compared_groups(data: pd.DataFrame, measure: str, by: str) -> pd.DataFrame:
    """Each group's `n`, `mean` and sum of squares `ss`, provided that a test can compare them."""
    rows = observed(data, measure, by)
    require_levels(rows, measure, by)
    return cell_moments(rows, measure, by)


def require_levels(rows: pd.DataFrame, measure: str, *factors: str) -> None:
    for factor in factors:
        if rows[factor].nunique() < 2:
            raise NotEstimable(f"{measure} was observed for fewer than two values of {factor}.")


def cell_moments(rows: pd.DataFrame, measure: str, *factors: str) -> pd.DataFrame:
    values = rows.groupby(list(factors), observed=True)[measure]
    n = values.size()
    return pd.DataFrame({"n": n, "mean": values.mean(), "ss": values.var(ddof=0) * n})


def error_term(cells: pd.DataFrame, measure: str) -> tuple[float, int]:
    """The sum of squares within cells, and its degrees of freedom."""
    ss, df = float(cells["ss"].sum()), int(cells["n"].sum()) - len(cells)
    if df < 1:
        raise NotEstimable(f"no group has more than one value of {measure}.")
    if ss <= 1e-24 * (cells["n"] * cells["mean"] ** 2).sum():
        raise NotEstimable(f"{measure} does not vary within any group.")
    return ss, df
