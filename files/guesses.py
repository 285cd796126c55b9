"""How files that are not Unicode were read. Only their author can tell if the guess was right."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..errors import InputError
from .members import Member, open_members
from .text import decode_with_encoding

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".xml", ".toml", ".md")
CELL = re.compile(r'[^,;\t|"<>\r\n]+')
ACCENT = re.compile(r"[^\x00-\x7f]")
EXAMPLES, CONTEXT = 3, 25  # the latter in letters, on either side of an accent


def guessed_readings(path: Path) -> Iterator[str]:
    """A sentence for each such file at or under `path`, with some of its accented phrases."""
    # A file that cannot be read at all is reported by whatever needs it.
    with suppress(InputError), open_members(path, TEXT_SUFFIXES) as members:
        for member in members:
            with suppress(InputError):
                if member.path.suffix.lower() in TEXT_SUFFIXES and (reading := _reading(member)):
                    yield reading


def _reading(member: Member) -> str | None:
    text, encoding = decode_with_encoding(member.read(), member.path)
    if text.isascii() or encoding.lower().startswith("utf"):
        return None
    phrases = dict.fromkeys(
        cell[max(0, accent.start() - CONTEXT) : accent.end() + CONTEXT].strip()
        for cell in CELL.findall(text)
        if (accent := ACCENT.search(cell))
    )
    shown = ", ".join(f'"{phrase}"' for phrase in islice(phrases, EXAMPLES))
    return f"{member.path.name} was read as {encoding}: {shown}."
