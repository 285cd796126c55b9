"""From likely references to the distinguishing set with the highest expected Dice."""

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count

import numpy as np

from ..search import Budget
from .learned_regression import Bools, Floats

MOST_SETS = 256
STEPS_PER_BRANCH = 20  # of the search budget, so that it runs out as soon as in other searches


def likely_sets(columns: int, probability: Callable[[Bools], Floats]) -> tuple[Bools, Floats]:
    """Sets, one a row, and their weights. `probability` is the next column's, given the earlier.

    Up to MOST_SETS sets this is the exact distribution.
    """
    sets, weights = np.zeros((1, columns), bool), np.ones(1)
    random = np.random.default_rng(0)  # afresh, so that no description depends on the one before
    for at in range(columns):
        p = probability(sets[:, :at])
        sets, weights = sets.repeat(2, axis=0), weights.repeat(2)
        sets[::2, at] = True
        weights[::2] *= p
        weights[1::2] *= 1 - p
        if np.count_nonzero(weights) > MOST_SETS:
            weights = _thinned(weights, random)
        if np.count_nonzero(weights) < len(weights):
            kept = np.flatnonzero(weights)
            sets, weights = sets[kept], weights[kept]
    return sets, weights


def _thinned(weights: Floats, random: np.random.Generator) -> Floats:
    """Zero all but MOST_SETS weights, without bias (after Fearnhead and Clifford's resampling).

    Sets above a threshold stay as they are, and a stratified sample of the others stands for them.
    Just dropping those would underrate every property that is mentioned less than half the time.
    """
    # With the k heaviest kept, the rest of the weight is shared among the places that are left.
    shares = np.cumsum(np.sort(weights))[::-1][:MOST_SETS] / np.arange(MOST_SETS, 0, -1)
    threshold, places = shares.min(), MOST_SETS - shares.argmin()
    heavy = np.where(weights > threshold, weights, 0)
    running = np.cumsum(weights - heavy)
    points = (np.arange(places) + random.random(places)) / places * running[-1]
    hits = np.bincount(np.searchsorted(running, points), minlength=len(weights))
    return heavy + hits * running[-1] / places


def dice_gains(sets: Bools, weights: Floats, unmatchable: float) -> Floats:
    """`gains[k, c]` is what column c adds to the expected Dice of a description of k properties.

    References also hold `unmatchable` properties on average, which are not the target's.
    """
    sizes = np.arange(sets.shape[1] + 1)[:, None] + sets.sum(axis=1) + unmatchable
    return (2 * weights / np.maximum(sizes, 1)) @ sets


def best_set(
    gains: Floats, rules_out: Bools, budget: Budget, allowed: Bools, needed: Bools
) -> list[int]:
    """The `allowed` columns with the highest gain that rule out every distractor that they can.
    Those of them that are `needed` are always taken.

    Best-first branch and bound. The bound ignores distractors. While the set that attains it
    leaves one in, each property that would rule that one out starts a branch.
    """
    rules_out = rules_out[:, rules_out[allowed].any(axis=0)]
    ranking = np.argsort(-gains, axis=1, kind="stable")
    ranked_gains = np.take_along_axis(gains, ranking, axis=1)
    sizes, tiebreak = np.arange(len(gains))[:, None], count()
    queue: list[tuple[float, int, Bools, Bools, Bools]] = []

    def push(required: Bools, free: Bools) -> None:
        budget.spend(STEPS_PER_BRANCH)
        room, available = sizes - required.sum(), free[ranking]
        taken = required[ranking] | (available & (available.cumsum(axis=1) <= room))
        possible = taken.sum(axis=1) == sizes[:, 0]
        bounds = np.where(possible, (ranked_gains * taken).sum(axis=1), -np.inf)
        size = bounds.argmax()
        chosen = np.zeros_like(free)
        chosen[ranking[size]] = taken[size]
        heappush(queue, (-bounds[size], next(tiebreak), chosen, required, free))

    push(allowed & needed, allowed & ~needed)
    while True:
        *_, chosen, required, free = heappop(queue)
        left = ~rules_out[chosen].any(axis=0)
        if not left.any():
            return np.flatnonzero(chosen).tolist()
        options = rules_out[:, left] & free[:, None]
        for column in np.flatnonzero(options[:, options.sum(axis=0).argmin()]):
            this = np.arange(len(free)) == column
            free = free & ~this
            push(required | this, free)
