"""Fillers that ask for another thing in a scene that repeats, so that its target is no safe bet."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import fmean

from ...generation.scene import AttributeSet, Item, without_location
from ..settings.model import Settings
from .easy import plain_trials, retargeted, varied
from .materials import Materials
from .stimuli import Stimulus

Sight = tuple[str, AttributeSet, object]  # a scene, and its target


def make_fillers(
    materials: Materials, settings: Settings, lists: Sequence[Sequence[Item]], spare: Sequence[Item]
) -> list[list[Stimulus]]:
    """Those of each list, which has these items. All lists get as many, if the scenes allow."""
    sights = {id(item): _sight(item) for item in chain.from_iterable(lists)}
    repeats = [_repeats([sights[id(item)] for item in items]) for items in lists]
    count = round(settings.design.filler_ratio * fmean(map(len, repeats)))
    if not count:
        return [[] for _ in lists]
    rng = random.Random(f"fillers:{settings.seed}")
    wanted = [_spaced(own or max(repeats, key=len), count, rng) for own in repeats]

    # Where it can, a filler has the positions of an item that no list shows.
    layouts = defaultdict[Sight, dict[str, Item]](dict)
    for item in chain(spare, *lists):
        layouts[sights.get(id(item)) or _sight(item)][item.id] = item
    most, made = Counter[Sight](), {}
    for own in wanted:
        most |= own
    for number, (sight, needed) in enumerate(most.items(), 1):
        others = _other_targets([*layouts[sight].values()], f"filler-{number}", needed, rng)
        easy = islice(plain_trials(materials, others, settings.language), needed)
        made[sight] = [
            Stimulus.of("filler", *varied(one, number + turn, materials, settings))
            for turn, one in enumerate(easy)
        ]
    return [[one for sight, n in own.items() for one in made[sight][:n]] for own in wanted]


def _sight(item: Item) -> Sight:
    target = item.scene.target
    return item.scene.id, without_location(target.properties), target.region


def _repeats(sights: Sequence[Sight]) -> list[Sight]:
    """Each time that one comes again, grouped."""
    return [sight for sight, times in Counter(sights).items() for _ in range(times - 1)]


def _spaced(repeats: Sequence[Sight], count: int, rng: random.Random) -> Counter[Sight]:
    start = rng.random()
    return Counter(repeats[int((start + at) * len(repeats) / count)] for at in range(count))


def _other_targets(
    items: Sequence[Item], name: str, needed: int, rng: random.Random
) -> Iterator[Item]:
    """The distractors in turn, for as long as each can still be the one that has words."""
    others = len(items[0].scene.distractors)
    order = rng.sample(range(others), others)
    for turn in range(needed * others):
        yield retargeted(items[turn % len(items)], order[turn % others], f"{name}.{turn + 1}")
