"""The outside systems of a study, and the researcher's own practice phrases that come with them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...generation.algorithms.base import System
from ...generation.algorithms.registry import system_names
from ...generation.describing import describe_items
from ...generation.outputs import ListedSystem, read_system_outputs
from ...generation.scene import Corpus, Description
from ..settings.model import Settings
from ..settings.paths import resolve

PRACTICE = "practice"  # the name under which practice and catch phrases are listed
MARK = "-outside"  # added to a name that a built-in system has


class Outside(NamedTuple):
    systems: list[ListedSystem]
    practice: Mapping[str, Description]  # by item

    def chosen(self, names: Sequence[str]) -> dict[str, ListedSystem]:
        """The systems by folded name, provided that none of `names` could mean two systems."""
        known = {system.name.casefold(): system for system in self.systems}
        folded = {name.casefold() for name in names}
        if problems := [
            f"{namesake.source}: its system '{name}' has the name of a built-in one. Choose "
            f"'{namesake.name}' to compare it, or give it another name in that file."
            for name in names
            if _is_built_in(name)
            and (namesake := known.get(name.casefold() + MARK))
            and namesake.name.casefold() not in folded
        ]:
            raise InputError(*problems)
        if PRACTICE in folded:
            raise InputError(
                f"'{PRACTICE}' is the name for practice and catch phrases, and no system to "
                "compare. Give that system another name."
            )
        return known


def read_outside(settings: Settings, folder: Path, corpus: Corpus) -> Outside:
    """A system may be spread over several files, if they agree wherever they overlap."""
    found: dict[str, ListedSystem] = {}
    for file in filter(None, (resolve(folder, name) for name in settings.outputs)):
        for system in read_system_outputs(file, corpus):
            if _is_built_in(system.name):
                system.name += MARK
            key = system.name.casefold()
            found[key] = _joined(found[key], system) if key in found else system
    practice = found.pop(PRACTICE, None)
    return Outside(list(found.values()), practice.descriptions if practice else {})


def with_own_systems(
    outside: Outside, systems: Sequence[System], corpus: Corpus, source: Path, seed: int
) -> Outside:
    """With what these say about every item, as if it had been read from `source`."""
    taken = {PRACTICE, *(system.name.casefold() for system in outside.systems)}
    if clashes := [s.name for s in systems if s.name.casefold() in taken or _is_built_in(s.name)]:
        raise InputError(f"Another system is called '{clashes[0]}'. Give yours another `name`.")
    said = describe_items(corpus, systems, seed=seed)
    own = [
        ListedSystem(one.name, {item.id: said[one.name, item.id] for item in corpus.items}, source)
        for one in systems
    ]
    return outside._replace(systems=[*outside.systems, *own])


def _is_built_in(name: str) -> bool:
    return name.casefold().partition("@")[0] in map(str.casefold, system_names())


def _joined(first: ListedSystem, second: ListedSystem) -> ListedSystem:
    for item, description in second.descriptions.items():
        if first.descriptions.get(item, description) != description:
            raise InputError(
                f"{second.source}: {first.name} says something else about the item {item} in "
                f"{first.source.name}. Remove the older file, or give one system another name."
            )
    return ListedSystem(first.name, {**first.descriptions, **second.descriptions}, first.source)
