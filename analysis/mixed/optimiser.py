"""Minimising a deviance whose parameters have lower bounds.

SciPy's bounded optimisers cannot be given a Hessian to start from. With the information matrix
as that start, a fit takes a third of their evaluations.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Self

import numpy as np

from ..stats.studentized import Floats

MOST_STEPS = 200
MOST_HALVINGS = 30
CAUTIOUS_STEPS, LARGEST_FALL = 3, 4
DAMPING, TYPICAL_VALUE = 0.5, 0.3
CLOSE_GAIN = 2.0  # a step that gains less deviance than this is near the optimum
CONVERGED_GAIN = 1e-7  # the estimates are then within 0.0003 standard errors of it
USUAL_CAUSE = "as happens when a design has too few trials"


class FitFailed(ArithmeticError):
    """No optimum was found. The message says why."""


class RanAway(FitFailed):
    """The estimates kept growing."""


class Point(ABC):
    """A model at one value of its parameters."""

    values: Floats
    deviance: float

    @abstractmethod
    def at(self, values: Floats) -> Self:
        """The same model at other values."""

    @cached_property
    @abstractmethod
    def gradient(self) -> Floats:
        """The deviance's gradient."""

    @abstractmethod
    def curvature(self) -> Floats:
        """A positive semi-definite stand-in for the deviance's Hessian."""


def minimise[P: Point](point: P, lower: Floats, most: Floats) -> P:
    """Scoring steps while the optimum is far, then BFGS. It gives up on values past `most`."""
    hessian, fresh = _damped(point), True
    for steps in range(MOST_STEPS):
        # A first step tends to overshoot to zero, from where a variance can only double each time.
        floor = lower + (steps < CAUTIOUS_STEPS) * (lower >= 0) * point.values / LARGEST_FALL
        step = bounded_step(hessian, point.gradient, np.minimum(floor - point.values, 0))
        if -step @ point.gradient < CONVERGED_GAIN:
            if fresh:
                return point
            # Updates from far away can overstate the curvature, so the verdict is checked.
            hessian, fresh = _damped(point), True
            continue
        step /= max(1, np.max(step / most))
        # Only these are kept of the last point, whose equations can be large.
        values, deviance, gradient = point.values, point.deviance, point.gradient
        point = _descend(point, step, lower)
        if np.any(point.values > most):
            raise RanAway(f"participants and items explain nearly everything, {USUAL_CAUSE}")
        if fresh := deviance - point.deviance > CLOSE_GAIN:
            hessian = _damped(point)
            continue
        moved, change = point.values - values, point.gradient - gradient
        expected = hessian @ moved
        # Powell's damping keeps the update positive definite.
        if moved @ change < 0.2 * moved @ expected:
            share = 0.8 * (moved @ expected) / (moved @ (expected - change))
            change = share * change + (1 - share) * expected
        hessian = hessian + np.outer(change, change) / (moved @ change)
        hessian -= np.outer(expected, expected) / (moved @ expected)
    raise FitFailed(f"the estimates had not settled after {MOST_STEPS} steps, {USUAL_CAUSE}")


def _damped(point: Point) -> Floats:
    """With two or three items, the curvature is flat in some directions, and a step would leap to
    absurd variances. So each parameter counts as known to within about its own size."""
    return point.curvature() + np.diag(DAMPING / (np.abs(point.values) + TYPICAL_VALUE) ** 2)


def with_ridge(hessian: Floats) -> Floats:
    """The ridge serves terms that the data cannot tell apart."""
    return hessian + np.diag(1e-9 * hessian.diagonal() + 1e-12)


def bounded_step(hessian: Floats, gradient: Floats, lower: Floats) -> Floats:
    """The step that minimises the quadratic model and is at least `lower`, which is at most 0."""
    hessian = with_ridge(hessian)
    step, held = np.zeros(len(gradient)), np.zeros(len(gradient), bool)
    for _ in range(4 * len(gradient)):
        free, change = ~held, np.zeros(len(gradient))
        change[free] = -np.linalg.solve(
            hessian[np.ix_(free, free)], (gradient + hessian @ step)[free]
        )
        room = np.divide(lower - step, change, out=np.full(len(step), np.inf), where=change < 0)
        step += min(room.min(), 1) * change
        if room.min() < 1:
            held[room.argmin()] = True
            continue
        push = np.where(held, gradient + hessian @ step, 0)
        if push.min() >= 0:
            break
        held[push.argmin()] = False
    return step


def _descend[P: Point](point: P, step: Floats, lower: Floats) -> P:
    for halvings in range(MOST_HALVINGS):
        candidate = point.at(np.maximum(point.values + step / 2**halvings, lower))
        if candidate.deviance < point.deviance + CONVERGED_GAIN:
            return candidate
    raise FitFailed("no step improved on estimates that were not yet the best")
