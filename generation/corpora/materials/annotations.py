"""The sheet of annotations: what `refexp annotate` proposes, and what a person has confirmed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ....errors import InputError
from ....files.output import write_csv
from ...notation import format_description
from ...scene import Description, Item, Reference
from ...spelling import label
from .references import NOTHING, meaning_in
from .sheets import NOTES, CheckedSheet, problems_in, read_sheet

SHEET = "annotations.csv"
REQUIRED, OURS = ("item", "text", "attributes"), ("confidence", "confirmed", "proposed")
OPTIONAL = (*OURS, *NOTES)

Key = tuple[str, str]


class Annotation(NamedTuple):
    """`confidence` is the chance that a proposal is right as a whole."""

    item: str
    text: str
    meaning: Description
    confidence: float | None = None
    is_confirmed: bool = False
    notes: str = ""

    @property
    def key(self) -> Key:
        return key_of(self.item, self.text)


def key_of(item: str, text: str) -> Key:
    return label(item), label(text)


def written(meaning: Description) -> str:
    return format_description(meaning) or NOTHING


def write_annotations(path: Path, annotations: Iterable[Annotation]) -> None:
    """A proposal is written twice, so that a correction is known for a person's."""
    rows = (
        (item, text, cell, *((None, "yes", "") if is_confirmed else (sure, "no", cell)), notes)
        for item, text, meaning, sure, is_confirmed, notes in annotations
        for cell in [written(meaning)]
    )
    write_csv(path, (*REQUIRED, *OURS, "notes"), rows)


def read_annotations(path: Path) -> dict[Key, Annotation]:
    """None if there is no such file yet."""
    if not path.exists():
        return {}
    sheet = read_sheet(path, REQUIRED, OPTIONAL)
    found = annotations_in(sheet)
    if problems := problems_in([sheet]):
        raise InputError(*problems)
    return found


def confirmed_in(path: Path) -> dict[Key, Annotation]:
    return {key: one for key, one in read_annotations(path).items() if one.is_confirmed}


def annotations_in(sheet: CheckedSheet) -> dict[Key, Annotation]:
    found: dict[Key, Annotation] = {}
    for row in sheet:
        if not row["attributes"]:
            continue
        meaning = meaning_in(row, "attributes")
        is_corrected = bool(row["proposed"]) and meaning_in(row, "proposed") != meaning
        is_confirmed = row.is_yes("confirmed") or is_corrected
        sure, notes = _share(row["confidence"]), " ".join(filter(None, map(row.__getitem__, NOTES)))
        new = Annotation(row["item"], row["text"], meaning, sure, is_confirmed, notes)
        old = found.setdefault(new.key, new)
        if old.is_confirmed and is_confirmed and old.meaning != meaning:
            row.report("attributes", "an earlier row confirms other attributes for these words.")
        elif is_confirmed:
            found[new.key] = new
    return found


def _share(cell: str) -> float | None:
    """It only orders the proposals, so whatever a spreadsheet has made of it will do."""
    return float(cell.replace(",", ".")) if re.fullmatch(r"[01]([.,]\d+)?", cell) else None


def unmatched(items: Iterable[Item], annotations: Mapping[Key, Annotation]) -> Iterator[str]:
    """A person's work must not drop out unnoticed because a text or a name was edited."""
    known = {key_of(item.id, one.text or "") for item in items for one in item.references}
    if lost := [one for key, one in annotations.items() if one.is_confirmed and key not in known]:
        yield (
            f"{len(lost):,} confirmed annotation(s) are not used, since no reference has that item "
            f"and text. The first is {lost[0].item}."
        )


def with_annotations(items: Iterable[Item], annotations: Mapping[Key, Annotation]) -> list[Item]:
    """A proposal never takes the place of what a person has annotated."""

    def annotated(item: Item, reference: Reference) -> Reference:
        new = annotations.get(key_of(item.id, reference.text or ""))
        if not new or (reference.is_annotated and reference.is_confirmed and not new.is_confirmed):
            return reference
        attributes, landmarks = new.meaning.attributes, new.meaning.landmarks
        return Reference(attributes, reference.text, True, landmarks, new.is_confirmed)

    return [
        replace(item, references=tuple(annotated(item, one) for one in item.references))
        if annotations
        else item
        for item in items
    ]
