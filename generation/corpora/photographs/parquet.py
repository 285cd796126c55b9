"""The lmms-lab copies of RefCOCO: parquet, with a region, its phrases and its picture a row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from ....errors import InputError
from ....files.members import files_in, is_folder, name_of
from ....files.parquet import SUFFIX, embedded_name, read_rows
from ...scene import Corpus, Entity, Item, Photograph, Region
from .scenes import NOTHING, Gathering, in_words

# Each row's file_name ends in a number of its own, also where rows share a photograph.
ROW_NUMBER = re.compile(r"(?<=_\d{12})_\d+(?=\.\w+$)")
PART = re.compile(r"-\d+-of-\d+.*")  # as in testA-00000-of-00001
WHOLE_OUTLINE = 0.8  # of the box's width and height


class _Row(msgspec.Struct):
    file_name: str
    bbox: tuple[float, float, float, float]
    question_id: str | int | None = None
    answer: list[str] | str | None = None
    segmentation: Any = None
    iscrowd: bool | None = None


def read_parquet(path: Path) -> Corpus | None:
    """None unless `path` is a parquet file, or a folder with some in it or in its `data`."""
    if is_folder(path):
        files = files_in(path, [SUFFIX]) or files_in(path / "data", [SUFFIX])
    else:
        files = [path] if path.suffix.lower() == SUFFIX else []
    if not files:
        return None
    name = name_of(path)
    items = _items(files, name)
    if not items:
        raise InputError(f"{path}: holds no region that can be a target.")
    return Corpus(name, items, pictures=files[0].parent)


def _items(files: Sequence[Path], domain: str) -> tuple[Item, ...]:
    photographs: dict[str, Gathering] = {}
    items: dict[str, Item] = {}
    for file in files:
        for number, cells in enumerate(read_rows(file), 1):
            try:
                row = msgspec.convert(cells, _Row, strict=False)
            except msgspec.ValidationError as error:
                raise InputError(f"{file}, row {number}: {error}.") from None
            shared, embedded = ROW_NUMBER.sub("", row.file_name), embedded_name(file.name, number)
            photograph = photographs.setdefault(shared, Gathering(shared, Photograph(embedded)))
            name = f"{file.stem}-{number}" if row.question_id is None else str(row.question_id)
            entity = Entity(name, NOTHING, region=Region(row.bbox, _outline(row)))
            said = in_words([row.answer] if isinstance(row.answer, str) else row.answer or [])
            scene, split = photograph.scene(entity, domain), PART.sub("", file.stem)
            item = Item(
                name, scene, said, split=split, columns=_other_columns(cells | {"split": split})
            )
            if name in items:
                items[name] = _merged(items[name], item, f"{file}, row {number}")
                continue
            photograph.add(entity, file)
            if not row.iscrowd:
                items[name] = item
    return tuple(items.values())


def _merged(first: Item, again: Item, place: str) -> Item:
    """A region may have several rows in one split."""
    if (first.scene.id, first.scene.target) != (again.scene.id, again.scene.target):
        raise InputError(f"{place}: an earlier row has the id {first.id} for another region.")
    if first.split != again.split:
        raise InputError(
            f"{place}: {first.id} is in the split {first.split} too. Give the files of only one "
            "of the two as the corpus."
        )
    return replace(first, references=tuple(dict.fromkeys(first.references + again.references)))


def _outline(row: _Row) -> bytes | None:
    """A flat list holds one polygon. Of a thing in several parts that is not all, and then its box
    is the better guide."""
    numbers = row.segmentation
    if isinstance(numbers, list) and len(numbers) > 1 and all(type(n) is float for n in numbers):
        extents = (max(axis) - min(axis) for axis in (numbers[::2], numbers[1::2]))
        if any(own < WHOLE_OUTLINE * side for own, side in zip(extents, row.bbox[2:], strict=True)):
            return None
    return msgspec.json.encode(numbers, enc_hook=str)


def _other_columns(cells: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    read = (*_Row.__struct_fields__, "question")  # the same instruction to a model in every row
    plain = {name: cell for name, cell in cells.items() if isinstance(cell, str | int | float)}
    return tuple((name, str(cell)) for name, cell in plain.items() if name not in read)
