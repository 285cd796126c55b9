"""The order of one participant's trials."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from ...frozen.design import Design

WANTED_GAP = 3  # other trials between two of one scene, where the mix of scenes allows it
MOST_TRIES = 10


def plan_run(design: Design, list_number: int, participant: str) -> list[int]:
    """Indexes of the design's trials: practice, then the list with its other trials mixed in."""
    trials, listed = design.trials, design.lists[list_number - 1] + design.extras[list_number - 1]
    practice = [at for at in listed if trials[at].role == "practice"]
    shown = [at for at in listed if trials[at].role != "practice" and trials[at].is_shown]
    scenes = [design.display_of(trials[at]).scene for at in shown]
    fillers = [trials[at].role == "filler" for at in shown]
    order = spread_shuffle(scenes, random.Random(f"order:{design.seed}:{participant}"), fillers)
    return practice + [shown[at] for at in order]


def spread_shuffle(
    scenes: Sequence[str], rng: random.Random, fillers: Sequence[bool] = ()
) -> list[int]:
    """A random order of indexes in which one scene never comes twice running, if it can be done,
    and the `fillers` are spaced among the others."""
    if not any(fillers):
        return _filled([False] * len(scenes), scenes, [False] * len(scenes), rng)
    # The last places can be left with one scene, so a few orders are tried.
    best: tuple[int, list[int]] = (len(scenes), [])
    for _ in range(MOST_TRIES):
        order = _filled(_places(fillers, rng), scenes, fillers, rng)
        best = min(best, (sum(scenes[a] == scenes[b] for a, b in pairwise(order)), order))
        if not best[0]:
            break
    return best[1]


def _places(fillers: Sequence[bool], rng: random.Random) -> list[bool]:
    """Which places fillers get. The rarer kind has one in each stretch of the gaps between the
    other kind, so it never comes twice running, and still cannot be foreseen."""
    (common, many), (rare, few) = Counter(fillers).most_common()
    edges = [at * many // few for at in range(few + 1)]
    gaps = {rng.randrange(first, last) for first, last in pairwise(edges)}
    return [kind for at in range(many) for kind in (common, rare)[: 1 + (at in gaps)]]


def _filled(
    places: Sequence[bool], scenes: Sequence[str], kinds: Sequence[bool], rng: random.Random
) -> list[int]:
    shuffled = rng.sample(range(len(scenes)), len(scenes))
    waiting = {kind: [at for at in shuffled if kinds[at] == kind] for kind in (False, True)}
    left = Counter(scenes)
    if len(left) == len(scenes):
        return [waiting[kind].pop() for kind in reversed(places)][::-1]
    gap = max(1, min(WANTED_GAP, len(left) // 3))
    order: list[int] = []
    for kind in places:
        recent = [scenes[index] for index in order[-gap:]]
        commonest = max(left, key=left.__getitem__)
        # Putting it off any longer would force two in a row at the end.
        is_due = 2 * left[commonest] > len(places) - len(order) and [commonest] != recent[-1:]
        choices = chain(
            (index for index in waiting[kind] if scenes[index] == commonest) if is_due else (),
            (
                index
                for avoid in (recent, recent[-1:], [])
                for index in waiting[kind]
                if scenes[index] not in avoid
            ),
        )
        order.append(next(choices))
        waiting[kind].remove(order[-1])
        left[scenes[order[-1]]] -= 1
    return order
