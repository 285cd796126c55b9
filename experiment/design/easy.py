"""Easy trials, such as practice. Their phrases fit only the target, and are no tested system's."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ...errors import InputError
from ...generation.algorithms.controlled import shortest_with_type, with_carriers
from ...generation.meaning import shortcoming
from ...generation.scene import LOCATION, TYPE, Description, Item, Property, Scene, alphabetical
from ...generation.search import SearchBudgetError
from ...realiser.phrases import Realiser, sayable
from ..settings.model import Settings
from .materials import Materials
from .outside import PRACTICE

CANDIDATES_PER_TRIAL = 3  # catch trials are the easiest of this many times as many items
MOST_REDUNDANT = 2
SMALLEST_SHARE = 0.06  # of a photograph's longer side, for either side of an easy target
USUAL_SIZE = (640, 480)
HOW_TO_SUPPLY = (
    "Write the phrases yourself: among the outside phrases, add rows whose system is "
    f"'{PRACTICE}', each with an item and a phrase that fits only its target."
)


class Easy(NamedTuple):
    item: Item
    description: Description


def easy_trials(
    materials: Materials, spare: Sequence[Item], settings: Settings
) -> tuple[list[Easy], list[Easy]]:
    """(Practice, catch) trials: first the researcher's own, and then plain descriptions."""
    wanted = settings.design
    total = wanted.practice + wanted.catch
    trials = _supplied(materials)[:total]
    room = CANDIDATES_PER_TRIAL * (total - len(trials))
    plain = list(islice(plain_trials(materials, spare, settings.language), room))
    if (found := len(trials) + len(plain)) < total:
        raise InputError(
            f"The practice and catch trials need {total} phrase(s) known to fit only the target, "
            f"and there are {found}: no more can be made from the attributes, lexicon and "
            f"references of the items that are left. {HOW_TO_SUPPLY} Or ask for fewer of these "
            "trials."
        )
    practice, catch = trials[: wanted.practice], trials[wanted.practice :]
    by_length = sorted(plain, key=lambda easy: len(easy.description.attributes))
    catch += by_length[: wanted.catch - len(catch)]
    rest = [easy for easy in plain if easy not in catch][: wanted.practice - len(practice)]
    practice += [varied(easy, turn, materials, settings) for turn, easy in enumerate(rest)]
    return practice, catch


def varied(easy: Easy, turn: int, materials: Materials, settings: Settings) -> Easy:
    """Brief and wordy in turn, so that nobody gets used to one style."""
    item, description = easy
    if description.phrase is not None:
        return easy
    known = _ways_to_say(item.scene, materials.realiser(settings.language))
    extra = [one for one in known if one.name not in LOCATION and one not in description.attributes]
    random.Random(f"practice:{settings.seed}:{item.id}").shuffle(extra)
    said = description.attributes.union(extra[: turn % (MOST_REDUNDANT + 1)])
    return Easy(item, Description(with_carriers(said, extra)))


def retargeted(item: Item, distractor: int, name: str = "") -> Item:
    """A new item, which asks for another thing in the same scene."""
    target = item.scene.distractors[distractor]
    return Item(name or f"{item.id}/{target.id}", item.scene.aimed_at(target))


def plain_trials(materials: Materials, items: Iterable[Item], language: str) -> Iterator[Easy]:
    """Those of `items` whose target can be singled out, each with the words needed."""
    has_lexicon = materials.has_lexicon(language)
    for item in items:
        description = None
        if materials.is_describing:
            description = Description(phrase="")  # any will do, since the speaker finds the words
        elif item.scene.photograph:
            description = _ready_made(item, materials, language)
        elif has_lexicon:
            with suppress(SearchBudgetError):  # such a scene is no easy one
                known = _ways_to_say(item.scene, materials.realiser(language))
                said = shortest_with_type(item.scene, known)
                description = None if said is None else Description(said)
        if description is not None:
            yield Easy(item, description)


def _ready_made(item: Item, materials: Materials, language: str) -> Description | None:
    """For a photograph: the name of the only thing of its category, or else a speaker's words."""
    scene, spoken = item.scene, language.partition("-")[0]
    assert scene.photograph and scene.target.region
    box, size = scene.target.region.box, scene.photograph.size
    if materials.corpus.language not in ("", spoken) or (
        box and min(box[2:]) < SMALLEST_SHARE * max(size or USUAL_SIZE)
    ):
        return None
    category = Description(scene.target.properties)
    # Where only targets are listed, nobody knows what else the picture shows.
    is_listed_whole = scene.distractors or size
    if category.attributes and is_listed_whole and not shortcoming(category, scene):
        noun = scene.target.value(TYPE)
        found = replace(category, phrase=f"the {noun}" if spoken == "en" else noun)
    elif item.references:
        found = Description(phrase=item.references[0].text)
    else:
        return None
    # People often hold only the photographs that they need.
    return found if materials.pictures and materials.pictures.has(scene.photograph.file) else None


def _supplied(materials: Materials) -> list[Easy]:
    items = {item.id: item for item in materials.corpus.items}
    trials = [Easy(items[name], said) for name, said in materials.practice.items()]
    if problems := [
        f"The practice phrase for the item {item.id} must fit only its target: {fault}."
        for item, description in trials
        if (fault := shortcoming(sayable(description), item.scene))
    ]:
        raise InputError(*problems)
    return trials


def _ways_to_say(scene: Scene, realiser: Realiser) -> list[Property]:
    return [
        prop
        for prop in sorted(scene.target.properties, key=alphabetical)
        if not (prop.is_placeholder or realiser.missing_words(frozenset([prop]), scene))
    ]
