"""The logistic mixed model, by maximum likelihood under Laplace's approximation, as in glmer."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit, log_expit, logit

from ..stats.studentized import Floats
from .equations import Equations
from .layout import Layout
from .optimiser import MOST_HALVINGS, MOST_STEPS, FitFailed, Point, RanAway, minimise
from .parameters import Parameters

CERTAIN_LOG_ODDS = 40.0  # stands in for infinity
MODE_TOLERANCE = 1e-8  # in log-odds

# Where errors are rare and a level has few trials, Laplace's approximation rewards ever larger
# variances and coefficients, until every system seems flawless and no test can find anything.
LARGEST_CREDIBLE_VARIANCE = 2.5**2
LARGEST_VARIANCE = 20.0**2


@dataclass(frozen=True)
class Problem:
    """A system's log-odds are its `offset` plus its row of `fixed` times the coefficients.

    With `at_mode`, the coefficients are found together with the random effects, as under lme4's
    `nAGQ = 0`. That is a little biased towards zero, but they cannot run away.
    """

    layout: Layout
    parameters: Parameters
    correct: Floats
    fixed: Floats
    offset: Floats
    at_mode: bool = False

    def log_odds(self, coefficients: Floats) -> Floats:
        """Each trial's, before its random effects."""
        return (self.offset + self.fixed @ coefficients)[self.layout.system]

    def totals(self, by_trial: Floats) -> Floats:
        """The sum over each coefficient's trials."""
        return np.bincount(self.layout.system, by_trial) @ self.fixed


class _Guess(NamedTuple):
    coefficients: Floats
    effects: Floats  # each trial's summed random effects
    dual: Floats  # their covariance times this gives `effects`, so the product is their penalty


class Laplace(Point):
    """The model at given `values`: the variances, then the coefficients unless `at_mode`."""

    def __init__(self, problem: Problem, values: Floats, start: Floats) -> None:
        """`start` is a guess at each trial's log-odds."""
        self.problem, self.values = problem, values
        self.variances, self.coefficients = np.split(values, [len(problem.parameters.start)])
        self._find_mode(start)

    def at(self, values: Floats) -> Self:
        return type(self)(self.problem, values, self._log_odds)

    @cached_property
    def gradient(self) -> Floats:
        problem, equations, posterior = self.problem, self._equations, self._equations.posterior()
        # The determinant also changes through the weights, because the mode moves.
        by_mode = equations.leverages(posterior) * (1 - 2 * expit(self._log_odds))
        drift = self._solve(by_mode[:, None])[:, 0]
        by_scale = equations.determinant_gradient(posterior)
        traces = problem.parameters.gradient(self.variances, by_scale)
        by_variance = traces + (drift - self._residuals) @ self._directions
        by_coefficient = problem.totals(drift - 2 * self._residuals)
        return np.concatenate([by_variance, by_coefficient])[: len(self.values)]

    def curvature(self) -> Floats:
        """The average information of the linear model that approximates this one at the mode."""
        by_variance = self._directions.T @ self._solve(self._directions)
        if self.problem.at_mode:
            return by_variance
        return np.asarray(block_diag(by_variance, 2 * self.information()))

    def information(self) -> Floats:
        """The inverse covariance of the coefficients, with the variances taken as known."""
        return self.problem.fixed.T @ self._equations.information @ self.problem.fixed

    @cached_property
    def _directions(self) -> Floats:
        return self.problem.parameters.directions(self.variances, self._residuals)

    def _solve(self, columns: Floats) -> Floats:
        """The inverse covariance times `columns`, less what coefficients at the mode take up."""
        return self._equations.solve(columns, self.problem.fixed if self.problem.at_mode else None)

    def _find_mode(self, log_odds: Floats) -> None:
        """Newton's method for the likeliest random effects, halving steps that overshoot."""
        problem, nothing = self.problem, np.zeros(len(log_odds))
        scales = problem.parameters.scales(self.variances)
        start = np.zeros(problem.fixed.shape[1]) if problem.at_mode else self.coefficients
        guess = _Guess(start, nothing, nothing)
        lowest = self._penalised(guess)
        for _ in range(MOST_STEPS):
            chance = expit(log_odds)
            weights = chance * expit(-log_odds)
            self._log_odds, self._residuals = log_odds, problem.correct - chance
            self._equations = Equations(problem.layout, scales, weights)
            target = self._newton(weights)
            if np.abs(self._predicted(target) - log_odds).max() < MODE_TOLERANCE:
                self.coefficients = target.coefficients
                self.deviance = self._penalised(target) + self._equations.log_determinant
                return
            for _ in range(MOST_HALVINGS):
                if (reached := self._penalised(target)) <= lowest * (1 + 1e-10):
                    guess, lowest = target, reached
                    break
                target = _Guess(*((new + old) / 2 for new, old in zip(target, guess, strict=True)))
            log_odds = self._predicted(guess)
        raise FitFailed("the random effects did not settle")

    def _newton(self, weights: Floats) -> _Guess:
        """The solution of the linear model that approximates this one at the present log-odds."""
        problem = self.problem
        known = np.zeros(problem.fixed.shape[1]) if problem.at_mode else self.coefficients
        weighted = weights * (self._log_odds - problem.log_odds(known)) + self._residuals
        found, fitted = self._equations.estimate(
            weighted[:, None], problem.fixed if problem.at_mode else None
        )
        effects, dual = fitted[:, 0], weighted - weights * fitted[:, 0]
        if not problem.at_mode:
            return _Guess(known, effects, dual)
        return _Guess(
            found[:, 0], effects - (problem.fixed @ found)[problem.layout.system, 0], dual
        )

    def _predicted(self, guess: _Guess) -> Floats:
        return self.problem.log_odds(guess.coefficients) + guess.effects

    def _penalised(self, guess: _Guess) -> float:
        signed = (2 * self.problem.correct - 1) * self._predicted(guess)
        return float(guess.effects @ guess.dual - 2 * log_expit(signed).sum())


def fit_logistic(
    layout: Layout, parameters: Parameters, correct: Floats, rates: Floats
) -> tuple[Laplace, float]:
    """Fit log-odds for the systems whose `rates` of right answers are neither 0 nor 1.

    The others' likeliest log-odds are infinite. The likelihood ratio against a model without
    systems, which is returned too, is still defined then. A Wald test is not.
    """
    finite = (rates > 0) & (rates < 1)
    offset = np.where(finite, 0, CERTAIN_LOG_ODDS * (2 * rates - 1))
    full, null = (
        Problem(layout, parameters, correct, np.eye(len(rates))[:, finite], offset),
        Problem(layout, parameters, correct, np.ones((len(rates), 1)), np.zeros(len(rates))),
    )
    try:
        return _compare(full, null, LARGEST_CREDIBLE_VARIANCE)
    except RanAway:
        return _compare(replace(full, at_mode=True), replace(null, at_mode=True), LARGEST_VARIANCE)


def _compare(full: Problem, null: Problem, largest_variance: float) -> tuple[Laplace, float]:
    fit = _fit(null, null.parameters.start, largest_variance)
    without, variances = fit.deviance, fit.variances
    del fit  # its equations can be large
    fit = _fit(full, variances, largest_variance)
    return fit, max(float(without - fit.deviance), 0.0)


def _fit(problem: Problem, start: Floats, largest_variance: float) -> Laplace:
    parameters = problem.parameters
    trials = problem.totals(np.ones(len(problem.correct)))
    coefficients = logit(problem.totals(problem.correct) / trials)
    sought = coefficients[:0] if problem.at_mode else coefficients
    unbounded = np.full(len(sought), np.inf)
    return minimise(
        Laplace(problem, np.append(start, sought), problem.log_odds(coefficients)),
        np.append(parameters.lower, -unbounded),
        np.append(parameters.all_at(largest_variance), unbounded),
    )
