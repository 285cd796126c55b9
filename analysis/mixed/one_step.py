"""The linear models' tests on many simulated studies of one design, at a fraction of a fit each.

A simulation knows the true variances, so a single scoring step from them lands next to the REML
estimates. That step's matrices are the same for every study.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from ...frozen.factors import ONLY_SYSTEM
from ..stats.studentized import Floats
from .clusters import NEITHER, Spread, clusterings, combined
from .design import MOST_LEVELS_PER_FINER_LEVEL, Coding, crossed
from .hypotheses import type_three
from .layout import best_layout
from .linear import Reml, Satterthwaite
from .optimiser import bounded_step, with_ridge
from .parameters import Parameters

ROUNDING = 1e-6  # of values that were kept in single precision


class Summary(NamedTuple):
    """All that the tests need of some studies, which are the last axis of each part."""

    varies: np.ndarray
    means: Floats
    noise: Floats
    forms: Floats
    pair: Floats  # the variance and df of the first system against the last, if that is tested


class OneStepTests:
    """Of the `effect` of some factors. `variances` holds the true variance of each random term,
    and `residual` that of the noise."""

    def __init__(
        self,
        design: Coding,
        variances: Mapping[str, float],
        residual: float,
        effect: Sequence[str] = ONLY_SYSTEM,
    ) -> None:
        self._hypothesis = type_three(design, effect)
        parameters = Parameters(design, design.supported_terms())
        *seen, noise = _as_the_model_sees(parameters, variances, residual)
        truth = np.maximum(np.array(seen) / noise, parameters.lower)
        # Nothing that is used of this model depends on its response.
        response = np.arange(len(design.system), dtype=float)
        self._model = Reml(best_layout(design, parameters.terms), parameters, response, truth)
        self._expected = Satterthwaite.expected(self._model)
        systems = len(design.cells)
        self._has_pair = systems > 2 and len(design.factors) == 1
        self._contrast = np.eye(systems)[0] - np.eye(systems)[-1]
        self._weights = self._model.trial_weights(self._contrast[:, None])[:, 0]
        self._side = np.select([design.system == 0, design.system == systems - 1], [0, 1], NEITHER)

    def summary(self, values: Floats) -> Summary:
        """Of a study in each column. This is the long step, and several threads may take it."""
        model, pair = self._model, np.empty((0, values.shape[1]))
        means, residuals = model.fit(values)
        if self._has_pair:  # on its own variance, as in the report
            deviations = values - means.take(model.layout.system, axis=0)
            ways = clusterings(model.parameters, model.values, deviations, residuals).items()
            spreads = {name: way.of_difference(self._weights, self._side) for name, way in ways}
            pair = np.array(combined(spreads))
        return Summary(
            np.ptp(values, axis=0) > ROUNDING,
            means,
            np.einsum("ts,ts->s", values, residuals) / model.df,
            model.parameters.quadratic_forms(model.values, residuals),
            pair,
        )

    def p_values(self, summaries: Iterable[Summary]) -> Floats:
        """For each study: p of the F test, and adjusted p of the first system against the last.
        With two systems or several factors, the second row is the first again."""
        parts = [np.concatenate(part, axis=-1) for part in zip(*summaries, strict=True)]
        varies = Summary(*parts).varies  # a study without a single failure finds nothing
        found = np.ones((2, len(varies)))
        if varies.any():
            studies = Summary(*(part[..., varies] for part in parts))
            found[:, varies] = self._overall(studies)
            if self._has_pair:
                differences = self._contrast @ studies.means
                found[1, varies] = Spread(*studies.pair).p_values(differences, len(studies.means))
        return found

    def _overall(self, studies: Summary) -> Floats:
        model, expected, weights = self._model, self._expected, self._hypothesis
        steps = self._steps(model.traces - (studies.forms / studies.noise).T)
        covariances = expected.covariance + np.tensordot(steps, expected.slopes, 1)
        differences = (weights @ studies.means).T
        spreads = studies.noise[:, None, None] * (weights @ covariances @ weights.T)
        wald = (differences[:, None] @ np.linalg.solve(spreads, differences[..., None])).ravel()

        # A variance that is estimated as zero costs no degrees of freedom.
        free = model.parameters.are_free(model.values + steps)
        patterns, pattern = np.unique(free, axis=0, return_inverse=True)
        kept = [expected.restricted_to(which) for which in patterns]
        df = np.array([each.f_test(studies.means[:, 0], weights).df2 for each in kept])[pattern]
        return fdtrc(len(weights), df, wald / len(weights))

    def _steps(self, gradients: Floats) -> Floats:
        """Each study's scoring step. Only those that pass a bound are worked out one by one."""
        hessian, room = self._expected.hessian, self._model.parameters.lower - self._model.values
        steps = -np.linalg.solve(with_ridge(hessian), gradients.T).T
        for at in np.flatnonzero((steps < room).any(axis=1)):
            steps[at] = bounded_step(hessian, gradients[at], room)
        return steps


def _as_the_model_sees(
    parameters: Parameters, variances: Mapping[str, float], residual: float
) -> Floats:
    """The variance of each term in the model, then the residual's. A term that the design cannot
    tell from one of those is added to it."""
    design = parameters.design
    hosts = [*(design.codes[term] for term in parameters.terms), np.arange(len(design.system))]
    seen = np.array([*(variances[term] for term in parameters.terms), residual])
    for term in sorted(variances.keys() - set(parameters.terms)):
        likeness = [
            min(design.levels(term), host.max() + 1) / (crossed(design.codes[term], host).max() + 1)
            for host in hosts
        ]
        if max(likeness) > MOST_LEVELS_PER_FINER_LEVEL:
            seen[np.argmax(likeness)] += variances[term]
    return seen
