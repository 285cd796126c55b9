"""Reads one lexicon file and checks its shape."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

lazy from pydantic import TypeAdapter, ValidationError  # slow, and only users' files need it

from ..errors import InputError, suggest
from ..files.names import label
from ..files.text import read_toml
from .lexicon import GROUPS

type Words = dict[str, str]


class Forms(TypedDict, total=False, extra_items=str):
    landmark: Words


class Positions(TypedDict, total=False, closed=True):
    first: str
    middle: str
    last: str
    counted: str
    numbered: str


class DomainTable(TypedDict, total=False, closed=True):
    neutral: str
    clues: list[str]


GrammarTable = TypedDict(
    "GrammarTable",
    {
        "phrase": str,
        "and": str,
        "said_once": list[str],
        "ordinals": list[str],
        "negations": list[str],
        "landmark_clauses": str,
        "landmark_places": str,
        "landmark_relations": str,
    },
    total=False,
    closed=True,
)


class Content(TypedDict, total=False, closed=True):
    language: str
    neutral: str
    grammar: GrammarTable
    genders: dict[str, Forms]
    singular: Forms
    plural: Forms
    columns: Positions
    rows: Positions
    domains: dict[str, DomainTable]
    nouns: Words
    adjectives: Words
    features: Words
    clauses: Words
    places: Words
    relations: Words
    contractions: Words


CLOSED = {"grammar": GrammarTable, "columns": Positions, "rows": Positions, "domains": DomainTable}


@dataclass(frozen=True)
class LexiconFile:
    """A file whose `content` has the shape of `Content`."""

    path: Path
    language: str
    content: Mapping[str, Any]

    def table(self, name: str) -> Mapping[str, Any]:
        return self.content.get(name, {})


def read_lexicon_file(path: Path) -> LexiconFile:
    problems: list[str] = []
    content = _tidied(read_toml(path), (), problems)
    language = str(content.get("language", "")).casefold()
    if not re.fullmatch(r"[a-z]{2,3}([-_][a-z0-9]{2,8})*", language):
        problems.insert(0, 'start the file with its language\'s code, as in language = "en".')
    try:
        _shape().validate_python(content, strict=True)
    except ValidationError as error:
        problems += dict.fromkeys(map(_in_words, error.errors()))
    if problems:
        raise InputError(*(f"{path}: {problem}" for problem in problems))
    return LexiconFile(path, language, content)


def place(*keys: str) -> str:
    """Where a value stands, written as in the file."""
    *table, key = keys
    return f"[{'.'.join(table)}] '{key}'" if table else f"'{key}'"


@cache
def _shape() -> TypeAdapter[Content]:
    return TypeAdapter(Content)


def _tidied(value: Any, keys: tuple[str, ...], problems: list[str]) -> Any:
    """With keys in lower case, single spaces and composed accents."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", " ".join(value.split()))
    if isinstance(value, list):
        return [_tidied(inner, keys, problems) for inner in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for written, inner in value.items():
        if label(written) in table:
            problems.append(f"{place(*keys, written)} is given twice.")
        table[label(written)] = _tidied(inner, (*keys, written), problems)
    return table


def _in_words(fault: Mapping[str, Any]) -> str:
    keys, given = [key for key in fault["loc"] if isinstance(key, str)], fault["input"]
    if fault["type"] == "extra_forbidden":
        known = (CLOSED[keys[0]] if keys[1:] else Content).__optional_keys__
        return f"{place(*keys)} is unknown.{suggest(keys[-1], known)}"
    if fault["type"] == "dict_type":
        return f"{place(*keys)} must be a table: write [{'.'.join(keys)}] above its lines."
    if fault["type"] == "list_type" or isinstance(fault["loc"][-1], int):
        return f'{place(*keys)} must be a list of texts, as in ["a", "b"].'
    is_dotted = isinstance(given, dict) and given and keys[0] in GROUPS  # colour.pink = "pink"
    hint = f' Write "{keys[-1]}={next(iter(given))}" = "...".' if is_dotted else ""
    return f"{place(*keys)} must be one text in quotes.{hint}"
