"""The trials that are not analysed, and which of them each list gets."""

from collections import defaultdict
from collections.abc import Sequence

from ...errors import InputError
from ...frozen.factors import Factor, cells_between_people
from ...generation.scene import Item
from ..settings.model import Settings
from .easy import easy_trials, plain_trials
from .fillers import make_fillers
from .materials import Materials
from .stimuli import Stimulus


def extra_trials(
    materials: Materials,
    settings: Settings,
    lists: Sequence[Sequence[Stimulus]],
    spare: Sequence[Item],
) -> list[list[Stimulus]]:
    """For each of the lists of main trials: its practice in order, its catch trials and fillers.

    A sheet's own trials of a role take the place of any that would be made.
    """
    own = [_worded(one, materials, settings) for one in materials.sheet if one.role != "main"]
    roles = {one.role for one in own}
    unwanted = {role: 0 for role in ("practice", "catch") if role in roles}
    # Written fillers among a researcher's recordings would stand out. Speakers need none.
    if (
        "filler" in roles
        or materials.is_describing
        or any(one.is_spoken for one in materials.sheet)
    ):
        unwanted["filler_ratio"] = 0
    settings = settings.model_copy(update={"design": settings.design.model_copy(update=unwanted)})
    practice, catch = easy_trials(materials, spare, settings)
    shared = [
        *(Stimulus.of("practice", *one) for one in practice),
        *(Stimulus.of("catch", *one) for one in catch),
        *own,
    ]
    shared.sort(key=lambda one: one.role != "practice")
    fillers = make_fillers(
        materials, settings, [[one.item for one in main] for main in lists], spare
    )

    versions = defaultdict[str, list[Stimulus]](list)
    for one in {id(one): one for made in (shared, *fillers) for one in made}.values():
        versions[one.name] += one.crossed_with(_applying(one, materials))
    between = [factor for factor in materials.factors if factor.kind == "people"]
    groups = len(cells_between_people(between))
    return [
        _one_of_each(
            [versions[name] for name in dict.fromkeys(one.name for one in (*shared, *more))],
            {(f.name, one) for f in between for one in f.levels} - {*main[0].levels.items()},
            number // groups,
        )
        for number, (main, more) in enumerate(zip(lists, fillers, strict=True))
    ]


def _worded(row: Stimulus, materials: Materials, settings: Settings) -> Stimulus:
    if row.said:
        return row
    if not (easy := next(plain_trials(materials, [row.item], settings.language), None)):
        raise InputError(f"{settings.sheet}, row {row.row}: give this {row.role} trial a phrase.")
    return row._replace(said=easy.description)


def _applying(trial: Stimulus, materials: Materials) -> list[Factor]:
    """People practise in each language and modality that they will meet, if it can be done."""
    assert trial.said
    words = trial.said.phrase
    # Where the sheet gives each trial's modality, only its own trials have recordings.
    is_column = any(one.name == "modality" for one in materials.offer.sheet)
    return [
        one
        for one in materials.factors
        if (
            one.name == "language" and words is None and all(map(materials.has_lexicon, one.levels))
        )
        or (one.name == "modality" and words != "" and not is_column)
    ]


def _one_of_each(
    items: Sequence[Sequence[Stimulus]], barred: set[tuple[str, str]], turn: int
) -> list[Stimulus]:
    """A version of each item, with none of the levels of other groups. Lists take them in turn."""
    suited = ([one for one in own if barred.isdisjoint(one.levels.items())] for own in items)
    return [some[(turn + at) % len(some)] for at, some in enumerate(filter(None, suited))]
