"""A sheet of regions: a row for each, with its picture and a box or a mask picture."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from ....errors import InputError
from ....files.members import file_key, is_folder, name_of
from ....files.names import in_one_spelling
from ....files.zips import portable
from ...scene import Corpus, Entity, Item, Photograph, Region
from ...spelling import fold_value, label
from ..materials.folder import REGIONS, SHEET_SUFFIXES, find_sheet
from ..materials.references import item_name
from .scenes import Gathering, in_words, of_category
lazy from ....files.tables import read_table  # imports pandas

BOX = ("x", "y", "width", "height")
# Any other column is kept for the trial table.
NOT_KEPT = ("item", "image", *BOX, "mask", "reference", "domain", "speaker", "synthetic", "notes")
LEVELS = ["category", "condition", "split", "domain"]
OPTIONAL = (*NOT_KEPT[2:], *LEVELS)

Cells = dict[str, Any]


def read_regions(path: Path) -> Corpus | None:
    """None unless `path` is a sheet, or a folder with one that is called regions."""
    sheet = find_sheet(path, REGIONS) if is_folder(path) else path
    if sheet is None or sheet.suffix.lower() not in SHEET_SUFFIXES:
        return None
    table = read_table(sheet, ["item", "image"], OPTIONAL, numbers=BOX)
    if "mask" not in table and (lacking := [name for name in BOX if name not in table]):
        raise InputError(
            f"{sheet}: no column '{lacking[0]}'. A region is x, y, width and height in pixels from "
            "the top left, or else a mask picture in the column 'mask'."
        )
    for column in table.columns.intersection(LEVELS):
        table[column] = in_one_spelling(table[column])
    name = name_of(sheet.resolve().parent)
    items = _items(dict(zip(table.index, table.to_dict("records"), strict=True)), sheet, name)
    synthetic = "synthetic" in table and "1" in map(fold_value, table["synthetic"].unique())
    return Corpus(name, items, "", synthetic, pictures=sheet.parent)


def _items(rows: dict[int, Any], sheet: Path, domain: str) -> tuple[Item, ...]:
    """Rows of one item are its references, and each of its speakers makes an item, as in a grid.
    A row without an item is only a distractor."""
    photographs: dict[str, Gathering] = {}
    targets: dict[str, tuple[Entity, Gathering, int]] = {}
    said = defaultdict[str, dict[str, list[Cells]]](dict)  # by item and speaker
    problems = []
    for number, cells in rows.items():
        try:
            region, key = _region(cells), label(cells["item"])
        except InputError as error:
            problems.append(f"{sheet}, row {number}: {error}")
            continue
        file = portable(cells["image"]).as_posix()
        photograph = photographs.setdefault(file_key(file), Gathering(file, Photograph(file)))
        if cells.get("reference"):
            said[key].setdefault(label(cells.get("speaker", "")), []).append(cells)
        if key in targets:
            entity, own, first = targets[key]
            if (entity.region, own) != (region, photograph):
                problems.append(
                    f"{sheet}, row {number}: '{cells['item']}' is another region in row {first}."
                )
            continue
        category = of_category(label(cells.get("category", "")))
        entity = Entity(cells["item"] or f"row {number}", category, region=region)
        photograph.add(entity, sheet)
        if key:
            targets[key] = entity, photograph, number
    if problems or not targets:
        raise InputError(*problems or [f"{sheet}: no row names an item."])
    return tuple(
        _item(entity, photograph, rows[number], speaker, spoken, domain)
        for key, (entity, photograph, number) in targets.items()
        for speaker, spoken in (said[key] or {"": []}).items()
    )


def _region(cells: Cells) -> Region:
    if not cells["image"]:
        raise InputError("'image' is empty. Fill it in on every row.")
    if cells.get("mask"):
        return Region(None, mask_picture=cells["mask"])
    x, y, width, height = (cells.get(name, float("nan")) for name in BOX)
    if not (width > 0 and height > 0 and x == x and y == y):
        raise InputError("give x and y, and a width and a height above 0, or else a mask.")
    return Region((x, y, width, height))


def _item(
    target: Entity,
    photograph: Gathering,
    cells: Cells,
    speaker: str,
    said: list[Cells],
    domain: str,
) -> Item:
    if speaker and said[0].get("condition"):
        cells = cells | {"condition": said[0]["condition"]}
    return Item(
        item_name(target.id, speaker),
        photograph.scene(target, cells.get("domain") or domain),
        in_words([row["reference"] for row in said]),
        speaker or None,
        condition=cells.get("condition") or None,
        split=cells.get("split") or None,
        columns=tuple((name, cells[name]) for name in cells if name not in NOT_KEPT),
    )
