"""The linear models' tests on many simulated studies of one design, at a fraction of a fit each.

A simulation knows the true variances, so a single scoring step from them lands next to the REML
estimates. That step's matrices are the same for every study.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import fdtrc

from ...frozen.factors import ONLY_SYSTEM
from ..stats.studentized import Floats
from .clusters import NEITHER, clusterings, combined
from .design import MOST_LEVELS_PER_FINER_LEVEL, Coding, crossed
from .hypotheses import type_three
from .layout import best_layout
from .linear import Reml, Satterthwaite
from .optimiser import bounded_step
from .parameters import Parameters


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

    def p_values(self, values: Floats) -> tuple[Floats, Floats]:
        """For each column: p of the F test, and adjusted p of the first system against the last.
        With two systems or several factors, the second is the first again."""
        varies = np.ptp(values, axis=0) > 0  # a study without a single failure finds nothing
        found = np.ones((2, len(varies)))
        if varies.any():
            found[:, varies] = self._p_values(values if varies.all() else values[:, varies])
        return found[0], found[1]

    def _p_values(self, values: Floats) -> tuple[Floats, Floats]:
        model, expected = self._model, self._expected
        means, residuals = model.fit(values)
        noise = np.einsum("ts,ts->s", values, residuals) / model.df
        forms = model.parameters.quadratic_forms(model.values, residuals)
        gradients = model.traces - (forms / noise).T
        room = model.parameters.lower - model.values
        steps = np.array([bounded_step(expected.hessian, gradient, room) for gradient in gradients])
        covariances = expected.covariance + np.tensordot(steps, expected.slopes, 1)

        weights = self._hypothesis
        differences = (weights @ means).T
        spreads = noise[:, None, None] * (weights @ covariances @ weights.T)
        wald = (differences[:, None] @ np.linalg.solve(spreads, differences[..., None])).ravel()

        # A variance that is estimated as zero costs no degrees of freedom.
        free = model.parameters.are_free(model.values + steps)
        patterns, pattern = np.unique(free, axis=0, return_inverse=True)
        kept = [expected.restricted_to(which) for which in patterns]
        overall_df = np.array([each.f_test(means[:, 0], weights).df2 for each in kept])[pattern]
        overall = fdtrc(len(weights), overall_df, wald / len(weights))
        if len(means) == 2 or len(model.parameters.design.factors) > 1:
            return overall, overall
        return overall, self._pair_p_values(values, means, residuals)

    def _pair_p_values(self, values: Floats, means: Floats, residuals: Floats) -> Floats:
        """On the pair's own variance, as in the report."""
        model, systems = self._model, len(means)
        system, contrast = model.layout.system, np.eye(systems)[0] - np.eye(systems)[-1]
        weights = model.trial_weights(contrast[:, None])[:, 0]
        side = np.select([system == 0, system == systems - 1], [0, 1], NEITHER)
        ways = clusterings(model.parameters, model.values, values - means[system], residuals)
        own = combined({name: way.of_difference(weights, side) for name, way in ways.items()})
        return own.p_values(contrast @ means, systems)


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
