"""Practice and catch trials. Their phrases fit only the target, and come from no tested system."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ...errors import InputError
from ...generation.domains import CARRIERS
from ...generation.meaning import fitting_entities, shortcoming
from ...generation.scene import LOCATION, TYPE, AttributeSet, Description, Item, Property, Scene
from ...generation.search import SearchBudgetError, alphabetical, first_cheapest_set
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
    # Practice is brief and wordy in turn, so that nobody gets used to one style.
    for turn, (item, description) in enumerate(rest):
        if description.phrase is None:
            extra = _ways_to_say(item.scene, materials.realiser(settings.language), places=False)
            extra = [prop for prop in extra if prop not in description.attributes]
            random.Random(f"practice:{settings.seed}:{item.id}").shuffle(extra)
            said = description.attributes.union(extra[: turn % (MOST_REDUNDANT + 1)])
            description = Description(_with_carriers(said, extra))
        practice.append(Easy(item, description))
    return practice, catch


def plain_trials(materials: Materials, items: Iterable[Item], language: str) -> Iterator[Easy]:
    """Those of `items` whose target can be singled out, each with the words needed."""
    has_lexicon = materials.has_lexicon(language)
    for item in items:
        description = None
        if item.scene.photograph:
            description = _ready_made(item, materials, language)
        elif has_lexicon:
            with suppress(SearchBudgetError):  # such a scene is no easy one
                description = _plain(item.scene, materials.realiser(language))
        if description:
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


def _plain(scene: Scene, realiser: Realiser) -> Description | None:
    """The type and as little else as will do. A position is the last resort."""
    for places in (False, True) if all(entity.cell for entity in scene.entities) else (False,):
        known = _ways_to_say(scene, realiser, places)
        if fitting_entities(Description(frozenset(known)), scene) == [scene.target]:
            costs, noun = dict.fromkeys(known, 1), [prop for prop in known if prop.name == TYPE]
            return Description(_with_carriers(first_cheapest_set(scene, costs, noun), known))
    return None


def _ways_to_say(scene: Scene, realiser: Realiser, places: bool) -> list[Property]:
    return [
        prop
        for prop in sorted(scene.target.properties, key=alphabetical)
        if (places or prop.name not in LOCATION)
        and not (prop.is_placeholder or realiser.missing_words(frozenset([prop]), scene))
    ]


def _with_carriers(said: AttributeSet, known: Sequence[Property]) -> AttributeSet:
    """A bald man with a dark beard is not "dark-haired"."""
    for name, carriers in CARRIERS.items():
        if any(prop.name == name for prop in said) and said.isdisjoint(carriers):
            said = said.union([prop for prop in carriers if prop in known][:1])
    return said
