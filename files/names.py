"""When two names are the same, however a person or a spreadsheet wrote them."""

import re
import unicodedata

lazy from .output import unescape_cell


def label(text: str) -> str:
    """Lower case, single spaces and composed accents."""
    return unicodedata.normalize("NFC", " ".join(text.split())).lower()


def column_key(name: str) -> str:
    """Column names match whatever their letter case, brackets, spaces, hyphens and underscores."""
    return re.sub(r"[\s_()\[\]-]+", "_", clean_cell(name).casefold()).strip("_")


def clean_cell(cell: str) -> str:
    return unescape_cell(unicodedata.normalize("NFC", cell).strip())
