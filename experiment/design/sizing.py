"""The numbers that `init` gives a study."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from math import ceil

from pydantic import ValidationError

from ...errors import InputError
from ...generation.scene import Item
from ..settings.model import DesignSettings, Settings
from .easy import plain_trials
from .latin import Numbers
from .materials import Materials
from .selection import choose_items, easy_scenes, set_aside

# Unless asked otherwise. Koolen et al. (2012) found 5 to 20 descriptions enough to train on.
SPEAKERS, TYPED_TRIALS, MOST_DESCRIBED = 12, 30, 60
FOR_SPEAKERS = {"participants": SPEAKERS, "practice": 0, "filler_ratio": 0}


def fitting_numbers(materials: Materials, settings: Settings, trials: int | None) -> DesignSettings:
    """The [design] numbers nearest to those of `settings`, the paper's, that suit the materials."""
    if materials.is_describing:
        return _for_speakers(materials, settings, trials)
    if materials.sheet:
        numbers, made = _for_sheet(materials, settings, trials)
    elif settings.design.participants:
        numbers, made = _for_participants(materials, settings, trials)
    elif materials.display.seen_once:
        numbers, made = _for_single_sight(materials, settings)
    else:
        numbers, made = _for_squares(materials, settings)
    supplied = min(settings.design.practice, len(materials.practice))
    return numbers.model_copy(update={"practice": supplied or made})


def _for_speakers(materials: Materials, settings: Settings, trials: int | None) -> DesignSettings:
    """Each scene once. With a number of participants, every item is kept."""
    wanted = settings.design
    people = wanted.participants or SPEAKERS + -SPEAKERS % materials.numbers(wanted).groups
    usual = FOR_SPEAKERS | {"trials": TYPED_TRIALS, "participants": people}
    settings = settings.model_copy(update={"design": wanted.model_copy(update=usual)})
    if materials.sheet:
        numbers, practice = _for_sheet(materials, settings, trials)
        return numbers.model_copy(update={"practice": practice})
    scenes = {item.scene.id: item for item in materials.usable}
    if not wanted.participants:
        materials = replace(materials, usable=[*scenes.values()][:MOST_DESCRIBED])
    return _for_participants(materials, settings, trials)[0]


# Each of these four returns the numbers without practice, and how many such trials it can make.


def _for_sheet(
    materials: Materials, settings: Settings, trials: int | None
) -> tuple[DesignSettings, int]:
    """Everyone sees every item, unless they are too many."""
    wanted, items = settings.design, len(materials.offer.sheet_items)
    if trials is None and items > 2 * wanted.trials:
        size = materials.numbers(wanted)
        trials = _best_trials(size, wanted.trials, items) if wanted.participants else wanted.trials
    numbers = wanted.model_copy(update={"items": items, "trials": min(trials or items, items)})
    own = {one.name for one in materials.sheet if one.role == "practice"}
    _, spare = choose_items(materials, settings)
    return numbers, min(len(own), 100) or _count_plain(materials, settings, spare, wanted.practice)


def _for_squares(materials: Materials, settings: Settings) -> tuple[DesignSettings, int]:
    usable = len(materials.usable)
    most = min(
        settings.design.practice, usable // 4, usable - materials.numbers(settings.design).systems
    )
    spare = 0 if materials.practice else _count_plain(materials, settings, materials.usable, most)
    numbers = _nearest(materials, settings, usable - spare, [])
    _, rest = choose_items(materials, settings.model_copy(update={"design": numbers}))
    return numbers, _count_plain(materials, settings, rest, spare)


def _for_single_sight(materials: Materials, settings: Settings) -> tuple[DesignSettings, int]:
    made = [] if materials.practice else _affordable(materials, settings)
    easy, taken = easy_scenes(materials, made), {item.id for item in made}
    scenes = Counter(item.scene.id for item in materials.usable if item.id not in taken)
    sizes = [size for scene, size in scenes.items() if scene not in easy]
    return _nearest(materials, settings, scenes.total(), sizes), len(made)


def _for_participants(
    materials: Materials, settings: Settings, trials: int | None
) -> tuple[DesignSettings, int]:
    """Every item is kept."""
    wanted, items, once = settings.design, len(materials.usable), materials.display.seen_once
    if not items:
        raise InputError(f"{materials.corpus.name} has no item that every system can describe.")
    scenes = Counter(item.scene.id for item in materials.usable)
    if trials is None:
        size = replace(materials.numbers(wanted), items=items, trials=1)
        most = size.most_unrepeated(scenes.values()) if once else items
        trials = _best_trials(size, wanted.trials, most)
    changes = {"items": items, "trials": min(trials, items), "practice": 0}
    try:
        numbers = DesignSettings.model_validate(wanted.model_dump() | changes)
    except ValidationError:
        raise InputError(
            f"{items:,} items would give each of {wanted.participants:,} participant(s) {trials:,} "
            "trials, which is past the limits of a study. Choose fewer items, or more participants."
        ) from None
    if once:
        spare = set_aside(materials, settings, wanted.practice)
        return numbers, sum(item.scene.id not in scenes for item in spare)
    _, rest = choose_items(materials, settings.model_copy(update={"design": numbers}))
    return numbers, _count_plain(materials, settings, rest, wanted.practice)


def _nearest(
    materials: Materials, settings: Settings, most_items: int, scene_sizes: Sequence[int]
) -> DesignSettings:
    paper, size = settings.design, materials.numbers(settings.design)
    items = max(1, min(paper.items, most_items))
    ideal = replace(size, items=items, trials=min(paper.trials, items))
    if (near := ideal.nearest_unrepeated(scene_sizes) or ideal.nearest(most_items)) is None:
        raise InputError(
            f"{materials.corpus.name} has {len(materials.usable)} item(s) that every system can "
            f"describe, and {size.systems} {size.noun}s need at least {size.systems}. "
            f"Choose fewer {size.noun}s."
        )
    return paper.model_copy(update={"items": near.items, "trials": near.trials, "practice": 0})


def _count_plain(materials: Materials, settings: Settings, items: Sequence[Item], most: int) -> int:
    return len(list(islice(plain_trials(materials, items, settings.language), max(0, most))))


def _best_trials(numbers: Numbers, usual: int, most: int) -> int:
    """Near the `usual` number, or up to twice that to show every phrase; and within `most`, unless
    items or systems would go unseen. Latin squares come first, then a multiple of the systems."""
    step, people = numbers.systems, numbers.smallest_group
    fewest = max(ceil(numbers.items / people), min(step, numbers.items))
    most = max(fewest, min(most, 2 * usual))
    fewest = max(fewest, min(most, ceil(numbers.items * step / people)))
    ideal = min(most, max(fewest, usual))

    def rank(trials: int) -> tuple[bool, bool, int]:
        return not replace(numbers, trials=trials).is_latin, trials % step > 0, abs(trials - ideal)

    return min(range(max(fewest, 2 * ideal // 3), min(most, 4 * ideal // 3) + 1), key=rank)


def _affordable(materials: Materials, settings: Settings) -> list[Item]:
    scenes = {item.scene.id for item in materials.usable}
    found = set_aside(materials, settings, settings.design.practice)
    free = sum(item.scene.id not in scenes for item in found)
    cells = materials.numbers(settings.design).systems
    return found[: settings.design.affordable_practice(free, len(scenes), cells)]
