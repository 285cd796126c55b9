"""Which items a study shows, in the main trials and for practice."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from ...generation.scene import Item
from ..settings.model import Settings
from .easy import plain_trials, retargeted
from .materials import Materials

MOST_RETARGETED = 1000


def choose_items(materials: Materials, settings: Settings) -> tuple[list[Item], list[Item]]:
    """(Main items, sorted by their factors, domain and scene; spare items for other trials)."""
    wanted, rng = settings.design, random.Random(f"items:{settings.seed}")
    numbers = materials.numbers(wanted)
    if materials.sheet:
        return materials.usable, _beside_sheet(materials, rng)
    shuffled = rng.sample(materials.usable, len(materials.usable))
    scene_rank = {item.scene.id: rank for rank, item in enumerate(shuffled)}

    def place(item: Item) -> tuple[object, ...]:
        return *materials.stratum(item).values(), item.scene.domain, scene_rank[item.scene.id]

    def in_order(items: Sequence[Item]) -> list[Item]:
        return sorted(items, key=place)

    if materials.display.seen_once:
        spare = set_aside(materials, settings, wanted.to_be_made(len(materials.practice)))
        taken = {item.id for item in spare}
        left = [item for item in shuffled if item.id not in taken]
        numbers.require_balance(len(left))
        return in_order(_spread(left, easy_scenes(materials, spare))[: wanted.items]), spare
    numbers.require_balance(wanted.most_items(len(shuffled), len(materials.practice)))
    ordered = in_order(shuffled)
    # Evenly spaced picks keep each domain's and each scene's share of the corpus.
    main = [ordered[at * len(ordered) // wanted.items] for at in range(wanted.items)]
    if materials.is_describing:  # a corpus gains most from different scenes
        main = in_order(_spread(shuffled, set())[: wanted.items])
    taken = {item.id for item in main}
    spare = [item for item in shuffled if item.id not in taken]
    if wanted.participants:
        spare += [
            *rng.sample(materials.unlisted, len(materials.unlisted)),
            *_retargeted(shuffled, rng),
        ]
    return main, spare


def _beside_sheet(materials: Materials, rng: random.Random) -> list[Item]:
    """Items of the scenes that a sheet leaves, and then other things in its own."""
    used = {one.item.scene.id for one in materials.sheet}
    names = {one.name for one in materials.sheet}.union(materials.practice)
    others = {i.scene.id: i for i in materials.corpus.items if i.scene.id not in used}
    spare = [item for item in rng.sample([*others.values()], len(others)) if item.id not in names]
    return spare if materials.display.seen_once else [*spare, *_retargeted(materials.usable, rng)]


def _retargeted(items: Sequence[Item], rng: random.Random) -> Iterator[Item]:
    for item in items[:MOST_RETARGETED]:
        if others := len(item.scene.distractors):
            yield retargeted(item, rng.randrange(others))


def set_aside(materials: Materials, settings: Settings, count: int) -> list[Item]:
    """Easy items, each with a scene to itself. Scenes with the fewest usable items go first."""
    sizes = Counter(item.scene.id for item in materials.usable)
    items = materials.corpus.items
    shuffled = random.Random(f"easy:{settings.seed}").sample(items, len(items))
    used = easy_scenes(materials, [])
    by_cost = sorted(shuffled, key=lambda item: sizes[item.scene.id])
    candidates = (item for item in by_cost if item.scene.id not in used)
    found = []
    for item, _ in islice(plain_trials(materials, candidates, settings.language), count):
        used.add(item.scene.id)
        found.append(item)
    return found


def easy_scenes(materials: Materials, spare: Sequence[Item]) -> set[str]:
    supplied = (item for item in materials.corpus.items if item.id in materials.practice)
    return {item.scene.id for item in (*spare, *supplied)}


def _spread(items: Sequence[Item], last: set[str]) -> list[Item]:
    """One item of each scene, then a second of each, and so on. Those of `last` follow them all."""
    seen: Counter[str] = Counter()

    def turn(item: Item) -> tuple[bool, int]:
        seen[item.scene.id] += 1
        return item.scene.id in last, seen[item.scene.id]

    return sorted(items, key=turn)
