"""The by-participant (F1) and by-item (F2) analyses of variance."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from .anova import anova, f_test
from .groups import NOISE, NotEstimable, cell_moments, observed, require_levels


def anova_over(data: pd.DataFrame, measure: str, unit: str, by: str = "system") -> pd.DataFrame:
    """ANOVA on the means of each `unit`, such as participant or item, under each value of `by`.

    Columns as `anova`, then `design`, and Greenhouse and Geisser's `epsilon` and `p_corrected`:
    - "within": every unit met every system. This is the repeated-measures ANOVA.
    - "incomplete": some did not. Units are blocks and none is dropped, but there is no epsilon.
    - "between": each unit met one system.
    """
    rows = observed(data, measure, unit, by)
    require_levels(rows, measure, unit, by)
    cells = cell_moments(rows, measure, unit, by)["mean"]
    means = cells.unstack().dropna(how="all").dropna(how="all", axis=1).to_numpy()
    term, filled = f"{by} (by {unit})", ~np.isnan(means)
    if filled.sum() == len(means):
        between = anova(cells.rename(measure).reset_index(), measure, by)
        return between.assign(term=term, design="between", epsilon=np.nan, p_corrected=np.nan)

    centred = np.nan_to_num(means - np.nanmean(means, axis=1, keepdims=True))
    information = np.diag(filled.sum(0)) - filled.T / filled.sum(1) @ filled
    totals = centred.sum(0)
    effects, _, df1, _ = np.linalg.lstsq(information, totals, rcond=1e-10)
    if df1 < means.shape[1] - 1:
        raise NotEstimable(f"some values of {by} share no {unit} with the others.")
    ss, total = float(effects @ totals), float((centred**2).sum())
    df2 = int(filled.sum() - len(means) - df1)
    if df2 < 1 or total - ss <= 1e-12 * total + NOISE**2 * np.nansum(means**2):
        raise NotEstimable(f"the means of {measure} by {unit} leave no variation to test against.")
    test = f_test(measure, term, (ss, int(df1)), (total - ss, df2))
    covariance = np.cov(centred.T)
    epsilon = covariance.trace() ** 2 / (df1 * (covariance**2).sum()) if filled.all() else np.nan
    return pd.DataFrame([test]).assign(
        design="within" if filled.all() else "incomplete",
        epsilon=epsilon,
        p_corrected=fdtrc(df1 * epsilon, df2 * epsilon, test["f"]),
    )
