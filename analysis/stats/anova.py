"""Analysis of variance with independent observations."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from .groups import NOISE, cell_moments, compared_groups, error_term, observed, require_levels
from .studentized import Floats


def anova(data: pd.DataFrame, measure: str, by: str = "system") -> pd.DataFrame:
    """One-way ANOVA, as R's `aov`: one row of measure, term, df1, df2, f, p and effect sizes."""
    cells = compared_groups(data, measure, by)
    error, means, sizes = error_term(cells, measure), cells["mean"], cells["n"]
    ss = float(sizes @ (means - np.average(means, weights=sizes)) ** 2)
    return pd.DataFrame([f_test(measure, by, (ss, len(cells) - 1), error)])


def two_way_anova(
    data: pd.DataFrame, measure: str, first: str = "system", second: str = "domain"
) -> pd.DataFrame:
    """Type III ANOVA with the terms `first`, `second` and `first:second`; columns as `anova`.

    With empty cells the hypotheses are the estimable ones of SAS and SPSS, so each empty cell
    costs the interaction a degree of freedom. A term with none left has no F.
    """
    rows = observed(data, measure, first, second)
    require_levels(rows, measure, first, second)
    cells = cell_moments(rows, measure, first, second)
    error = error_term(cells, measure)
    a, b = (pd.get_dummies(cells.index.get_level_values(at)).to_numpy(float) for at in (0, 1))
    hypotheses = {
        first: _beyond(a, b),
        second: _beyond(b, a),
        f"{first}:{second}": _beyond(np.eye(len(cells)), np.hstack([a, b])),
    }
    means, sizes = cells["mean"].to_numpy(), cells["n"].to_numpy()
    tests = []
    for term, contrasts in hypotheses.items():
        estimates = contrasts @ means
        ss = estimates @ np.linalg.solve(contrasts / sizes @ contrasts.T, estimates)
        tests.append(f_test(measure, term, (ss, len(contrasts)), error))
    return pd.DataFrame(tests)


def f_test(
    measure: str, term: str, effect: tuple[float, int], error: tuple[float, int]
) -> dict[str, str | float]:
    """A row of an ANOVA table, from (sum of squares, df) of an effect and of its error."""
    (ss, df1), (error_ss, df2) = effect, error
    f = ss / df1 / (error_ss / df2) if df1 else np.nan
    # Rounding can make a zero negative.
    f, p = (0.0, 1.0) if f < NOISE else (f, float(fdtrc(df1, df2, f)))
    test = {"measure": measure, "term": term, "df1": df1, "df2": df2, "f": f, "p": p}
    return test | {"partial_eta2": f * df1 / (f * df1 + df2)}


def _beyond(columns: Floats, others: Floats) -> Floats:
    """Orthonormal contrasts, one a row, for what `columns` span and `others` do not."""
    rest = columns - others @ np.linalg.lstsq(others, columns)[0]
    basis, strength, _ = np.linalg.svd(rest, full_matrices=False)
    return basis[:, strength > 1e-8].T
