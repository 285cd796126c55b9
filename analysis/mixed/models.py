"""The mixed models, from a table of trials to a result that says how sound it is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import LinAlgError, inv
from scipy.special import chdtrc, expit, fdtrc

from ...errors import InputError
from ..render.numbers import bounded, listing, p_clause
from ..stats.groups import NotEstimable, compared_groups, error_term, require_levels
from ..stats.studentized import Floats
from .design import FACTORS, INTERCEPTS, Coding
from .layout import Layout, find_blocks
from .linear import OverallTest, Satterthwaite, fit_linear
from .logistic import fit_logistic
from .optimiser import FitFailed
from .parameters import Parameters
from .residuals import Residuals
from .result import VARIANCE_COLUMNS, Estimates, ModelResult, Status
from .threads import one_thread

Caution = tuple[Status, str]

AT_MODE = (
    "Errors are so rare, or so bunched, that the usual fit gave absurd variances. The estimates "
    "come from a simpler approximation (lme4's nAGQ = 0), so treat a p near .05 with care. "
    "The tests of pairs then err on the side of finding nothing."
)


class _Sample(NamedTuple):
    """The trials that have a value, arranged for fitting."""

    design: Coding
    terms: tuple[str, ...]
    layout: Layout
    values: Floats


def time_model(
    trials: pd.DataFrame, measure: str = "rt_ms", *, terms: Sequence[str] | None = None
) -> ModelResult:
    """Model log time by system, with an F test on Satterthwaite's df.

    `trials` needs participant, item, system and `measure`, and may have scene. Rows with a value
    missing are left out. By default the model has every random term that the design supports, and
    its tests allow for systems that vary unequally. With `terms`, they are that model's plain ones.
    Raises `NotEstimable` if the design cannot answer the question.
    """
    rows = _rows(trials, measure)
    if (rows[measure] <= 0).any():
        raise InputError(f"Column '{measure}' holds a time of zero or less.")
    return _linear_model(rows, measure, terms, logged=True)


def success_model(
    trials: pd.DataFrame, measure: str = "success", *, terms: Sequence[str] | None = None
) -> ModelResult:
    """Model a column of 0 and 1 by system, as `time_model` does log time.

    Being linear in the share, it also serves a system that never fails.
    """
    rows = _rows(trials, measure)
    _require_both(rows, measure, "trial failed", "trial succeeded")
    return _linear_model(rows, measure, terms, logged=False)


def accuracy_model(
    trials: pd.DataFrame, measure: str = "correct", *, terms: Sequence[str] | None = None
) -> ModelResult:
    """Model the log-odds of a right answer by system, with a likelihood-ratio test, as glmer does.

    The arguments are as for `time_model`. A system with no errors, or no right answers, counts in
    the test, but has no row among the means and contrasts.
    """
    rows = _rows(trials, measure)
    _require_both(rows, measure, "answer was wrong", "answer was right")
    design, terms, layout, correct = _sample(rows, measure, terms)
    rates = np.bincount(design.system, correct) / design.counts
    systems = [name for name, rate in zip(design.systems, rates, strict=True) if 0 < rate < 1]
    if not systems:
        raise NotEstimable("each system's answers were all right or all wrong.")
    parameters = Parameters(design, terms)
    formula = f"{measure} ~ system + {parameters.formula()}"
    try:
        with one_thread():
            fit, ratio = fit_logistic(layout, parameters, correct, rates)
            covariance = inv(fit.information())
    except (FitFailed, LinAlgError) as failure:
        return _failed(formula, len(correct), failure)

    cautions = _separated(design, rates)
    if fit.problem.at_mode:
        cautions.append(("simplified", AT_MODE))
    estimates = Estimates(systems, fit.coefficients, covariance, lambda c: np.full(len(c), np.inf))
    df = len(rates) - 1
    return ModelResult(
        formula,
        len(correct),
        *_verdict(cautions + _cautions(parameters, fit.variances)),
        OverallTest("chi-squared", ratio, df, np.inf, float(chdtrc(df, ratio))),
        estimates.means(expit),
        estimates.contrasts(),
        _variances(parameters, fit.variances),
    )


def _linear_model(
    rows: pd.DataFrame, measure: str, named: Sequence[str] | None, *, logged: bool
) -> ModelResult:
    error_term(compared_groups(rows, measure, "system"), measure)  # refuses constant values
    design, terms, layout, values = _sample(rows, measure, named)
    systems = len(design.systems)
    slopes = [factor for factor in FACTORS if factor in terms and f"{factor}:system" in terms]
    parameters = Parameters(design, terms, correlated=slopes if systems == 2 else ())
    formula = f"{f'log({measure})' if logged else measure} ~ system + {parameters.formula()}"
    try:
        with one_thread():
            fit = fit_linear(layout, parameters, np.log(values) if logged else values)
            inference, residuals = Satterthwaite.of(fit), Residuals(fit)
            own, epsilon = None, 1.0
            if named is None and systems > 2:  # two systems have the model to themselves
                own, epsilon = residuals.unequal_variation(fit)
    except (FitFailed, LinAlgError) as failure:
        return _failed(formula, len(values), failure)

    test = inference.f_test(fit.means, design.counts)
    status, note = _verdict(_cautions(parameters, fit.values))
    corrected = float(fdtrc(test.df1 * epsilon, test.df2 * epsilon, test.statistic))
    if corrected > test.p:
        note += (
            " Some systems vary more than others, so the test's p is corrected by Greenhouse and "
            f"Geisser's ε = {bounded(epsilon)}. Without that, {p_clause(test.p)}."
        )
    estimates = Estimates(design.systems, fit.means, inference.covariance, inference.df)
    return ModelResult(
        formula,
        len(values),
        status,
        note,
        test._replace(p=max(test.p, corrected)),
        estimates.means(np.exp if logged else lambda shares: shares.clip(0, 1)),
        estimates.contrasts(own, ratios=logged),
        _variances(parameters, fit.values, fit.variance),
        epsilon if corrected > test.p else 1.0,
        residuals,
    )


def _rows(trials: pd.DataFrame, measure: str) -> pd.DataFrame:
    labels = [*INTERCEPTS, "system"]
    if missing := [name for name in (*labels, measure) if name not in trials]:
        raise InputError(*(f"The trials have no column '{name}'." for name in missing))
    rows = trials.filter([*labels, measure, "scene"]).dropna(subset=labels).astype({measure: float})
    if np.isinf(rows[measure]).any():
        raise InputError(f"Column '{measure}' holds an infinite value.")
    return rows


def _require_both(rows: pd.DataFrame, measure: str, *outcomes: str) -> None:
    """`outcomes` puts 0 and 1 in words."""
    rows = rows.dropna(subset=measure)
    require_levels(rows, measure, "system")
    if not rows[measure].isin((0, 1)).all():
        raise InputError(f"Column '{measure}' must hold only 0 and 1.")
    if rows[measure].nunique() == 1:
        raise NotEstimable(f"every {outcomes[int(rows[measure].iloc[0])]}.")


def _sample(rows: pd.DataFrame, measure: str, named: Sequence[str] | None) -> _Sample:
    known = rows[measure].notna().to_numpy()
    design = Coding.of(rows[known])
    terms = design.chosen_terms(named)
    # Trials without a value still show who shares a list, which keeps the equations small.
    block = find_blocks(design if known.all() else Coding.of(rows))[known]
    return _Sample(design, terms, Layout(design, terms, block), rows[measure].to_numpy()[known])


def _failed(formula: str, trials: int, failure: Exception) -> ModelResult:
    reason = failure if isinstance(failure, FitFailed) else "its equations have no solution"
    return ModelResult(formula, trials, "failed", f"The model could not be fitted: {reason}.")


def _separated(design: Coding, rates: Floats) -> list[Caution]:
    return [
        (
            "separated",
            f"There were no {lacking} with {listing(names)}. Such a system counts in the overall "
            "test, but its odds have no finite estimate, so it is in none of the pairs.",
        )
        for rate, lacking in ((1, "errors"), (0, "right answers"))
        if (names := [str(design.systems[index]) for index in np.flatnonzero(rates == rate)])
    ]


def _cautions(parameters: Parameters, values: Floats) -> list[Caution]:
    cautions: list[Caution] = [
        (
            "simplified",
            f"There is only one {factor}, so the result may not hold for other {factor}s.",
        )
        for factor in INTERCEPTS
        if parameters.design.levels(factor) == 1
    ]
    zeros = parameters.at_zero(values)
    flat = [factor for factor in parameters.correlated if f"{factor}:system" in zeros]
    gone = [term.replace(":", " × ") for term in zeros if term.removesuffix(":system") not in flat]
    reasons = [f"the variance by {listing(gone)} was estimated as zero"] if gone else []
    if flat:
        reasons.append(f"the slopes by {listing(flat)} are zero or follow from the intercepts")
    if reasons:
        sentences = (
            f"The fit is singular: {', and '.join(reasons)}. "
            "The tests are in effect those of that simpler model."
        )
        cautions.append(("singular", sentences))
    return cautions


def _verdict(cautions: list[Caution]) -> Caution:
    """The status of the first caution, and the sentences of all."""
    if not cautions:
        return "sound", "The fit converged, with every variance above zero."
    return cautions[0][0], " ".join(sentence for _, sentence in cautions)


def _variances(
    parameters: Parameters, values: Floats, residual: float | None = None
) -> pd.DataFrame:
    design = parameters.design
    rows = [
        (term, design.levels(term), variance * (residual or 1))
        for term, variance in parameters.variances(values).items()
    ]
    if residual:
        rows.append(("residual", len(design.system), residual))
    return pd.DataFrame([(*row, np.sqrt(row[-1])) for row in rows], columns=VARIANCE_COLUMNS)
