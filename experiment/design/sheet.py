"""A researcher's sheet of trials: item, role, a column for each factor, scene, phrase and audio."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import get_args

lazy import pandas as pd

from ...analysis.columns import factor_names
from ...errors import InputError, suggest
from ...files.names import column_key, in_one_spelling
from ...frozen.design import Role
from ...generation.corpora.materials.sheets import NOTES
from ...generation.outputs import Vocabulary, checked_phrase
from ...generation.scene import Corpus, Description, Item
from .stimuli import SPOKEN, WRITTEN, Stimulus
lazy from ...files.tables import read_table

OWN = ("item", "role", "scene", "phrase", "audio")
ROLES: dict[str, Role] = {role: role for role in get_args(Role)}
MOST_ROWS = 100_000
BLANKS = ["NA", "N/A", "#N/A", "NaN"]  # as R and spreadsheets write an empty cell
NO_FACTOR = "If a column is no factor, name those that are in design.factors."


def read_cells(path: Path) -> tuple[pd.DataFrame, dict[str, bool]]:
    """With the researcher's own columns, and whether each is a factor while none is named."""
    table = read_table(path, ["item"], OWN, most_rows=MOST_ROWS).replace(BLANKS, "")
    others = (name for name in table.columns if name not in OWN and table[name].any())
    return table, {name: column_key(name) not in NOTES for name in others}


def read_sheet(path: Path, corpus: Corpus, named: Collection[str]) -> list[Stimulus]:
    """Every other column but notes is a factor, unless some are `named`. The rest are exported."""
    table, others = read_cells(path)
    chosen = [name for name in others if column_key(name) in map(column_key, named)]
    chosen = chosen or [name for name, is_factor in others.items() if is_factor]
    try:
        factors = dict(zip(chosen, factor_names(chosen), strict=True))
    except InputError as error:
        raise InputError(*(f"{path}: {one} {_hint(named)}" for one in error.problems)) from None
    for name in ("item", *factors):
        table[name] = in_one_spelling(table[name])

    vocabulary, items = Vocabulary(corpus), {item.id: item for item in corpus.items}
    rows, problems = [], []
    for number, cells in zip(table.index, table.to_dict("records"), strict=True):
        row = dict.fromkeys(OWN, "") | {str(name): cell for name, cell in cells.items()}
        try:
            if not row["item"]:
                raise InputError("the item has no name.")
            item = items[vocabulary.items(row["scene"] or row["item"])[0]]
            own = tuple((name, row[name]) for name in others if name not in factors)
            rows.append(_stimulus(row, item, factors)._replace(columns=own, row=number))
        except InputError as error:
            problems.append(f"{path}, row {number}: {error}")
    if not problems:
        problems = [f"{path}{fault}" for fault in _faults(rows, [*factors.values()], named)]
    if problems:
        raise InputError(*problems)
    return rows


def _stimulus(row: Mapping[str, str], item: Item, factors: Mapping[str, str]) -> Stimulus:
    if (role := ROLES.get(row["role"].casefold() or "main")) is None:
        hint = suggest(row["role"], ROLES)
        raise InputError(f"the role '{row['role']}' is not main, filler, practice or catch.{hint}")
    phrase = checked_phrase(row["phrase"])
    said = Description(phrase=phrase) if phrase or row["audio"] else None
    levels = {name: row[column] for column, name in factors.items() if row[column]}
    if levels.get("modality", "").casefold() in (WRITTEN, SPOKEN):
        levels["modality"] = levels["modality"].casefold()
    stimulus = Stimulus(row["item"], role, item, levels, said, row["audio"])
    if said and not (phrase or stimulus.is_spoken):
        raise InputError("a written trial needs a phrase.")
    return stimulus


def _faults(
    rows: Sequence[Stimulus], factors: Sequence[str], named: Collection[str]
) -> Iterator[str]:
    """Each starts with its place in the file."""
    main = [one for one in rows if one.role == "main"]
    if not main:
        yield ": there is no main trial."
    used = [name for name in factors if any(name in one.levels for one in main)]
    is_worded, first = any(one.said for one in main), {}
    for one in rows:
        place = f", row {one.row}:"
        if (earlier := first.setdefault(one.name, one)).role != one.role:
            yield f"{place} the item {one.name} is a {earlier.role} trial in row {earlier.row}."
        elif one.role == "main" and (lacking := [n for n in used if n not in one.levels]):
            yield f"{place} there is no level of {lacking[0]}. {_hint(named)}".rstrip()
        elif (same := first.setdefault((one.name, *one.levels.items()), one)) is not one:
            yield f"{place} the item {one.name} is in the same cell in row {same.row}."
        elif one.role == "main" and is_worded and not one.said:
            yield f"{place} there is neither a phrase nor a recording."


def _hint(named: Collection[str]) -> str:
    return "" if named else NO_FACTOR
