"""Descriptions as text in one cell: `colour=blue; type=fan; next-to(colour=red; type=chair)`."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from urllib.parse import unquote

from ..errors import InputError
from .scene import LOOKS_KEPT, Description, Landmark, Property, alphabetical

MOST_NESTING = 10

_SPECIAL = re.compile(r"[%=:;,|(){}\[\]'\"]")
_WORD = r"[^=:;,|(){}\[\]\s]"
_TOKEN = re.compile(
    rf"""[;,|{{}}\[\]\s]++
    | (?P<close>\))
    | (?P<name>{_WORD}++(?:[ ]++{_WORD}++)*+) \s*+
      # A value runs to the next separator, or to a word that starts the next pair.
      (?: (?P<open>\() | [=:] \s*+ (?P<value>{_WORD}++(?:[ ]++{_WORD}++(?!\s*+[=:(]))*+) )
    | (?P<stray>[^;,|]+)""",
    re.VERBOSE,
)


@lru_cache(maxsize=LOOKS_KEPT)
def format_description(description: Description) -> str:
    parts = [
        f"{_escape(name)}={_escape(value)}"
        for name, value in sorted(description.attributes, key=alphabetical)
    ]
    parts += [
        f"{_escape(relation)}({format_description(landmark)})"
        for relation, landmark in description.landmarks
    ]
    return "; ".join(parts)


def parse_description(
    text: str,
    make_property: Callable[[str, str], Property] = Property,
    make_relation: Callable[[str], str] = str,
) -> Description:
    """Read what `format_description` writes, or the papers' `{TYPE:fan, COLOUR:blue}`."""

    def read(tokens: Iterator[re.Match[str]], depth: int) -> Description:
        attributes, landmarks = set(), []
        for token in tokens:
            if token["stray"] or (token["close"] and not depth):
                raise InputError(f"cannot read '{token[0][:40]}'. Write name=value; name=value.")
            if token["close"]:
                break
            if token["value"]:
                attributes.add(make_property(_unescape(token["name"]), _unescape(token["value"])))
            elif token["open"]:
                if depth == MOST_NESTING:
                    raise InputError(f"relations nest deeper than the limit of {MOST_NESTING}.")
                relation = make_relation(_unescape(token["name"]))
                landmarks.append(Landmark(relation, read(tokens, depth + 1)))
        else:
            if depth:
                raise InputError("a bracket is not closed.")
        return Description(frozenset(attributes), tuple(landmarks))

    return read(_TOKEN.finditer(text), 0)


def _escape(word: str) -> str:
    return _SPECIAL.sub(lambda match: f"%{ord(match[0]):02X}", word)


def _unescape(word: str) -> str:
    return unquote(word.strip("'\""))
