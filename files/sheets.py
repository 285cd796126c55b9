"""The rows of a CSV, TSV or xlsx file, in each of the ways in which the file might be meant."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from ..errors import InputError
from .text import MEGABYTE, decode
from .zips import checked_zip

SEPARATORS = ",;\t|"
MOST_UNPACKED_BYTES = 500 * MEGABYTE
IBEX_COLUMNS = re.compile(rb"^# Columns below this comment are as follows", re.M)
IBEX_COLUMN = re.compile(r"# (\d{1,4})\. (.*?)\.?")
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    """A worksheet, or a text file split at one separator. Each call of `rows` starts at the top."""

    rows: Callable[[], Iterator[list[str]]]
    title: str | None  # of a worksheet
    decimal_point: bool  # a point in a number cannot separate thousands


class BrokenRow(Exception):
    """The next row cannot be read. The message says why."""


def sheets_of(data: bytes, source: object) -> list[Sheet]:
    if data.startswith(OLD_EXCEL):
        raise InputError(
            f"{source}: this is an old (.xls) or password-protected workbook. "
            "Save it as .xlsx or CSV, without a password."
        )
    if data.startswith(ZIP):
        return _worksheets(data, source)
    # As UTF-8 a large table takes a quarter of the memory that StringIO would.
    content = decode(data, source).encode(errors="replace")
    if IBEX_COLUMNS.search(content[:10_000]):
        return [Sheet(partial(_ibex_rows, content), None, True)]
    return [Sheet(partial(_split, content, mark), None, mark == ",") for mark in SEPARATORS]


def _split(content: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    except csv.Error as error:
        raise BrokenRow(
            f"a quotation mark is unclosed or misplaced, or a cell is too long ({error})."
        ) from None


def _ibex_rows(content: bytes) -> Iterator[list[str]]:
    """PCIbex names its columns in comments, anew whenever they change. Here all of them together
    are the header, in place of the first comment, and a row leaves empty those that it lacks."""
    header = list(dict.fromkeys(name for names, _ in _ibex_lines(content) for name in names))
    yield header
    for names, cells in islice(_ibex_lines(content), 1, None):
        if cells and len(cells) != len(names):
            raise BrokenRow(
                f"the comments above name {len(names)} columns, but this row has {len(cells)}."
            )
        row = dict(zip(names, cells, strict=True))
        yield [row.get(name, "").replace("%2C", ",") for name in header] if row else []


def _ibex_lines(content: bytes) -> Iterator[tuple[list[str], list[str]]]:
    """Each line's column names and cells. A comment has neither. Ibex quotes nothing."""
    names: list[str] = []
    for line in map(str.strip, io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig")):
        if column := IBEX_COLUMN.fullmatch(line):
            names = [*names[: int(column[1]) - 1], column[2]]
        yield (names, line.split(",")) if line and line[0] != "#" else ([], [])


def _worksheets(data: bytes, source: object) -> list[Sheet]:
    from openpyxl import load_workbook  # slow to import, and most tables are CSV

    checked_zip(io.BytesIO(data), source, MOST_UNPACKED_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(
            f"{source}: cannot be read as an xlsx workbook ({error}). Save it as CSV."
        ) from None
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [Sheet(partial(_worksheet_rows, sheet), sheet.title, True) for sheet in shown]


def _worksheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut the table short
    try:
        for row in sheet.iter_rows(values_only=True):
            yield ["" if cell is None else _cell_text(cell) for cell in row]
    except Exception as error:  # as above
        raise BrokenRow(f"the workbook is damaged here ({error}).") from None


def _cell_text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
