"""Reads one lexicon file and checks its shape. Validated by hand: pydantic is slow to import."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError, suggest
from ..files.text import read_toml
from ..generation.spelling import label
from .lexicon import GROUPS

ANY_KEY = "*"
EMBEDDED = ("clauses", "places", "relations")
POSITIONS = ("first", "middle", "last", "counted", "numbered")

# `str` is a text, `list` a list of texts, and a dict a table with these keys.
FORMS = {"landmark": {ANY_KEY: str}, ANY_KEY: str}
SHAPE: dict[str, Any] = {
    "language": str,
    "neutral": str,
    "grammar": {"phrase": str, "and": str, "said_once": list, "ordinals": list, "negations": list}
    | {f"landmark_{group}": str for group in EMBEDDED},
    "genders": {ANY_KEY: FORMS},
    "singular": FORMS,
    "plural": FORMS,
    "columns": dict.fromkeys(POSITIONS, str),
    "rows": dict.fromkeys(POSITIONS, str),
    "relations": {ANY_KEY: str},
    "contractions": {ANY_KEY: str},
    "domains": {ANY_KEY: {"neutral": str, "clues": list}},
} | {group: {ANY_KEY: str} for group in GROUPS}


@dataclass(frozen=True)
class LexiconFile:
    """A file of the right shape, with keys in lower case and texts trimmed."""

    path: Path
    language: str
    content: Mapping[str, Any]

    def table(self, name: str) -> Mapping[str, Any]:
        return self.content.get(name, {})


def read_lexicon_file(path: Path) -> LexiconFile:
    problems: list[str] = []
    content = _checked(read_toml(path), SHAPE, (), problems)
    language = content.get("language", "").casefold()
    if not re.fullmatch(r"[a-z]{2,3}([-_][a-z0-9]{2,8})*", language):
        problems.insert(0, 'start the file with its language\'s code, as in language = "en".')
    if problems:
        raise InputError(*(f"{path}: {problem}" for problem in problems))
    return LexiconFile(path, language, content)


def place(*keys: str) -> str:
    """Where a value stands, written as in the file."""
    *table, key = keys
    return f"[{'.'.join(table)}] '{key}'" if table else f"'{key}'"


def _checked(value: Any, shape: Any, keys: tuple[str, ...], problems: list[str]) -> Any:
    if shape is str:
        if isinstance(value, str):
            return _tidy(value)
        problems.append(f"{place(*keys)} must be one text in quotes.{_dotted_hint(value, keys)}")
        return ""
    if shape is list:
        if isinstance(value, list) and all(isinstance(word, str) for word in value):
            return [_tidy(word) for word in value]
        problems.append(f'{place(*keys)} must be a list of texts, as in ["a", "b"].')
        return []
    if not isinstance(value, dict):
        problems.append(
            f"{place(*keys)} must be a table: write [{'.'.join(keys)}] above its lines."
        )
        return {}
    table = {}
    for written, inner in value.items():
        key = label(written)
        if key in table:
            problems.append(f"{place(*keys, written)} is given twice.")
        elif key in shape or ANY_KEY in shape:
            inner_shape = shape[key if key in shape else ANY_KEY]
            table[key] = _checked(inner, inner_shape, (*keys, written), problems)
        else:
            problems.append(f"{place(*keys, written)} is unknown.{suggest(key, shape)}")
    return table


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _dotted_hint(value: Any, keys: tuple[str, ...]) -> str:
    if isinstance(value, dict) and value and keys[0].casefold() in GROUPS:
        return f' Write "{keys[-1]}={next(iter(value))}" = "...".'
    return ""
