"""A TUNA download: one file, a folder tree or a zip."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...files.markup import parse_xml
from ...files.members import PICTURE_SUFFIXES, Member, file_key, name_of, open_members, picture_key
from ...files.zips import zip_at
from ..scene import Corpus, Item
from .tuna import is_plural, read_item, trials_in

# From dist/corpus/singular/people/, the download's dist/images/ is three folders up.
PICTURE_SEARCH_HEIGHT = 3
OTHER_FORMATS = ", and no instances.json, parquet file, or sheet called regions, entities or scenes"


def read_tuna(path: Path) -> Corpus:
    with open_members(path, {".xml"}) as members:
        corpus = _read_members(path, members)
    return replace(corpus, pictures=_find_pictures(path, corpus.items))


def _read_members(path: Path, members: Iterable[Member]) -> Corpus:
    items: dict[str, tuple[Item, Path]] = {}
    problems: list[str] = []
    oddities: list[str] = []
    stated: dict[str, str] = {}  # what our own trials say of their corpus
    plurals = 0
    for member in members:
        try:
            trials = trials_in(parse_xml(member.read(), member.path))
        except InputError as error:
            problems += error.problems
            continue
        if not trials:
            oddities.append(f"{member.path.name} holds no trial, and was skipped.")
        for number, trial in enumerate(trials, 1):
            if is_plural(trial):
                plurals += 1
                continue
            stated |= trial.attrib
            default_id = member.path.stem + (f"-{number}" if len(trials) > 1 else "")
            try:
                item = read_item(trial, member.path, default_id)
                if item.id in items:
                    item = _merge(*items[item.id], item, member.path)
                    oddities.append(f"The trial {item.id} occurs twice, and counts as one item.")
                items[item.id] = item, member.path
            except InputError as error:
                problems += error.problems
    if problems:
        raise InputError(*problems)
    if not items:
        found = f"only {plurals} plural trials, which are skipped" if plurals else "no TUNA trials"
        raise InputError(f"{path}: holds {found}{'' if plurals else OTHER_FORMATS}.")
    ordered = tuple(items[name][0] for name in sorted(items))
    return Corpus(
        name=name_of(path),
        items=ordered,
        # TUNA's files do not state a language, but only D-TUNA records a modality.
        language=stated.get("LANGUAGE", "nl" if all(item.modality for item in ordered) else "en"),
        synthetic=stated.get("SYNTHETIC", "").lower() == "true",
        skipped_plurals=plurals,
        oddities=tuple(oddities),
    )


def _merge(first: Item, first_path: Path, second: Item, second_path: Path) -> Item:
    """Two trials with one id are a copy, or two references to the same scene."""
    if first.scene != second.scene:
        raise InputError(f"{second_path}: {first_path} has another scene with the id {first.id}.")
    new = (reference for reference in second.references if reference not in first.references)
    return replace(first, references=(*first.references, *new))


def _find_pictures(path: Path, items: Iterable[Item]) -> Path | None:
    """The zip itself, or the nearest folder, if it holds pictures that the entities name."""
    names = {entity.picture for item in items for entity in item.scene.entities}
    wanted = {picture_key(name) for name in names if name}
    if not wanted:
        return None
    if package := zip_at(path):
        places = [package]
    else:
        folder = path.resolve() if path.is_dir() else path.resolve().parent
        nearby = [folder, *folder.parents[:PICTURE_SEARCH_HEIGHT]]
        places = [place / "images" for place in nearby]
        if path.is_dir():
            places += [*folder.glob("*/images"), folder]
    for place in filter(Path.exists, places):
        with open_members(place, PICTURE_SUFFIXES) as members:
            if any(file_key(member.path.name) in wanted for member in members):
                return place
    return None
