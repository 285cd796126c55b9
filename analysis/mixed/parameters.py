"""The parameters of the random terms, and the standard deviations that they stand for."""

from collections.abc import Collection, Iterator
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from ..stats.studentized import Floats
from .design import Coding, summing, unit_of

ZERO_VARIANCE = 1e-10  # the lower bound; at exactly 0 the standard deviation has no derivative
START_VARIANCE = 0.1
MANY_LEVELS = 10


class Parameters:
    """A term has one variance, relative to the residual's, unless its factor is `correlated`.

    Then the factor's intercept has a free loading for each system. For two systems, that and the
    factor's term by system make up every 2 x 2 covariance: lme4's `(system | factor)`.
    """

    def __init__(
        self, design: Coding, terms: tuple[str, ...], correlated: Collection[str] = ()
    ) -> None:
        self.design, self.terms, self.correlated = design, terms, correlated
        systems = len(design.systems)
        reach = [np.eye(systems) if term in correlated else np.ones((1, systems)) for term in terms]
        self._reach = np.concatenate(reach)  # parameter x system
        self._term = np.repeat(np.arange(len(terms)), [len(rows) for rows in reach])
        self._is_loading = np.array([terms[index] in correlated for index in self._term])
        self._sums = [summing(design.codes[term], design.levels(term)) for term in terms]
        self.start = self.all_at(START_VARIANCE)
        self.lower = np.where(self._is_loading, -np.inf, ZERO_VARIANCE)

    def starts(self) -> list[Floats]:
        """Where to search from. With few levels, a correlation can have an optimum at each end."""
        if all(self.design.levels(factor) >= MANY_LEVELS for factor in self.correlated):
            return [self.start]
        seconds = np.flatnonzero(self._is_loading)[1::2]
        starts = []
        for signs in product((1, -1), repeat=len(seconds)):
            starts.append(self.all_at(START_VARIANCE if min(signs) > 0 else 1))
            starts[-1][seconds] *= signs
        return starts

    def all_at(self, variance: float) -> Floats:
        """The values at which each term has this variance."""
        return np.where(self._is_loading, np.sqrt(variance), variance)

    def scales(self, values: Floats) -> dict[str, Floats]:
        """Each term's standard deviation under each system."""
        sds = np.where(self._is_loading, values, np.sqrt(np.abs(values)))[:, None] * self._reach
        return {term: sds[self._term == index].sum(0) for index, term in enumerate(self.terms)}

    def gradient(self, values: Floats, by_scale: dict[str, Floats]) -> Floats:
        """Turn a gradient in the `scales` into one in the parameters."""
        by_term = np.array([by_scale[term] for term in self.terms])
        summed = (by_term[self._term] * self._reach).sum(1)
        return summed / np.where(self._is_loading, 1, 2 * np.sqrt(np.abs(values)))

    def effects(self, values: Floats, residuals: Floats, terms: Collection[str]) -> Floats:
        """Each trial's predicted effects of some terms, from a fit's residuals: trial x column."""
        scales, effects = self.scales(values), np.zeros(residuals.shape)
        for term, sums in zip(self.terms, self._sums, strict=True):
            if term in terms and term in self.correlated:
                scale = scales[term][self.design.system, None]
                effects += scale * (sums.T @ (sums @ (scale * residuals)))
            elif term in terms:
                by_level = scales[term][0] ** 2 * (sums @ residuals)
                effects += by_level.take(self.design.codes[term], axis=0)
        return effects

    def directions(self, values: Floats, vector: Floats) -> Floats:
        """The derivative of the trials' covariance times `vector`: trial x parameter."""
        found = []
        for term, sums, sides in self._derivatives(values):
            level = self.design.codes[term]
            if sides:
                left, right = sides
                by_left, by_right = ((sums @ (side * vector))[level] for side in sides)
                found.append(left * by_right + right * by_left)
            else:
                found.append((sums @ vector)[level])
        return np.column_stack(found)

    def quadratic_forms(self, values: Floats, columns: Floats) -> Floats:
        """Each column's product with its own `directions`: parameter x column."""
        forms = []
        for _, sums, sides in self._derivatives(values):
            if sides:
                left, right = (sums @ (side[:, None] * columns) for side in sides)
                forms.append(2 * np.einsum("lc,lc->c", left, right))
            else:
                by_level = sums @ columns
                forms.append(np.einsum("lc,lc->c", by_level, by_level))
        return np.array(forms)

    def _derivatives(self, values: Floats) -> Iterator[tuple[str, csr_array, list[Floats]]]:
        """For each parameter: its term, and the matrix S that sums the term's levels.

        The covariance's derivative in a variance is S'S. A loading also has two sides, which weigh
        the trials, and its derivative is left S'S right + right S'S left.
        """
        system, scales = self.design.system, self.scales(values)
        for index, reach in zip(self._term, self._reach, strict=True):
            term = self.terms[index]
            sides = [reach[system], scales[term][system]] if term in self.correlated else []
            yield term, self._sums[index], sides

    def variances(self, values: Floats) -> dict[str, float]:
        """Each term's variance. Correlated slopes are split into what the two systems share, and
        half the variance of their difference, which is what the two terms mean without them."""
        scales = self.scales(np.where(self.are_free(values), values, 0))
        variances = {term: float(scale[0] * scale[1]) for term, scale in scales.items()}
        for factor in self.correlated:
            variances[factor] = max(variances[factor], 0)
            variances[self.design.finest(factor)] += float(np.ptp(scales[factor])) ** 2 / 2
        return variances

    def at_zero(self, values: Floats) -> list[str]:
        """The terms whose variance lies on its bound."""
        return [self.terms[index] for index in self._term[~self.are_free(values)]]

    def are_free(self, values: Floats) -> np.ndarray:
        return values > self.lower + ZERO_VARIANCE

    def formula(self) -> str:
        """The random part, as lme4 writes it."""
        slope = next(iter(self.design.factors))
        return " + ".join(
            f"({slope if term in self.correlated else 1} | {term})"
            for term in self.terms
            if term in self.correlated or unit_of(term) not in self.correlated
        )
