"""Which earlier upload a mended file stands for, whatever a browser or its author called it."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...files.parquet import SUFFIX as PARQUET
from ...files.text import read_text
from ...generation.corpora.materials.folder import (
    REGIONS,
    REQUIRED_SHEETS,
    SHEET_SUFFIXES,
    is_lexicon,
    sheet_meant,
    sheet_name,
)
from ...generation.corpora.photographs.coco import INSTANCES, REFS
from ...generation.corpora.photographs.coco import SUFFIXES as COCO_SUFFIXES
from ...generation.submissions import outputs_in

OWN, TUNA = "sheets of entities and scenes", "TUNA's XML"
# Found without a parser, because the earlier file is often one that cannot be parsed.
LANGUAGE = re.compile(r"""(?:^|\r)\s*language\s*=\W*([\w-]+)""", re.IGNORECASE | re.MULTILINE)
COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.\w+$)")  # what a browser adds to a second download


def corpus_formats(names: Collection[str]) -> list[str]:
    """The formats of corpus that files with these names are a part of."""
    files = [Path(name.lower()) for name in names]
    sheets, suffixes = set(map(sheet_name, files)), {file.suffix for file in files}
    signs = {
        OWN: not sheets.isdisjoint(REQUIRED_SHEETS),
        "a sheet of regions": REGIONS in sheets,
        "COCO's files": not suffixes.isdisjoint(COCO_SUFFIXES),
        "parquet files": PARQUET in suffixes,
        TUNA: ".xml" in suffixes,
    }
    return [name for name, is_there in signs.items() if is_there]


def names_in_corpus(names: Collection[str]) -> dict[str, str | None]:
    """What each sheet and TOML file must be called to be read. None if it never would be."""
    exact = {sheet_name(Path(name)) for name in names}
    found: dict[str, str | None] = {}
    for file in map(Path, names):
        sheet = sheet_meant(file)
        if is_lexicon(file) or (sheet and sheet == sheet_name(file)):
            found[file.name] = file.name
        elif file.suffix.lower() == ".toml":
            start = file.name.casefold().find("lexicon")
            found[file.name] = file.name[start:] if start >= 0 else None
        elif file.suffix.lower() in COCO_SUFFIXES:  # a download also has captions and the like
            plain = COPY_NUMBER.sub("", file.name)
            found[file.name] = (
                plain if INSTANCES.fullmatch(plain) or REFS.fullmatch(plain) else None
            )
        elif file.suffix.lower() in SHEET_SUFFIXES:
            found[file.name] = f"{sheet}{file.suffix}" if sheet and sheet not in exact else None
    return found


def mended_pictures(names: Collection[str], earlier: Collection[str]) -> dict[str, str]:
    """The earlier picture behind each name such as "mug (1).png", unless such names are in use."""
    if any(map(COPY_NUMBER.search, earlier)):
        return {}
    sent = set(map(str.casefold, names))
    known = {name.casefold(): name for name in earlier if name.casefold() not in sent}
    return {
        name: known[plain]
        for name in names
        if (plain := COPY_NUMBER.sub("", name).casefold()) in known
    }


def replaced_in_corpus(new: Mapping[str, Path], earlier: Collection[Path]) -> dict[Path, str]:
    """The `earlier` sheets and lexicons that give way, each with the name of its successor."""
    namesakes = {file.name.casefold() for file in earlier} & set(map(str.casefold, new))
    others = [file for file in earlier if file.name.casefold() not in namesakes]
    sheets: dict[str, str] = {}
    replaced = {}
    for name, staged in new.items():
        if is_lexicon(Path(name)):
            if name.casefold() in namesakes or not (language := _language(staged)):
                continue
            same = [file for file in others if is_lexicon(file) and _language(file) == language]
            if len(same) > 1:
                raise InputError(
                    f"{name} could take the place of {same[0].name} or of {same[1].name}. "
                    "Remove the one that it replaces first."
                )
            replaced |= dict.fromkeys(same, name)
        elif sheet := sheet_name(Path(name)):
            if sheets.setdefault(sheet, name) != name:
                raise InputError(f"{sheets[sheet]} and {name} are the same sheet. Leave one out.")
            replaced |= {file: name for file in others if sheet_name(file) == sheet}
    return replaced


def replaced_outputs(new: Mapping[str, Path], earlier: Collection[Path]) -> dict[Path, str]:
    """The `earlier` files all of whose outputs are given anew. Partial overlap is refused."""
    others = [file for file in earlier if file.name.casefold() not in map(str.casefold, new)]
    given = {name: outputs_in(staged) for name, staged in new.items()} if others else {}
    replaced = {}
    for file in others:
        held = outputs_in(file)
        if successors := [name for name, pairs in given.items() if pairs & held]:
            if held.difference(*given.values()):
                raise InputError(
                    f"{successors[0]} repeats only a part of {file.name}, so nothing was uploaded. "
                    f"To replace {file.name}, remove it first."
                )
            replaced[file] = successors[0]
    return replaced


def _language(lexicon: Path) -> str | None:
    with suppress(InputError):
        if found := LANGUAGE.search(read_text(lexicon)):
            return found[1].casefold()
    return None
