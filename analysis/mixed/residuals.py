"""What a linear model's residuals say about its systems: pair by pair, and as a whole."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy.special import chdtrc
lazy from scipy.stats import levene

from ..stats.groups import ALPHA
from ..stats.studentized import Floats
from .clusters import Clustering, Spread, clusterings, combined
from .design import Codes
from .linear import Reml

CLEAR = 0.001  # the p below which the cells of several factors are taken to vary unequally


def _clusterings_of(fit: Reml) -> dict[str, Clustering]:
    deviations = (fit.y - fit.means[fit.parameters.design.system])[:, None]
    return clusterings(fit.parameters, fit.values, deviations, fit.residuals[:, None])


class Unevenness:
    """How far a fit's systems, or cells, differ in how much they vary."""

    def __init__(self, fit: Reml) -> None:
        self._fit, self._design = fit, fit.parameters.design
        self._clusterings = _clusterings_of(fit)
        self._weights = fit.trial_weights(np.eye(len(fit.means)))

    def of_pairs(self, means: Floats, group: Codes) -> Spread:
        """The spread of the difference between each two rows of `means`, which combine cells.
        `group` gives the row that each trial belongs to."""
        weights = self._weights @ means.T
        ways = self._clusterings.items()
        return combined({name: way.of_pairs(weights, group) for name, way in ways})

    def is_clear(self, hypotheses: Iterable[Floats]) -> bool:
        """By Brown and Forsythe's test of the cells' residuals, or by John's of any hypothesis."""
        cells = [
            self._fit.residuals[self._design.system == at] for at in range(len(self._fit.means))
        ]
        with np.errstate(invalid="ignore", divide="ignore"):
            by_trial = levene(*cells).pvalue
        return bool(by_trial < CLEAR) or any(
            self.epsilon(one, CLEAR) < 1 for one in hypotheses if len(one) > 1
        )

    def epsilon(self, contrasts: Floats, alpha: float = ALPHA) -> float:
        """Greenhouse and Geisser's, over participants or over scenes, whichever is lower.

        Each counts only if John's test finds that the contrasts vary unequally there. Unlike
        Mauchly's, that test allows more systems than scenes.
        """
        root = np.linalg.cholesky(contrasts @ self._fit.unit_covariance @ contrasts.T)
        whitening, width, found = np.linalg.solve(root, contrasts), len(contrasts), [1.0]
        for name in ("participant", "scene" if "scene" in self._clusterings else "item"):
            scatter = whitening @ self._clusterings[name].scatter(self._weights) @ whitening.T
            df = self._design.levels(name) - 1
            if df and scatter.trace() > 1e-20:
                epsilon = scatter.trace() ** 2 / (width * (scatter**2).sum())
                john = df * width / 2 * (1 / epsilon - 1)
                if chdtrc(width * (width + 1) / 2 - 1, john) < alpha:
                    found.append(float(epsilon))
        return min(found)


class Residuals:
    """Keeps what it needs of a fit, but not its equations, which are large."""

    def __init__(self, fit: Reml) -> None:
        self.design, self._means = fit.parameters.design, fit.means
        self._clusterings = _clusterings_of(fit)

    def on_items(
        self, a: int, b: int, wanted: np.ndarray
    ) -> tuple[int, float, float, float] | None:
        """System `a` minus `b`, averaged over the `wanted` items that both have trials of.

        Returns their number, the estimate, its standard error and df, unless there are under two.
        """
        counts, item = self._counts, self.design.codes["item"]
        wanted = wanted & (counts[a] > 0) & (counts[b] > 0)
        if wanted.sum() < 2:
            return None
        first, second = (own[wanted[item[own]]] for own in (self._trials[a], self._trials[b]))
        trials, side = np.append(first, second), np.repeat([0, 1], [len(first), len(second)])
        weights = (1 - 2 * side) / counts[self.design.system[trials], item[trials]] / wanted.sum()
        # These residuals are free of the participants' effects, which no longer balance out.
        shift = weights @ self._clusterings["item"].residuals[trials, 0]
        variance, df = combined(
            {
                name: way.among(trials, weights, side).of_difference(weights, side)
                for name, way in self._clusterings.items()
            }
        )
        estimate = self._means[a] - self._means[b] + shift
        return int(wanted.sum()), estimate, np.sqrt(variance[0]), df[0]

    @cached_property
    def _trials(self) -> list[Codes]:
        return [np.flatnonzero(self.design.system == at) for at in range(len(self._means))]

    @cached_property
    def _counts(self) -> Codes:
        """Trials: system x item."""
        item, items = self.design.codes["item"], self.design.levels("item")
        return np.array([np.bincount(item[own], minlength=items) for own in self._trials])
