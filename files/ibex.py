"""PCIbex's results, which name their columns in comments, anew whenever these change."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from .text import BrokenRow

ANNOUNCEMENT = b"# Columns below this comment are as follows"
COMMENT = re.compile(r'"?#(?![^\s",;|])')  # not a cell such as #DIV/0!
COLUMN = re.compile(r"# (\d{1,4})\. (.*?)\.?")


def is_ibex(content: bytes) -> bool:
    return ANNOUNCEMENT in content[:10_000]


def ibex_separator(content: bytes, separators: str) -> str:
    """A comma, unless a spreadsheet saved the file again."""
    lines = _lines(content[content.index(ANNOUNCEMENT) :])
    first = next((line for line in lines if line and not COMMENT.match(line)), "")
    return max(separators, key=first.count)


def ibex_rows(content: bytes, separator: str) -> Iterator[list[str]]:
    """All the columns together are the header, in place of the first line. A row leaves empty
    those that it lacks, and a comment is an empty row."""
    header = list(dict.fromkeys(name for names, _ in _named(content, separator) for name in names))
    yield header
    for names, cells in islice(_named(content, separator), 1, None):
        if len(cells) < len(names) or any(cells[len(names) :]):
            raise BrokenRow(
                f"the comments above name {len(names)} columns, but this row has {len(cells)}."
            )
        row = dict(zip(names, cells, strict=False))
        yield [row.get(name, "").replace("%2C", ",") for name in header] if row else []


def _named(content: bytes, separator: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each line's column names and cells. A comment or a title has neither."""
    names: list[str] = []
    for line in _lines(content):
        try:  # line by line, because Ibex leaves a stray quotation mark as it is
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        except csv.Error as error:
            raise BrokenRow(f"a cell is too long ({error}).") from None
        if cells and (column := COLUMN.fullmatch(cells[0].strip())):
            names = [*names[: int(column[1]) - 1], column[2]]
        yield (names, cells) if names and any(cells) and not COMMENT.match(line) else ([], [])


def _lines(content: bytes) -> Iterator[str]:
    return (line.strip(" \n") for line in io.TextIOWrapper(io.BytesIO(content), "utf-8-sig"))
