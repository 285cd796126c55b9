"""When two names of a column are the same."""

import re
import unicodedata

from .output import unescape_cell


def column_key(name: str) -> str:
    """Column names match whatever their letter case, brackets, spaces, hyphens and underscores."""
    return re.sub(r"[\s_()\[\]-]+", "_", clean_cell(name).casefold()).strip("_")


def clean_cell(cell: str) -> str:
    return unescape_cell(unicodedata.normalize("NFC", cell).strip())
