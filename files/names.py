"""When two names are the same, however a person or a spreadsheet wrote them."""

import re
import unicodedata
from collections.abc import Iterable

lazy from .output import unescape_cell


def label(text: str) -> str:
    """Lower case, single spaces and composed accents."""
    return unicodedata.normalize("NFC", " ".join(text.split())).lower()


def in_one_spelling(cells: Iterable[str]) -> list[str]:
    """Levels such as "Long" and "long" are one, which is spelt as it was first."""
    first: dict[str, str] = {}
    return [first.setdefault(label(cell), cell) for cell in cells]


def column_key(name: str) -> str:
    """Column names match whatever their letter case, brackets, spaces, hyphens and underscores."""
    return re.sub(r"[\s_()\[\]-]+", "_", clean_cell(name).casefold()).strip("_")


def clean_cell(cell: str) -> str:
    return unescape_cell(unicodedata.normalize("NFC", cell).strip())
