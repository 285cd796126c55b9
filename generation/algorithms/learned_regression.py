"""Logistic regressions, one an attribute, that share some weights and set their own shrinkage.

Each group of an attribute's own weights has a normal prior, whose variance is re-estimated from
the data (MacKay's evidence approximation). So an attribute whose use does not depend on, say, the
scene loses its scene weights, and no penalty has to be tuned for a corpus.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

type Floats = NDArray[np.float64]
type Bools = NDArray[np.bool_]

NEWTON_STEPS = 11
ADAPTING = range(4, 9)  # the steps after which the priors move: weights settle before and after
TRUST = 0.3  # a starting prior counts as this many well-determined weights


class Group(NamedTuple):
    """Features, one a column, whose weights start with a prior of standard deviation `sd`."""

    columns: Floats | Bools
    sd: float


class Regressors(NamedTuple):
    """The features of one attribute. `offset` is added to the log odds, and is not fitted."""

    offset: Floats
    shared: Floats
    own: Floats
    groups: NDArray[np.intp]  # the group of each of the own columns

    def where(self, rows: Bools) -> Regressors:
        return Regressors(self.offset[rows], self.shared[rows], self.own[rows], self.groups)


def design(offset: Floats, shared: Sequence[Group], own: Sequence[Group]) -> Regressors:
    """Join groups, scaled so that all priors start as standard normals. One row stands for all."""

    def joined(groups: Sequence[Group]) -> Floats:
        every_row = np.ones((len(offset), 1))
        return np.hstack([columns * sd * every_row for columns, sd in groups])

    widths = [columns.shape[1] for columns, _ in own]
    return Regressors(offset, joined(shared), joined(own), np.repeat(np.arange(len(own)), widths))


@dataclass(frozen=True)
class Weights:
    """The weights that all attributes share, and each one's own."""

    shared: Floats
    own: Sequence[Floats]

    def log_odds(self, features: Regressors, attribute: int) -> Floats:
        return features.offset + features.shared @ self.shared + features.own @ self.own[attribute]

    def effect(self, shared: Sequence[Group], own: Sequence[Group], attribute: int) -> Floats:
        """What the first groups of a design add to the log odds, without joining them. An
        attribute beyond those that were fitted has only the shared weights."""
        total = np.zeros(1)
        fitted = [self.shared, *self.own[attribute : attribute + 1]] if self.own else []
        for groups, weights in zip((shared, own), fitted, strict=False):
            end = 0
            for columns, sd in groups:
                start, end = end, end + columns.shape[1]
                total = total + columns @ (sd * weights[start:end])
        return total

    def halfway_to(self, other: Weights) -> Weights:
        own = [(a + b) / 2 for a, b in zip(self.own, other.own, strict=True)]
        return Weights((self.shared + other.shared) / 2, own)


def fit(designs: Sequence[Regressors], outcomes: Sequence[Bools]) -> Weights:
    """The most probable weights, given a design and its outcomes for each attribute."""
    width = designs[0].shared.shape[1] if designs else 0
    weights = Weights(np.zeros(width), [np.zeros(len(each.groups)) for each in designs])
    priors = [np.ones(len(each.groups)) for each in designs]

    def loss(weights: Weights) -> float:
        total = weights.shared @ weights.shared / 2
        for at, (features, outcome) in enumerate(zip(designs, outcomes, strict=True)):
            log_odds = weights.log_odds(features, at)
            total += np.logaddexp(0, np.where(outcome, -log_odds, log_odds)).sum()
            total += (weights.own[at] ** 2 / priors[at]).sum() / 2
        return float(total)

    for step in range(NEWTON_STEPS):
        proposal, variances = _newton_step(designs, outcomes, weights, priors)
        limit = loss(weights) + 1e-6
        while loss(proposal) > limit:  # far from the optimum, a full step overshoots
            proposal = weights.halfway_to(proposal)
        weights = proposal
        if step in ADAPTING:
            priors = list(map(_adapted, designs, priors, weights.own, variances, strict=True))
    return weights


def _newton_step(
    designs: Sequence[Regressors],
    outcomes: Sequence[Bools],
    weights: Weights,
    priors: Sequence[Floats],
) -> tuple[Weights, list[Floats]]:
    """Better weights, and the posterior variances of the own ones.

    Attributes meet only in the shared weights. Eliminating each one's own weights first (a Schur
    complement) keeps every matrix small, however many attributes there are.
    """
    curvature, gradient = np.eye(len(weights.shared)), -weights.shared
    eliminated = []
    for at, (features, outcome, prior) in enumerate(zip(designs, outcomes, priors, strict=True)):
        shared, own = features.shared, features.own
        p = expit(weights.log_odds(features, at))
        error, information = outcome - p, p * (1 - p)
        weighted = own.T * information
        inverse = np.linalg.inv(weighted @ own + np.diag(1 / prior))
        crossed = weighted @ shared
        coupling = inverse @ crossed
        own_gradient = own.T @ error - weights.own[at] / prior
        curvature += (shared.T * information) @ shared - crossed.T @ coupling
        gradient += shared.T @ error - coupling.T @ own_gradient
        eliminated.append((weights.own[at] + inverse @ own_gradient, coupling, inverse.diagonal()))
    covariance = np.linalg.inv(curvature)
    step = covariance @ gradient
    return (
        Weights(weights.shared + step, [alone - link @ step for alone, link, _ in eliminated]),
        [alone + (link @ covariance * link).sum(axis=1) for _, link, alone in eliminated],
    )


def _adapted(features: Regressors, prior: Floats, weights: Floats, variances: Floats) -> Floats:
    """Each group's mean square weight, counting only weights that the data determine."""
    squares = np.bincount(features.groups, weights**2)
    determined = np.bincount(features.groups, 1 - variances / prior)
    return ((squares + TRUST) / (determined + TRUST))[features.groups]
