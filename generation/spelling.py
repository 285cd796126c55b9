"""One spelling for each name and value, however a person or a spreadsheet wrote it."""

import re
import unicodedata
from functools import lru_cache

from ..files.names import label
from .scene import Property

SYNONYMS = (
    {"gray": "grey"}
    | dict.fromkeys(("true", "yes", "waar", "ja"), "1")
    | dict.fromkeys(("false", "no", "onwaar", "nee"), "0")
)
UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")  # scripts


def is_unspaced(character: str) -> bool:
    """Whether its script puts no spaces between words."""
    return unicodedata.name(character, "").startswith(UNSPACED)


@lru_cache(maxsize=4096)
def fold_name(name: str) -> str:
    return re.sub(r"[ _-]+", "-", label(name))


@lru_cache(maxsize=4096)
def fold_value(value: str) -> str:
    """Booleans become 0 and 1, and numbers lose what a cell's format adds: "2,50" is "2.5"."""
    value = label(value)
    if re.fullmatch(r"-?\d+[.,]\d\d?", value):
        return value.replace(",", ".").rstrip("0").removesuffix(".")
    return SYNONYMS.get(value, value)


@lru_cache(maxsize=4096)
def fold(name: str, value: str) -> Property:
    return Property(fold_name(name), fold_value(value))


def parse_grid(text: str) -> tuple[int, int] | None:
    """(columns, rows) from a size such as "4x2", or None if the text is no such size."""
    match = re.fullmatch(r"([1-9]\d{0,2}) ?[x×*] ?([1-9]\d{0,2})", label(text))
    return (int(match[1]), int(match[2])) if match else None
