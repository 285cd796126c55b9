"""Reads a researcher's own materials: spreadsheets, pictures and lexicons in one folder.

The format is described in docs/reference/corpora.md.
"""

import re
from collections import defaultdict
from itertools import chain
from pathlib import Path

from ....errors import InputError, suggest
from ....files.members import name_of
from ...scene import (
    LOCATION,
    PLACEHOLDERS,
    Columns,
    Corpus,
    Entity,
    Property,
)
from ...spelling import fold_name, label
from .annotations import OPTIONAL, REQUIRED, annotations_in, unmatched, with_annotations
from .folder import PICTURES, REQUIRED_SHEETS, MaterialsFolder
from .references import build_items, spelled, strange_values
from .scenes import build_scenes
from .sheets import CheckedSheet, SheetRow, agreed, problems_in, read_sheet

# Each sheet's required and optional columns. The entities' other columns are their attributes, and
# the scenes' are kept for the trial table.
COLUMNS = {
    "entities": (("entity",), ("picture",)),
    "scenes": (("scene", "entity", "target"), ("column", "row", "grid", "domain")),
    "relations": (("scene", "entity", "relation", "other"), ()),
    "references": (
        ("scene",),
        ("attributes", "speaker", "text", "language", "condition", "synthetic"),
    ),
    "annotations": (REQUIRED, OPTIONAL),
}
RESERVED = r"[=,]| if "  # what separates the properties of a lexicon entry


def read_materials(path: Path) -> Corpus:
    """Read a materials folder, or raise an `InputError` with every problem in it."""
    folder = MaterialsFolder(path)
    sheets = _read_sheets(folder)
    name = name_of(path)
    entities = _entities(sheets["entities"], folder)
    relations, references, annotations = (
        sheets.get(optional) or CheckedSheet(path, ())
        for optional in ("relations", "references", "annotations")
    )
    scenes = build_scenes(sheets["scenes"], relations, entities, label(name))
    items = build_items(scenes, references, _own_columns(sheets["scenes"]))
    listed = annotations_in(annotations)
    items = tuple(with_annotations(items, listed))
    synthetic = True in {row.is_yes("synthetic") for row in references}
    language = label(agreed(references.rows, "language")) or "en"
    if problems := problems_in(sheets.values()):
        raise InputError(*problems)
    return Corpus(
        name,
        items,
        language,
        synthetic,
        oddities=(*folder.oddities, *strange_values(items), *unmatched(items, listed)),
        pictures=folder.pictures,
        lexicons=folder.lexicons,
    )


def _read_sheets(folder: MaterialsFolder) -> dict[str, CheckedSheet]:
    sheets, unreadable = {}, []
    for name, path in folder.sheets.items():
        try:
            sheets[name] = read_sheet(path, *COLUMNS[name], open_ended=name in REQUIRED_SHEETS)
        except InputError as error:
            unreadable += error.problems
    if unreadable:
        raise InputError(*unreadable, *problems_in(sheets.values()))
    return sheets


def _entities(sheet: CheckedSheet, folder: MaterialsFolder) -> dict[str, Entity]:
    attributes = _attribute_columns(sheet)
    entities: dict[str, Entity] = {}
    first_rows: dict[str, int] = {}
    for row in sheet:
        key = row.name("entity")
        if key in first_rows:
            row.report("entity", f"'{row['entity']}' is already in row {first_rows[key]}.")
        elif "#" in key:
            row.report("entity", "cannot hold a #, which numbers an entity's copies in a scene.")
        elif key:
            first_rows[key] = row.number
            properties = [_property(row, column) for column in attributes if row[column]]
            entities[key] = Entity(key, frozenset(properties), _picture(row, key, folder))
    return entities


def _attribute_columns(sheet: CheckedSheet) -> list[str]:
    columns: dict[str, str] = {}
    for column in sheet.columns:
        name = fold_name(column)
        if name in ("entity", "picture"):
            continue
        if name in (*LOCATION, "column", "row"):
            sheet.report(column, "positions belong in the scenes sheet, under 'column' and 'row'.")
        elif name in (*PLACEHOLDERS, "domain", "columns", "rows") or re.search(RESERVED, name):
            sheet.report(column, "a lexicon cannot name this attribute. Give it another name.")
        elif name in columns:
            sheet.report(column, f"this is the same attribute as '{columns[name]}'.")
        elif name in ("pictures", "image", "images", "file"):
            sheet.report(column, "call the column of file names 'picture'.")
        else:
            columns[name] = column
    return list(columns.values())


def _property(row: SheetRow, column: str) -> Property:
    prop = spelled(column, row[column])
    if prop.value in PLACEHOLDERS:
        row.report(column, f"'{row[column]}' cannot be said. Leave it empty, or name the value.")
    elif re.search(RESERVED, prop.value):
        row.report(column, f"'{row[column]}' must be one value, without = or , or the word if.")
    return prop


def _picture(row: SheetRow, entity: str, folder: MaterialsFolder) -> str | None:
    """The file that the row names, or else the one that is named after the entity."""
    if not row["picture"] and folder.pictures is None:
        return None
    column = "picture" if row["picture"] else "entity"
    wanted = label(re.split(r"[/\\]", row["picture"])[-1]) or entity
    names = folder.picture_names.get(wanted, [])
    if len(names) > 1:
        row.report(column, f"{' and '.join(names)} both fit '{row[column]}'. Keep one of them.")
    elif not names:
        hint = row.hint(wanted, folder.picture_names)
        row.report(column, f"no picture '{row[column]}' in the folder '{PICTURES}'.{hint}")
    return names[0] if names else None


def _own_columns(sheet: CheckedSheet) -> dict[str, Columns]:
    """By scene, what its rows say in the columns that mean nothing to us."""
    own = [name for name in sheet.columns if name not in chain(*COLUMNS["scenes"])]
    for name in own:  # a misspelt `column` would otherwise lose every position
        if near := suggest(name, set(COLUMNS["scenes"][1]).difference(sheet.columns)):
            sheet.report(name, f"this column is unknown.{near}")
    rows = defaultdict[str, list[SheetRow]](list)
    for row in sheet if own else ():
        rows[label(row["scene"])].append(row)
    return {scene: tuple((name, agreed(rows[scene], name)) for name in own) for scene in rows}
