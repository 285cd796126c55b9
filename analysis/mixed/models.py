"""The mixed models, from a table of trials to a result that says how sound it is."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import LinAlgError, helmert, inv
from scipy.special import chdtrc, expit

from ...errors import InputError
from ...frozen.factors import MOST_CELLS, MOST_FACTORS, ONLY_SYSTEM, noun_for
from ..render.numbers import bounded, listing, p_clause
from ..stats.groups import NotEstimable, cell_moments, error_term, observed, require_levels
from ..stats.studentized import Floats
from .design import INTERCEPTS, UNITS, Coding, unit_of
from .factorial import effects_of, empty_cells
from .hypotheses import one_way
from .layout import Layout, best_layout, find_blocks
from .linear import OverallTest, Satterthwaite, fit_linear
from .logistic import fit_logistic
from .optimiser import FitFailed
from .parameters import Parameters
from .residuals import Residuals, Unevenness
from .result import VARIANCE_COLUMNS, Estimates, ModelResult, Status
from .threads import one_thread

Caution = tuple[Status, str]

MOST_NAMED = 5  # empty cells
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
    trials: pd.DataFrame,
    measure: str = "rt_ms",
    *,
    terms: Sequence[str] | None = None,
    factors: Sequence[str] = ONLY_SYSTEM,
) -> ModelResult:
    """Model log time by system, or by other crossed `factors`, with F tests on Satterthwaite's df.

    `trials` needs participant, item, the factors and `measure`, and may have scene. Rows with a
    value missing are left out. By default the model has every random term that the design supports,
    and the tests of a single factor allow for levels that vary unequally. With `terms`, they are
    that model's plain ones. Raises `NotEstimable` if the design cannot answer the question.
    """
    rows = _rows(trials, measure, factors)
    if (rows[measure] <= 0).any():
        raise InputError(f"Column '{measure}' holds a time of zero or less.")
    return _linear_model(rows, measure, factors, terms, np.exp)


def success_model(
    trials: pd.DataFrame,
    measure: str = "success",
    *,
    terms: Sequence[str] | None = None,
    factors: Sequence[str] = ONLY_SYSTEM,
) -> ModelResult:
    """Model a column of 0 and 1, as `time_model` does log time.

    Being linear in the share, it also serves a system that never fails.
    """
    rows = _rows(trials, measure, factors)
    require_levels(rows.dropna(subset=measure), measure, *factors)
    _require_both(rows, measure, "trial failed", "trial succeeded")
    return _linear_model(rows, measure, factors, terms, lambda shares: shares.clip(0, 1))


def rating_model(
    trials: pd.DataFrame,
    measure: str,
    *,
    terms: Sequence[str] | None = None,
    factors: Sequence[str] = ONLY_SYSTEM,
) -> ModelResult:
    """Model the points of a scale as equally far apart, as `time_model` does log time."""
    return _linear_model(_rows(trials, measure, factors), measure, factors, terms, np.asarray)


def accuracy_model(
    trials: pd.DataFrame,
    measure: str = "correct",
    *,
    terms: Sequence[str] | None = None,
    factors: Sequence[str] = ONLY_SYSTEM,
) -> ModelResult:
    """Model the log-odds of a right answer by system, with a likelihood-ratio test, as glmer does.

    The arguments are as for `time_model`, but it takes one factor. A system with no errors, or no
    right answers, counts in the test, but has no row among the means and contrasts.
    """
    rows = _rows(trials, measure, factors)
    if len(factors) > 1:
        raise NotEstimable("it takes one factor only.")
    require_levels(rows.dropna(subset=measure), measure, *factors)
    _require_both(rows, measure, "answer was wrong", "answer was right")
    design, terms, layout, correct = _sample(rows, measure, factors, terms)
    rates = np.bincount(design.system, correct) / design.counts
    systems = [name for name, rate in zip(design.systems, rates, strict=True) if 0 < rate < 1]
    if not systems:
        raise NotEstimable(f"each {noun_for(factors)}'s answers were all right or all wrong.")
    parameters = Parameters(design, terms)
    formula = f"{measure} ~ {factors[0]} + {parameters.formula()}"
    try:
        with one_thread():
            fit, ratio = fit_logistic(layout, parameters, correct, rates)
            covariance = inv(fit.information())
    except (FitFailed, LinAlgError) as failure:
        return _failed(formula, len(correct), failure)

    cautions = _separated(design, rates)
    if fit.problem.at_mode:
        cautions.append(("simplified", AT_MODE))
    estimates = Estimates(
        systems, fit.coefficients, covariance, lambda rows: np.full(len(rows), np.inf), expit
    )
    df = len(rates) - 1
    return ModelResult(
        formula,
        len(correct),
        *_verdict(cautions + _cautions(parameters, fit.variances)),
        OverallTest("chi-squared", ratio, df, np.inf, float(chdtrc(df, ratio))),
        estimates.means(),
        estimates.contrasts(),
        _variances(parameters, fit.variances),
    )


def _linear_model(
    rows: pd.DataFrame,
    measure: str,
    factors: Sequence[str],
    named: Sequence[str] | None,
    to_response: Callable[[Floats], Floats],
) -> ModelResult:
    known = observed(rows, measure, *factors)
    require_levels(known, measure, *factors)
    error_term(cell_moments(known, measure, *factors), measure)  # refuses constant values
    design, terms, layout, values = _sample(rows, measure, factors, named)
    systems, logged, is_factorial = len(design.systems), to_response is np.exp, len(factors) > 1
    slopes = [unit for unit in UNITS if unit in terms and design.finest(unit) in terms]
    parameters = Parameters(design, terms, slopes if systems == 2 and not is_factorial else ())
    response = f"log({measure})" if logged else measure
    formula = f"{response} ~ {' * '.join(factors)} + {parameters.formula()}"
    try:
        with one_thread():
            fit = fit_linear(layout, parameters, np.log(values) if logged else values)
            inference = Satterthwaite.of(fit)
            cells = Estimates(
                design.systems, fit.means, inference.covariance, inference.df, to_response, logged
            )
            result = ModelResult(
                formula,
                len(values),
                *_verdict(_incomplete(design) + _cautions(parameters, fit.values)),
                inference.f_test(fit.means, one_way(design)),
                cells.means(),
                variances=_variances(parameters, fit.values, fit.variance),
            )
            # Two systems have the model to themselves.
            uneven = Unevenness(fit) if named is None and systems > 2 else None
            if is_factorial:
                return _with_effects(result, design, cells, inference, uneven)
            return _with_pairs(replace(result, residuals=Residuals(fit)), design, cells, uneven)
    except (FitFailed, LinAlgError) as failure:
        return _failed(formula, len(values), failure)


def _with_pairs(
    result: ModelResult, design: Coding, cells: Estimates, uneven: Unevenness | None
) -> ModelResult:
    if not (uneven and result.test):
        return replace(result, contrasts=cells.contrasts())
    own = uneven.of_pairs(np.eye(len(design.cells)), design.system)
    (test, epsilon), note = (
        result.test.corrected(uneven.epsilon(helmert(len(design.cells)))),
        result.note,
    )
    if epsilon < 1:
        note += (
            f" Some {noun_for(design.factors)}s vary more than others, so the test's p is "
            f"corrected by Greenhouse and Geisser's ε = {bounded(epsilon)}. Without that, "
            f"{p_clause(result.test.p)}."
        )
    return replace(result, test=test, note=note, contrasts=cells.contrasts(own), epsilon=epsilon)


def _with_effects(
    result: ModelResult,
    design: Coding,
    cells: Estimates,
    inference: Satterthwaite,
    uneven: Unevenness | None,
) -> ModelResult:
    caution = (
        " Some cells vary far more than others. So where it is more cautious, a pair's p and "
        "interval come from its own variation, and a test's p is corrected by Greenhouse and "
        "Geisser's ε."
    )
    effects = effects_of(design, cells, inference, uneven)
    return replace(result, effects=effects, note=result.note + caution * effects.is_uneven)


def _rows(trials: pd.DataFrame, measure: str, factors: Sequence[str]) -> pd.DataFrame:
    labels = [*INTERCEPTS, *factors]
    if isinstance(factors, str) or not 1 <= len(factors) <= MOST_FACTORS:
        raise InputError(f"Name from 1 to {MOST_FACTORS} factors, in a list.")
    if len({*UNITS, *factors, measure}) < len(UNITS) + len(factors) + 1 or ":" in "".join(factors):
        raise InputError("Each factor needs a column of its own, with no colon in its name.")
    if missing := [name for name in (*labels, measure) if name not in trials]:
        raise InputError(*(f"The trials have no column '{name}'." for name in missing))
    rows = trials.filter([*labels, measure, "scene"]).dropna(subset=labels).astype({measure: float})
    if np.isinf(rows[measure]).any():
        raise InputError(f"Column '{measure}' holds an infinite value.")
    if len(factors) > 1 and (cells := prod(rows[name].nunique() for name in factors)) > MOST_CELLS:
        raise NotEstimable(f"the factors have {cells:,} cells, where {MOST_CELLS} is the limit.")
    return rows


def _require_both(rows: pd.DataFrame, measure: str, *outcomes: str) -> None:
    """`outcomes` puts 0 and 1 in words."""
    values = rows[measure].dropna()
    if not values.isin((0, 1)).all():
        raise InputError(f"Column '{measure}' must hold only 0 and 1.")
    if values.nunique() == 1:
        raise NotEstimable(f"every {outcomes[int(values.iloc[0])]}.")


def _sample(
    rows: pd.DataFrame, measure: str, factors: Sequence[str], named: Sequence[str] | None
) -> _Sample:
    known = rows[measure].notna().to_numpy()
    design = Coding.of(rows[known], factors)
    terms = design.chosen_terms(named)
    # Trials without a value still show who shares a list, which keeps the equations small.
    block = find_blocks(design if known.all() else Coding.of(rows, factors), terms)[known]
    return _Sample(
        design, terms, best_layout(design, terms, block), rows[measure].to_numpy()[known]
    )


def _incomplete(design: Coding) -> list[Caution]:
    if len(design.factors) == 1 or not (empty := empty_cells(design)):
        return []
    named = listing([*empty[:MOST_NAMED], *["others"] * (len(empty) > MOST_NAMED)])
    sentences = (
        f"There are no values for {named}. Each test and mean is only of what can be "
        "estimated without such a cell, which may be nothing."
    )
    return [("simplified", sentences)]


def _failed(formula: str, trials: int, failure: Exception) -> ModelResult:
    reason = failure if isinstance(failure, FitFailed) else "its equations have no solution"
    return ModelResult(formula, trials, "failed", f"The model could not be fitted: {reason}.")


def _separated(design: Coding, rates: Floats) -> list[Caution]:
    return [
        (
            "separated",
            f"There were no {lacking} with {listing(names)}. Such a {noun_for(design.factors)} "
            "counts in the overall test, but its odds have no finite estimate, so it is in none of "
            "the pairs.",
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
    flat = [unit for unit in parameters.correlated if parameters.design.finest(unit) in zeros]
    gone = [term.replace(":", " × ") for term in zeros if unit_of(term) not in flat]
    reasons = [f"the variance by {listing(gone)} was estimated as zero"] if gone else []
    if flat:
        reasons.append(f"the slopes by {listing(flat)} are zero or follow from the intercepts")
    if reasons:
        sentences = (
            f"The fit is singular: {', and '.join(reasons)}. "
            "This is common, and the tests are in effect those of that simpler model."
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
