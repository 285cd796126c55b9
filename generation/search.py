"""Exact search for the cheapest properties that rule out a scene's distractors.

Sets of distractors are integers: bit i stands for distractor i.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from math import inf
from operator import or_

from ..errors import InputError
from .scene import AttributeSet, Property, Scene

SEARCH_BUDGET = 2_000_000  # steps for one scene


class SearchBudgetError(InputError):
    """An exact search would take too long. No approximation is passed off as its answer."""


class Budget:
    """Counts the steps of the search in one scene."""

    def __init__(self, scene: Scene, steps: int = SEARCH_BUDGET) -> None:
        self._scene, self._steps, self._spent = scene, steps, 0

    def spend(self, steps: int) -> None:
        self._spent += steps
        if self._spent > self._steps:
            raise SearchBudgetError(
                f"Scene {self._scene.id}: the exact search stopped at its budget of "
                f"{self._steps:,} steps, with {len(self._scene.distractors)} distractors and "
                f"{len(self._scene.target.properties)} attributes. Use fewer of either."
            )


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def remaining(scene: Scene, given: Iterable[Property] = ()) -> int:
    """The distractors that `given` leaves, of those that any property can rule out."""
    masks = scene.ruled_out_by
    return union(masks.values()) & ~union(map(masks.__getitem__, given))


def first_cheapest_set(
    scene: Scene, costs: Mapping[Property, int], given: Iterable[Property] = ()
) -> AttributeSet:
    """`given` with its cheapest completion. Ties go to the properties first in `costs`."""
    given, candidates, masks = frozenset(given), list(costs), scene.ruled_out_by
    goal = ~union(map(masks.__getitem__, given))
    chosen = first_cheapest_cover(goal, [masks[p] for p in costs], [*costs.values()], Budget(scene))
    return given.union(map(candidates.__getitem__, chosen))


def shortest_sets(scene: Scene) -> list[AttributeSet]:
    """Every smallest set of the target's properties that rules out all that can be ruled out."""
    candidates, masks = list(scene.ruled_out_by), list(scene.ruled_out_by.values())
    covers = cheapest_covers(union(masks), masks, [1] * len(masks), Budget(scene))
    return [frozenset(candidates[at] for at in cover) for cover in sorted(covers)]


def first_cheapest_cover(
    goal: int, masks: Sequence[int], costs: Sequence[int], budget: Budget
) -> list[int]:
    """Indices of the cheapest masks that cover what they can of `goal`.

    Free masks are taken first, in order, while they help. Ties go to the earliest masks.
    """
    chosen = []
    for at, mask in enumerate(masks):
        if costs[at] == 0 and mask & goal:
            chosen.append(at)
            goal &= ~mask
    useful = [at for at, mask in enumerate(masks) if mask & goal]
    if not useful:
        return chosen
    # Most scenes need no search: nothing beats one mask of the lowest cost that does it all.
    goal &= union(masks)
    lowest = min([costs[at] for at in useful])
    for at in useful:
        if costs[at] == lowest and masks[at] & goal == goal:
            return [*chosen, at]
    # Discounts that halve from one mask to the next, and together stay below one unit of cost,
    # leave a single cheapest cover, so that the search need not visit every tie.
    count = len(masks)
    ranked = [(cost << count) - (1 << (count - 1 - at)) for at, cost in enumerate(costs)]
    return chosen + list(cheapest_covers(goal, masks, ranked, budget)[0])


def cheapest_covers(
    goal: int, masks: Sequence[int], costs: Sequence[int], budget: Budget
) -> list[tuple[int, ...]]:
    """Every cheapest cover of what can be covered of `goal`. Masks that help must cost something.

    Branch and bound: some mask must rule out the distractor that has the fewest ways of being
    ruled out, so try each of those, and bar it from the branches that follow.
    """
    ways = _ways_to_cover(goal, masks, costs)
    # From here on, bit i stands for the distractor with the i-th fewest ways.
    covers = [0] * len(masks)
    for bit, options in enumerate(ways):
        for at in options:
            covers[at] |= 1 << bit
    floors = [costs[options[0]] for options in ways]
    unrelated = [~union(map(covers.__getitem__, options)) for options in ways]
    best_cost, best = inf, []

    def extend(left: int, cost: int, chosen: tuple[int, ...], barred: int) -> None:
        nonlocal best_cost, best
        if not left:
            if cost < best_cost:
                best_cost, best = cost, []
            budget.spend(len(chosen))  # ties take memory as well as time
            best.append(tuple(sorted(chosen)))
            return
        options = ways[(left & -left).bit_length() - 1]
        budget.spend(len(options))
        for at in options:
            if barred >> at & 1:
                continue
            # Distractors that no one mask rules out together each add their cheapest way.
            bound = spent = cost + costs[at]
            apart = rest = left & ~covers[at]
            while apart and bound <= best_cost:
                bit = (apart & -apart).bit_length() - 1
                bound += floors[bit]
                apart &= unrelated[bit]
            if bound <= best_cost:
                extend(rest, spent, (*chosen, at), barred)
            barred |= 1 << at

    extend((1 << len(ways)) - 1, 0, (), 0)
    return best


def _ways_to_cover(goal: int, masks: Sequence[int], costs: Sequence[int]) -> list[tuple[int, ...]]:
    """For each distinct distractor, the masks that cover it, cheapest first. Fewest ways first."""
    useful = sorted([at for at, mask in enumerate(masks) if mask & goal], key=costs.__getitem__)
    bits = [1 << bit for bit in range(goal.bit_length()) if goal >> bit & 1]
    ways = {tuple([at for at in useful if masks[at] & bit]) for bit in bits}
    return sorted(ways - {()}, key=lambda options: (len(options), options))
