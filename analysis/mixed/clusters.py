"""How far a difference between two systems can be trusted, judged by those two systems alone.

The model gives all systems one variance by scene, one by participant and one residual. An erratic
system, or one that fails often, has more than that, and pairs that hold it would be found too
readily. So a pair's variance is taken from its own residuals, summed within participants and
within scenes: a two-way cluster-robust variance. It needs no fit of its own.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import csc_array
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from ..stats.groups import ALPHA, NOISE
from ..stats.studentized import Floats, studentized_range_critical, studentized_range_sf
from .design import Codes, unit_of
from .parameters import Parameters

CLUSTERS_AT_ONCE = 20_000
NEITHER = 2  # the side of a trial that belongs to neither system of a pair


class Spread(NamedTuple):
    """The variance of some differences, and its degrees of freedom."""

    variance: Floats
    df: Floats

    def among(self, means: np.ndarray) -> Spread:
        """Where it is of all pairs: those of only these means."""
        return Spread(*(part[np.ix_(means, means)] for part in self))

    def p_values(self, differences: Floats, systems: int) -> Floats:
        """Tukey's, for the z that has each t's tail. His range on the pair's few df would assume
        one error term for all pairs, and find 7% false pairs among 15 systems."""
        z = -ndtri(stdtr(self.df, -np.abs(differences) / np.sqrt(self.variance)))
        return studentized_range_sf(np.sqrt(2) * z, systems, np.inf)

    def margins(self, systems: int) -> Floats:
        """The smallest differences that `p_values` finds."""
        z = studentized_range_critical(ALPHA, systems, np.inf) / np.sqrt(2)
        return -stdtrit(self.df, ndtr(-z)) * np.sqrt(self.variance)


class Clustering(NamedTuple):
    """Each trial's cluster, and its residuals: trial x study."""

    level: Codes
    residuals: Floats

    def scatter(self, weights: Floats) -> Floats:
        """For one study: the products of the clusters' weighted residuals, column by column."""
        summing = self._summing(self.residuals[:, 0]).tocsr()
        starts = range(0, self.level.max() + 1, CLUSTERS_AT_ONCE)
        parts = (summing[at : at + CLUSTERS_AT_ONCE] @ weights for at in starts)
        return np.array([sums.T @ sums for sums in parts], float).sum(axis=0)

    def of_pairs(self, weights: Floats, system: Codes) -> Spread:
        """For one study, and a column of `weights` for each system's mean: system x system."""
        scatter = self.scatter(weights)
        own, shape = weights[np.arange(len(system)), system], (self.level.max() + 1, len(scatter))
        shares = csc_array((own**2, (self.level, system)), shape)
        squares = scatter.diagonal() + scatter.diagonal()[:, None] - 2 * scatter
        return _corrected(squares, shares.sum(0), (shares.T @ shares).toarray())

    def of_difference(self, weights: Floats, side: Codes) -> Spread:
        """For each study, the one difference that has these `weights`: side 0 against side 1."""
        sums = self._summing(weights) @ self.residuals
        squares = np.einsum("cs,cs->s", sums, sums)
        shares = np.array(
            [np.bincount(self.level, weights**2 * (side == at)) for at in (0, 1)], float
        )
        variance, df = _corrected(squares[:, None, None], shares.sum(1), shares @ shares.T)
        return Spread(variance[:, 0, 1], np.full(len(squares), df[0, 1]))

    def among(self, trials: Codes, weights: Floats, side: Codes) -> Self:
        """For one study: only these trials, each side around its own weighted mean."""
        residuals = self.residuals[trials, 0]
        means = np.bincount(side, weights * residuals) / np.bincount(side, weights)
        return type(self)(pd.factorize(self.level[trials])[0], (residuals - means[side])[:, None])

    def _summing(self, values: Floats) -> csc_array:
        shape = (self.level.max() + 1, len(values))
        return csc_array((values, self.level, np.arange(len(values) + 1)), shape)


def clusterings(
    parameters: Parameters, values: Floats, deviations: Floats, residuals: Floats
) -> dict[str, Clustering]:
    """The ways to cluster a fit's trials: by each factor in the model, and by their crossings.

    `deviations` are from the systems' means, and `residuals` from the random effects as well.
    """
    codes = parameters.design.codes
    people = parameters.effects(values, residuals, ["participant"])
    things = parameters.effects(values, residuals, ["item", "scene"])
    # A clustering keeps its own factor's effects. The other factor's would only be noise in it.
    by_thing = deviations - people
    neither = by_thing - things
    found = {
        "trial": Clustering(np.arange(len(neither)), neither),
        "participant": Clustering(codes["participant"], deviations - things),
    }
    modelled = set(map(unit_of, parameters.terms))
    for factor in ("item", "scene") if "scene" in modelled else ("item",):
        found[factor] = Clustering(codes[factor], by_thing)
        found[f"participant:{factor}"] = Clustering(parameters.design.meetings[factor], neither)
    return found


def combined(spreads: Mapping[str, Spread]) -> Spread:
    """The largest variance that any clustering gives, since no source of variation is negative."""
    variances, dfs = np.moveaxis(np.array(list(_candidates(spreads))), 1, 0)
    # Where two clusterings are the same, rounding must not choose between their df.
    largest = (variances >= variances.max(0) * (1 - 1e-9)).argmax(0)[None]
    variance, df = (np.take_along_axis(each, largest, 0)[0] for each in (variances, dfs))
    return Spread(np.maximum(variance, NOISE**2), df)


def _candidates(spreads: Mapping[str, Spread]) -> Iterator[Spread]:
    yield from (spread for name, spread in spreads.items() if ":" not in name)
    for name in (name for name in spreads if ":" in name):
        # Trials that share both factors are in both sums, so they are taken out once.
        first, second, both = (spreads[part] for part in (*name.split(":"), name))
        variance = first.variance + second.variance - both.variance
        doubt = sum(part.variance**2 / part.df for part in (first, second, both))
        with np.errstate(invalid="ignore"):
            df = np.fmax(variance**2 / doubt, np.minimum(first.df, second.df))
        yield Spread(variance, df)


def _corrected(squares: Floats, totals: Floats, products: Floats) -> Spread:
    """Residuals are too small by the share of each system's mean that one cluster decides.

    A cluster's share is its sum of squared weights. Their `totals` are by system, and their
    `products` system x system.
    """
    both, alone = totals + totals[:, None], products.diagonal()
    with np.errstate(invalid="ignore", divide="ignore"):
        kept = 1 - (alone / totals + (alone / totals)[:, None]) / both
        clusters = both**2 / (alone + alone[:, None] + 2 * products)
        variance = np.where(kept > 1e-9, squares / kept, 0)
    return Spread(variance, np.fmax(clusters * kept, 1))
