"""The linear mixed model: REML estimates, and Satterthwaite's df as lmerTest computes them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy.special import fdtrc

from ..stats.groups import NOISE
from ..stats.studentized import Floats
from .equations import Equations
from .layout import Layout
from .optimiser import FitFailed, Point, minimise
from .parameters import Parameters

LARGEST_VARIANCE = 1e5  # relative to the residual's
SAME_DEVIANCE = 1e-5
RELATIVE_STEP = 1e-5  # of finite differences
COLUMNS_AT_ONCE = 4  # bounds the memory that solving takes


class OverallTest(NamedTuple):
    """Whether some means differ at all. `df2` is infinite for chi-squared."""

    name: Literal["F", "chi-squared"]
    statistic: float
    df1: int
    df2: float
    p: float

    def corrected(self, epsilon: float) -> tuple[Self, float]:
        """With the p of both df times `epsilon`, unless that is lower; and the ε that counted."""
        p = float(fdtrc(self.df1 * epsilon, self.df2 * epsilon, self.statistic))
        return (self._replace(p=p), epsilon) if p > self.p else (self, 1.0)


class Reml(Point):
    """The model at given variance parameters, with the systems' means and the residual profiled."""

    def __init__(self, layout: Layout, parameters: Parameters, y: Floats, values: Floats) -> None:
        self.layout, self.parameters, self.y, self.values = layout, parameters, y, values
        self._equations = Equations(
            layout, parameters.scales(values), np.ones(len(y)), restricted=True
        )
        self._systems = np.eye(len(parameters.design.systems))
        self.unit_covariance = np.linalg.inv(self._equations.information).astype(float)  # of means
        self.df = len(y) - len(self._systems)
        self.means, self.residuals = (part[:, 0] for part in self.fit(y[:, None]))
        self.variance = float((y - self.means[layout.system]) @ self.residuals) / self.df
        if not self.variance > 0:
            raise FitFailed("there is no residual variation")
        self.deviance = float(self._equations.log_determinant + self.df * np.log(self.variance))

    def at(self, values: Floats) -> Self:
        return type(self)(self.layout, self.parameters, self.y, values)

    def fit(self, responses: Floats) -> tuple[Floats, Floats]:
        """For each column: the systems' means, and what they and the random effects leave."""
        means, fitted = self._equations.estimate(responses, self._systems)
        return means, responses - fitted

    def trial_weights(self, combinations: Floats) -> Floats:
        """Each trial's weight in each column's combination of the means."""
        by_system = self.unit_covariance @ combinations
        weights = np.empty((len(self.y), by_system.shape[1]))
        for at in range(0, by_system.shape[1], COLUMNS_AT_ONCE):
            some = slice(at, at + COLUMNS_AT_ONCE)
            weights[:, some] = self._equations.solve(by_system[self.layout.system, some])
        return weights

    @cached_property
    def traces(self) -> Floats:
        """The gradient of the deviance's determinant, which does not depend on `y`."""
        by_scale = self._equations.determinant_gradient(self._equations.posterior())
        return self.parameters.gradient(self.values, by_scale)

    @cached_property
    def gradient(self) -> Floats:
        forms = self.parameters.quadratic_forms(self.values, self.residuals[:, None])[:, 0]
        return self.traces - forms / self.variance

    def curvature(self) -> Floats:
        """The average information of Gilmour, Thompson and Cullis (1995)."""
        directions = self.parameters.directions(self.values, self.residuals)
        forms = self.residuals @ directions / self.variance
        information = directions.T @ self.fit(directions)[1] / self.variance
        return information - np.outer(forms, forms) / self.df

    def neighbour(self, at: int) -> tuple[float, Self]:
        """For finite differences: a small step in one parameter, and the model there."""
        step = RELATIVE_STEP * (abs(self.values[at]) + 0.01)
        return step, self.at(self.values + step * (np.arange(len(self.values)) == at))


def fit_linear(layout: Layout, parameters: Parameters, y: Floats) -> Reml:
    most, best, failure = parameters.all_at(LARGEST_VARIANCE), None, None
    for start in parameters.starts():
        try:
            fit = minimise(Reml(layout, parameters, y, start), parameters.lower, most)
        except FitFailed as error:
            failure = error
            continue
        if best is None or fit.deviance < best.deviance - SAME_DEVIANCE:
            best = fit
    if best is None:
        raise failure or FitFailed()
    return best


@dataclass(frozen=True)
class Satterthwaite:
    """How well the covariance of the means is known."""

    covariance: Floats
    slopes: Floats  # its derivative in each variance parameter
    hessian: Floats  # of the deviance in those parameters
    residual_df: int

    @classmethod
    def of(cls, model: Reml) -> Self:
        free = model.parameters.are_free(model.values)
        covariance = model.variance * model.unit_covariance
        hessian = np.empty((free.sum(), free.sum()))
        slopes = np.empty((free.sum(), *covariance.shape))
        for index, at in enumerate(np.flatnonzero(free).tolist()):
            step, near = model.neighbour(at)
            hessian[index] = (near.gradient - model.gradient)[free] / step
            slopes[index] = (near.variance * near.unit_covariance - covariance) / step
            del near  # before the next is made
        return cls(covariance, slopes, hessian, model.df)

    @classmethod
    def expected(cls, model: Reml) -> Self:
        """What `of` gives for an average study, if `model` is true with a residual SD of 1."""
        covariance, shares = model.unit_covariance, model.traces / model.df
        hessian, slopes = [], []
        for at, share in enumerate(shares):
            step, near = model.neighbour(at)
            hessian.append((model.traces - near.traces) / step - share * model.traces)
            slopes.append((near.unit_covariance - covariance) / step - share * covariance)
        return cls(covariance, np.array(slopes), np.array(hessian), model.df)

    def restricted_to(self, free: np.ndarray) -> Self:
        return replace(self, slopes=self.slopes[free], hessian=self.hessian[np.ix_(free, free)])

    def df(self, contrasts: Floats) -> Floats:
        """The degrees of freedom of each row's combination of the means."""
        variances = (contrasts @ self.covariance * contrasts).sum(-1)
        relative = (contrasts @ self.slopes * contrasts).sum(-1) / variances
        return 1 / (1 / self.residual_df + (_inverse(self.hessian) @ relative * relative).sum(0))

    def f_test(self, means: Floats, differences: Floats) -> OverallTest:
        """Whether every row's combination of the means is zero."""
        df1 = len(differences)
        variances, axes = np.linalg.eigh(differences @ self.covariance @ differences.T)
        contrasts = axes.T @ differences
        f, dfs = float(np.mean((contrasts @ means) ** 2 / variances)), self.df(contrasts)
        f = f if f > NOISE else 0.0
        if df1 == 1:
            df2 = float(dfs[0])
        else:
            df2 = 2 + df1 / float(np.sum(1 / (dfs - 2))) if dfs.min() > 2 else 2.0
        return OverallTest("F", f, df1, df2, float(fdtrc(df1, df2, f)))


def _inverse(hessian: Floats) -> Floats:
    """Directions in which the deviance is flat are left out, as in lmerTest."""
    unit = 1 / np.sqrt(np.abs(hessian.diagonal()) + 1e-12)
    curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2 * np.outer(unit, unit))
    axes = unit[:, None] * axes[:, curvatures > 1e-4]
    return axes / curvatures[curvatures > 1e-4] @ axes.T
