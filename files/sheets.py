"""The rows of a CSV, TSV or xlsx file, in each of the ways in which the file might be meant."""

import csv
import io
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

lazy from openpyxl import load_workbook  # slow to import, and most tables are CSV

from ..errors import InputError
from .ibex import ibex_rows, ibex_separator, is_ibex
from .limits import MEGABYTE
from .text import BrokenRow, decode
from .zips import checked_zip

SEPARATORS = ",;\t|"
MOST_ROWS = 5_000_000  # in text, lines
MOST_TITLE_ROWS = 30
MOST_UNPACKED_BYTES = 500 * MEGABYTE
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    """A worksheet, or a text file split at one separator. Each call of `rows` starts at the top."""

    rows: Callable[[], Iterator[list[str]]]
    title: str | None  # of a worksheet
    decimal_point: bool  # a point in a number cannot separate thousands


def sheets_of(data: bytes, source: object, most_rows: int = MOST_ROWS) -> list[Sheet]:
    """A workbook with far over `most_rows`, or text with over `MOST_ROWS`, is refused unread."""
    if data.startswith(OLD_EXCEL):
        raise InputError(
            f"{source}: this is an old (.xls) or password-protected workbook. "
            "Save it as .xlsx or CSV, without a password."
        )
    if data.startswith(ZIP):
        return _worksheets(data, source, most_rows)
    if max(data.count(b"\n"), data.count(b"\r")) > MOST_ROWS:
        raise too_many_rows(source, MOST_ROWS)
    # As UTF-8 a large table takes a quarter of the memory that StringIO would.
    content = decode(data, source).encode(errors="replace")
    if is_ibex(content):
        separator = ibex_separator(content, SEPARATORS)
        return [Sheet(partial(ibex_rows, content, separator), None, separator == ",")]
    return [Sheet(partial(_split, content, mark), None, mark == ",") for mark in SEPARATORS]


def too_many_rows(source: object, limit: int) -> InputError:
    return InputError(f"{source}: more than the limit of {limit:,} rows.")


def _split(content: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    except csv.Error as error:
        raise BrokenRow(
            f"a quotation mark is unclosed or misplaced, or a cell is too long ({error})."
        ) from None


def _worksheets(data: bytes, source: object, most_rows: int) -> list[Sheet]:
    package = checked_zip(io.BytesIO(data), source, MOST_UNPACKED_BYTES)
    for part in (name for name in package.namelist() if name.startswith("xl/worksheets/")):
        with package.open(part) as file:
            # Only a row that ends in a filled cell ends so, and this is 100 times openpyxl's speed.
            chunks = iter(partial(file.read, MEGABYTE), b"")
            filled = sum(chunk.count(b"</c></row>") for chunk in chunks)
        if filled > most_rows + MOST_TITLE_ROWS + 1:
            raise too_many_rows(source, most_rows)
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
