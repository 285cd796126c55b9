"""A study's main trials, one for each item in each of its cells, and the lists that show them."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from ...errors import InputError
from ...frozen.factors import cell_name, rotated_cells
from ...generation.describing import describe_items
from ...generation.scene import Item
from ...progress import Progress
from ..settings.model import Settings
from .factors import between_items, gaps
from .latin import make_lists
from .materials import Materials
from .selection import choose_items
from .stimuli import Stimulus


class Listed(NamedTuple):
    trials: list[Stimulus]
    lists: list[list[int]]  # indexes of those
    spare: list[Item]  # for other trials


def main_trials(materials: Materials, settings: Settings, progress: Progress | None) -> Listed:
    items, spare = choose_items(materials, settings)
    factors, cells = materials.factors, rotated_cells(materials.factors)
    rows = [one for one in materials.sheet if one.role == "main"] or [
        Stimulus(item.id, "main", item, materials.stratum(item)) for item in items
    ]
    crossed = {
        (one.name, *(one.levels[name] for name in cells[0])): one
        for row in rows
        for one in row.crossed_with(factors)
    }
    # Neighbours go to different lists, so items that are alike must stand together.
    firsts = {one.name: one for one in reversed(rows)}
    strata = {
        name: cell_name(between_items(firsts[name].levels, factors).values()) for name in firsts
    }
    names = sorted(dict.fromkeys(one.name for one in rows), key=strata.__getitem__)
    trials = [crossed[name, *cell.values()] for name in names for cell in cells]
    trials = [one._replace(levels={f.name: one.levels[f.name] for f in factors}) for one in trials]

    groups = [
        (strata[name] or firsts[name].item.scene.domain, firsts[name].item.scene.id)
        for name in names
    ]
    dealt = make_lists(
        materials.numbers(settings.design),
        settings.seed,
        groups,
        materials.display.seen_once,
        stratified=any(strata.values()),
    )
    lists = [[item * len(cells) + cell for item, cell in pairs] for pairs in dealt]
    shown = [trials[at].levels for at in set(chain.from_iterable(lists))]
    if problems := list(gaps(factors, shown, "list")):
        raise InputError(*problems, "Give the study more items, trials or participants.")
    return Listed(_described(trials, items, materials, settings, progress), lists, spare)


def _described(
    trials: list[Stimulus],
    items: Sequence[Item],
    materials: Materials,
    settings: Settings,
    progress: Progress | None,
) -> list[Stimulus]:
    if not materials.systems:
        return trials
    corpus, systems = materials.corpus, materials.systems
    said = describe_items(corpus, systems, items, seed=settings.seed, progress=progress)
    if any(one.name == "language" for one in materials.factors) and (
        finished := [system for (system, _), one in said.items() if one.phrase]
    ):
        raise InputError(
            f"{finished[0]} gives finished phrases, so it cannot be crossed with language. Put its "
            "phrases in a sheet, with the columns system and language."
        )
    return [one._replace(said=said[one.levels["system"], one.item.id]) for one in trials]
