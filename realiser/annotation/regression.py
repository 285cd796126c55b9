"""A logistic regression on named features, whose weights start from a guess and not from zero."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.sparse import csr_array
lazy from scipy.special import expit


class Case(NamedTuple):
    evidence: Sequence[float]  # the same few numbers for every case
    kind: Hashable  # each has its own weights for the features
    features: Mapping[Hashable, float]  # each as large as its weight's prior standard deviation


class Regression:
    """`guess` has the weights of the evidence before any example, and `sd` their uncertainty."""

    def __init__(
        self, examples: Sequence[tuple[Case, bool]], guess: Sequence[float], sd: float
    ) -> None:
        self._guess, self._sd = np.array(guess, float), sd
        self._places: dict[Hashable, dict[Hashable, int]] = {}
        size = len(guess)
        for (_, kind, features), _ in examples:
            places = self._places.setdefault(kind, {})
            for name in features:
                if name not in places:
                    places[name], size = size, size + 1
        self._weights = np.zeros(size)
        if not examples:
            return
        offset, matrix = self._design([case for case, _ in examples])
        signs = np.where([outcome for _, outcome in examples], 1, -1)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            margins = signs * (offset + matrix @ weights)
            gradient = weights - matrix.T @ (signs * expit(-margins))
            return np.logaddexp(0, -margins).sum() + (weights**2).sum() / 2, gradient

        found = minimize(loss, self._weights, jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
        self._weights = found.x

    def chances(self, cases: Sequence[Case]) -> list[float]:
        if not cases:
            return []
        offset, matrix = self._design(cases)
        return expit(offset + matrix @ self._weights).tolist()

    def _design(self, cases: Sequence[Case]) -> tuple[np.ndarray, csr_array]:
        columns, values, starts = [], [], [0]
        for evidence, kind, features in cases:
            places = self._places.get(kind, {})
            known = [name for name in features if name in places]
            columns += [*range(len(evidence)), *map(places.__getitem__, known)]
            values += [*(self._sd * one for one in evidence), *map(features.__getitem__, known)]
            starts.append(len(columns))
        matrix = csr_array((values, columns, starts), shape=(len(cases), len(self._weights)))
        return np.array([case.evidence for case in cases], float) @ self._guess, matrix
