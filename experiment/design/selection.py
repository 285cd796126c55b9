"""Which items a study shows, and the numbers that suit them."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from ...errors import InputError
from ...generation.scene import Item
from ..settings.model import DesignSettings, Settings
from .easy import plain_trials
from .latin import Numbers
from .materials import Materials

FEWEST_PRACTICE = 2  # trials, for which it is worth giving up photographs that have phrases


def choose_items(materials: Materials, settings: Settings) -> tuple[list[Item], list[Item]]:
    """(Main items, sorted by domain and scene; spare items for practice and catch trials)."""
    wanted = settings.design
    numbers = Numbers(len(materials.systems), wanted.items, wanted.trials)
    rng = random.Random(f"items:{settings.seed}")
    shuffled = rng.sample(materials.usable, len(materials.usable))
    scene_rank = {item.scene.id: rank for rank, item in enumerate(shuffled)}

    def in_order(items: Sequence[Item]) -> list[Item]:
        return sorted(items, key=lambda item: (item.scene.domain, scene_rank[item.scene.id]))

    if materials.display.seen_once:
        spare = _set_aside(materials, settings, wanted.to_be_made(len(materials.practice)))
        taken = {item.id for item in spare}
        left = [item for item in shuffled if item.id not in taken]
        numbers.require_balance(len(left))
        return in_order(_spread(left, _easy_scenes(materials, spare))[: wanted.items]), spare
    numbers.require_balance(wanted.most_items(len(shuffled), len(materials.practice)))
    ordered = in_order(shuffled)
    # Evenly spaced picks keep each domain's and each scene's share of the corpus.
    main = [ordered[at * len(ordered) // wanted.items] for at in range(wanted.items)]
    taken = {item.id for item in main}
    return main, [item for item in shuffled if item.id not in taken]


def fitting_numbers(materials: Materials, settings: Settings) -> DesignSettings:
    """The [design] numbers nearest to the paper's that balance with these materials."""
    paper, systems, usable = settings.design, len(materials.systems), len(materials.usable)
    supplied = min(paper.practice, len(materials.practice))

    def plain(items: Sequence[Item], most: int) -> int:
        return len(list(islice(plain_trials(materials, items, settings.language), max(0, most))))

    sizes: list[int] = []
    if materials.display.seen_once:
        made = [] if supplied else _affordable(materials, settings)
        easy, taken = _easy_scenes(materials, made), {item.id for item in made}
        scenes = Counter(item.scene.id for item in materials.usable if item.id not in taken)
        sizes = [size for scene, size in scenes.items() if scene not in easy]
        spare, left = len(made), scenes.total()
    else:
        most_spare = 0 if supplied else min(paper.practice, usable // 4, usable - systems)
        spare = plain(materials.usable, most_spare)
        left = usable - spare
    items = max(1, min(paper.items, left))
    ideal = Numbers(systems, items, min(paper.trials, items))
    if (near := ideal.nearest_unrepeated(sizes) or ideal.nearest(left)) is None:
        raise InputError(
            f"{materials.corpus.name} has {usable} item(s) that every system can describe, and "
            f"{systems} systems need at least {systems}. Choose fewer systems."
        )
    numbers = paper.model_copy(update={"items": near.items, "trials": near.trials, "practice": 0})
    if not materials.display.seen_once:
        _, rest = choose_items(materials, settings.model_copy(update={"design": numbers}))
        spare = plain(rest, spare)
    return numbers.model_copy(update={"practice": supplied + spare})


def _set_aside(materials: Materials, settings: Settings, count: int) -> list[Item]:
    """Easy items, each with a scene to itself. Scenes with the fewest usable items go first."""
    sizes = Counter(item.scene.id for item in materials.usable)
    items = materials.corpus.items
    shuffled = random.Random(f"easy:{settings.seed}").sample(items, len(items))
    used = _easy_scenes(materials, [])
    by_cost = sorted(shuffled, key=lambda item: sizes[item.scene.id])
    candidates = (item for item in by_cost if item.scene.id not in used)
    found = []
    for item, _ in islice(plain_trials(materials, candidates, settings.language), count):
        used.add(item.scene.id)
        found.append(item)
    return found


def _affordable(materials: Materials, settings: Settings) -> list[Item]:
    """As many practice items as leave the main trials nearly all of their scenes."""
    scenes = {item.scene.id for item in materials.usable}
    found = _set_aside(materials, settings, settings.design.practice)
    free = sum(item.scene.id not in scenes for item in found)
    plenty = len(scenes) - settings.design.items
    needed = min(FEWEST_PRACTICE, len(scenes) // 4, len(scenes) - len(materials.systems))
    return found[: max(free, plenty, needed)]


def _easy_scenes(materials: Materials, spare: Sequence[Item]) -> set[str]:
    supplied = (item for item in materials.corpus.items if item.id in materials.practice)
    return {item.scene.id for item in (*spare, *supplied)}


def _spread(items: Sequence[Item], last: set[str]) -> list[Item]:
    """One item of each scene, then a second of each, and so on. Those of `last` follow them all."""
    seen: Counter[str] = Counter()

    def turn(item: Item) -> tuple[bool, int]:
        seen[item.scene.id] += 1
        return item.scene.id in last, seen[item.scene.id]

    return sorted(items, key=turn)
