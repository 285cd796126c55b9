"""The order of one participant's trials."""

import random
from collections import Counter
from collections.abc import Sequence

from ...frozen.design import Design

WANTED_GAP = 3  # other trials between two of one scene, where the mix of scenes allows it


def plan_run(design: Design, list_number: int, participant: str) -> list[int]:
    """Indexes of the design's trials: practice, then the list with the catch trials mixed in."""
    shown = [
        at for at in design.lists[list_number - 1] + design.catch if design.trials[at].is_shown
    ]
    scenes = [design.display_of(design.trials[at]).scene for at in shown]
    order = spread_shuffle(scenes, random.Random(f"order:{design.seed}:{participant}"))
    return design.practice + [shown[at] for at in order]


def spread_shuffle(scenes: Sequence[str], rng: random.Random) -> list[int]:
    """A random order of indexes in which one scene never comes twice running, if it can be done."""
    waiting = rng.sample(range(len(scenes)), len(scenes))
    left = Counter(scenes)
    if len(left) == len(scenes):
        return waiting
    gap = max(1, min(WANTED_GAP, len(left) // 3))
    order: list[int] = []
    while waiting:
        recent = [scenes[index] for index in order[-gap:]]
        commonest = max(left, key=left.__getitem__)
        if 2 * left[commonest] > len(waiting) and [commonest] != recent[-1:]:
            # Putting it off any longer would force two in a row at the end.
            choices = (index for index in waiting if scenes[index] == commonest)
        else:
            choices = (
                index
                for avoid in (recent, recent[-1:], [])
                for index in waiting
                if scenes[index] not in avoid
            )
        order.append(next(choices))
        waiting.remove(order[-1])
        left[scenes[order[-1]]] -= 1
    return order
