"""What a linear model's residuals say about its systems: pair by pair, and as a whole."""

from functools import cached_property

import numpy as np
from scipy.linalg import helmert
from scipy.special import chdtrc

from ..stats.groups import ALPHA
from ..stats.studentized import Floats
from .clusters import Spread, clusterings, combined
from .design import Codes
from .linear import Reml


class Residuals:
    """Keeps what it needs of a fit, but not its equations, which are large."""

    def __init__(self, fit: Reml) -> None:
        self.design = fit.parameters.design
        self._means, self._covariance = fit.means, fit.unit_covariance
        deviations = (fit.y - fit.means[self.design.system])[:, None]
        self._clusterings = clusterings(
            fit.parameters, fit.values, deviations, fit.residuals[:, None]
        )

    def unequal_variation(self, fit: Reml) -> tuple[Spread, float]:
        """The spread of each difference between two means (system x system), and their ε."""
        weights, system = fit.trial_weights(np.eye(len(self._means))), self.design.system
        pairs = {name: way.of_pairs(weights, system) for name, way in self._clusterings.items()}
        return combined(pairs), self._epsilon(weights)

    def _epsilon(self, weights: Floats) -> float:
        """Greenhouse and Geisser's, over participants or over scenes, whichever is lower.

        Each counts only if John's test finds that the systems vary unequally there. Unlike
        Mauchly's, that test allows more systems than scenes.
        """
        contrasts = helmert(len(self._means))
        root = np.linalg.cholesky(contrasts @ self._covariance @ contrasts.T)
        whitening, width, found = np.linalg.solve(root, contrasts), len(contrasts), [1.0]
        for name in ("participant", "scene" if "scene" in self._clusterings else "item"):
            scatter = whitening @ self._clusterings[name].scatter(weights) @ whitening.T
            df = self.design.levels(name) - 1
            if df and scatter.trace() > 1e-20:
                epsilon = scatter.trace() ** 2 / (width * (scatter**2).sum())
                john = df * width / 2 * (1 / epsilon - 1)
                if chdtrc(width * (width + 1) / 2 - 1, john) < ALPHA:
                    found.append(float(epsilon))
        return min(found)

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
