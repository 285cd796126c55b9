"""Tests for repeated measures: the mixed ANOVA, and the paired t test."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from math import prod

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import fdtrc, stdtr

from .anova import f_test
from .groups import NOISE, NotEstimable, observed, require_levels
from .studentized import Floats


def mixed_anova(
    data: pd.DataFrame,
    measure: str,
    subject: str,
    within: Sequence[str],
    between: Sequence[str] = (),
) -> pd.DataFrame:
    """Type III ANOVA with factors within and between subjects, as R's `afex::aov_ez`.

    Columns as `anova`, then the Greenhouse-Geisser and Huynh-Feldt corrections: gg_epsilon, gg_p,
    hf_epsilon, hf_p. A subject's label need be unique only in its group. Its repeats in a cell are
    averaged. A term whose error does not vary has no F.
    """
    rows = observed(data, measure, subject, *within, *between)
    require_levels(rows, measure, *within, *between)
    means = rows.groupby([*between, subject, *within], observed=True)[measure].mean()
    shape = [rows[factor].nunique() for factor in within]
    subjects = means.index.to_frame(index=False)[[*between, subject]].drop_duplicates()
    if len(means) != len(subjects) * prod(shape):
        raise NotEstimable(f"some {subject} lacks a value of {measure} in some condition.")
    scores = means.to_numpy().reshape(len(subjects), -1)
    group, levels = np.zeros(len(subjects), int), []
    for factor in between:
        codes, names = pd.factorize(subjects[factor])
        group = group * len(names) + codes
        levels.append(len(names))
    members = np.eye(prod(levels))[group]
    sizes, df = members.sum(axis=0), len(subjects) - prod(levels)
    if sizes.min() == 0 or df < 1:
        raise NotEstimable(f"too few values of {subject} in some group.")
    cell_means = members.T @ scores / sizes[:, None]
    residuals = scores - members @ cell_means

    tests = []
    for inner, inner_contrasts in _terms(within, shape):
        errors = residuals @ inner_contrasts.T
        scatter, width = errors.T @ errors, len(inner_contrasts)
        if np.trace(scatter) <= NOISE**2 * (scores**2).sum():
            scatter = np.full_like(scatter, np.nan)
        for outer, outer_contrasts in _terms(between, levels):
            if not (term := ":".join([*outer, *inner])):
                continue
            effect = outer_contrasts @ cell_means @ inner_contrasts.T
            covariance = outer_contrasts / sizes @ outer_contrasts.T
            ss = (effect * np.linalg.solve(covariance, effect)).sum()
            test = f_test(measure, term, (ss, effect.size), (np.trace(scatter), df * width))
            tests.append(test | _corrections(float(test["f"]), effect.size, df, scatter))
    return pd.DataFrame(tests)


def _terms(factors: Sequence[str], levels: Sequence[int]) -> Iterator[tuple[list[str], Floats]]:
    """Each term of a full factorial, the mean first, with its orthonormal contrasts as rows."""
    bases = [np.linalg.qr(np.ones((n, 1)), mode="complete")[0].T for n in levels]
    for order in range(len(factors) + 1):
        for term in combinations(range(len(factors)), order):
            parts = [basis[1:] if at in term else basis[:1] for at, basis in enumerate(bases)]
            yield [factors[at] for at in term], reduce(np.kron, parts, np.eye(1)).astype(float)


def _corrections(f: float, df1: int, df: int, scatter: Floats) -> dict[str, float]:
    """`scatter` holds the errors' sums of squares and products, with `df` degrees of freedom."""
    width = len(scatter)
    gg = float(np.trace(scatter) ** 2 / (width * (scatter**2).sum()))
    room = width * (df - width * gg)
    hf = gg if width == 1 or np.isnan(gg) else 1.0
    if width > 1 and room > NOISE:
        hf = min(1.0, ((df + 1) * width * gg - 2) / room)  # with Lecoutre's amendment
    return {
        "gg_epsilon": gg,
        "gg_p": fdtrc(df1 * gg, df * width * gg, f),
        "hf_epsilon": hf,
        "hf_p": fdtrc(df1 * hf, df * width * hf, f),
    }


def paired_test(first: ArrayLike, second: ArrayLike) -> dict[str, float]:
    """The paired t test of first - second: difference, t, df, p. Equal scores give p = 1."""
    differences = np.asarray(first, float) - np.asarray(second, float)
    differences[np.abs(differences) < NOISE] = 0
    mean, df = differences.mean(), len(differences) - 1
    if df < 1:
        return {"difference": mean, "t": np.nan, "df": df, "p": np.nan}
    if np.ptp(differences) < NOISE:
        t, p = (np.sign(mean) * np.inf, 0.0) if mean else (0.0, 1.0)
        return {"difference": mean, "t": t, "df": df, "p": p}
    t = mean / differences.std(ddof=1) * np.sqrt(df + 1)
    return {"difference": mean, "t": t, "df": df, "p": 2 * stdtr(df, -abs(t))}
