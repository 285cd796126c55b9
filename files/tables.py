"""The one reader of users' spreadsheets: CSV, TSV or xlsx, with or without a title above."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import MOST_PROBLEMS_SHOWN, InputError, suggest
from .limits import MEGABYTE
from .names import clean_cell, column_key
from .numbers import MISSING, parse_numbers
from .sheets import MOST_ROWS, MOST_TITLE_ROWS, Sheet, sheets_of, too_many_rows
from .text import BrokenRow, read_bytes

MOST_BYTES = 1000 * MEGABYTE
MOST_COLUMNS = 2_000
CELLS_AT_ONCE = 200_000
ANY_VALUE = "*"
GORILLAS_LAST_ROW = "END OF FILE"

Where = Mapping[str, str | Sequence[str]]


class MissingColumn(InputError):
    """The header lacks a column that is needed."""


class Header(NamedTuple):
    sheet: Sheet
    row: int
    names: list[str]


def read_table(
    path: Path,
    required: Collection[str],
    optional: Collection[str] = (),
    *,
    numbers: Collection[str] = (),
    others: bool | str = True,
    where: Where | None = None,
    content: bytes | None = None,
    most_rows: int = MOST_ROWS,
) -> pd.DataFrame:
    """Read stripped text cells ("" when empty), indexed by the row number that a spreadsheet shows.

    Columns named in `required` and `optional` take that spelling. The rest keep their own, or are
    skipped without `others`, which may also be how the names to keep begin. Those in `numbers`
    become floats. Given its `content`, the file is not opened, and `path` only names it. With
    `where`, only rows are kept in which each of its columns holds one of the values given; "*"
    stands for any value. `attrs["decimal_point"]` is for `parse_numbers` on other columns.
    """
    data = read_bytes(path, MOST_BYTES) if content is None else content
    known = {column_key(name): name for name in (*optional, *required)}
    wanted = {known.setdefault(column_key(n), n): values for n, values in (where or {}).items()}
    required = dict.fromkeys([*required, *wanted])
    header = _find_header(sheets_of(data, path, most_rows), path, required, known)

    def is_sought(key: str) -> bool:
        return key in known or (isinstance(others, str) and key.startswith(others))

    kept = {
        name: at
        for at, name in enumerate(header.names)
        if name and (others is True or is_sought(column_key(name)))
    }
    _check_names(header, path, required, kept)
    body = _body(header, path)
    table = _collect(islice(body, most_rows), kept)
    if next(body, None):
        raise too_many_rows(path, most_rows)
    for name, values in wanted.items():
        table = table[_matching(table[name], [values] if isinstance(values, str) else values, path)]
    problems = []
    for name in (name for name in kept if name in numbers):
        try:
            table[name] = parse_numbers(table[name], path, decimal_point=header.sheet.decimal_point)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    table.attrs["decimal_point"] = header.sheet.decimal_point
    return table


def _matching(cells: pd.Series, values: Sequence[str], path: Path) -> pd.Series:
    """Letter case and a closing full stop do not matter, and 1 is 1.0."""

    def key(cell: str) -> str:
        return re.sub(
            r"(?<=.)\.0?$", "", unicodedata.normalize("NFKC", clean_cell(cell)).casefold()
        )

    held, chosen = cells.unique().tolist(), []
    for value in values:
        if value == ANY_VALUE:
            found = [cell for cell in held if key(cell) not in MISSING]
        else:
            found = [cell for cell in held if key(cell) == key(value)]
        if not found:
            raise InputError(
                f"{path}, column '{cells.name}': no row is left with {value!r}."
                f"{suggest(value, held[:1000])} "
                f"It holds {', '.join(repr(cell[:40]) for cell in held[:12]) or 'nothing'}."
            )
        chosen += found
    return cells.isin(chosen)


def _find_header(
    sheets: Sequence[Sheet], path: Path, required: Collection[str], known: Mapping[str, str]
) -> Header:
    """Of each sheet's first rows, the one with most of the names sought, or else the widest."""

    def fit(header: Header) -> tuple[int, int, int]:
        names = set(header.names) - {""}
        sought = len(names.intersection(known.values()))
        return len(names.intersection(required)), sought, len(names) if not sought else 0

    best = [max(rows, key=fit) for sheet in sheets if (rows := _first_rows(sheet, path, known))]
    if not best:
        raise InputError(
            f"{path}: holds no table: it is empty, or row 1 has a stray quotation mark."
        )
    whole = [one.sheet.title for one in best if required and set(required) <= set(one.names)]
    if len(whole) > 1 and whole[0]:
        raise InputError(
            f"{path}: the sheets '{whole[0]}' and '{whole[1]}' both hold such a table. "
            "Keep one, or put all rows on one sheet."
        )
    return max(best, key=lambda header: (*fit(header), len(header.names)))


def _first_rows(sheet: Sheet, path: Path, known: Mapping[str, str]) -> list[Header]:
    headers = []
    with suppress(BrokenRow):  # likely under a wrong separator; if not, `_body` reports it
        for number, row in enumerate(islice(sheet.rows(), MOST_TITLE_ROWS + 1), 1):
            if any(row[MOST_COLUMNS:]):
                raise InputError(f"{path}, row {number}: more than {MOST_COLUMNS:,} columns.")
            names = [known.get(column_key(cell), clean_cell(cell)) for cell in row[:MOST_COLUMNS]]
            if any(names):
                headers.append(Header(sheet, number, names))
    return headers


def _check_names(
    header: Header, path: Path, required: Collection[str], kept: Collection[str]
) -> None:
    place = f"{path}, row {header.row}"
    unused = [name[:40] for name in header.names if name and name not in required]
    problems = [
        f"{place}: no column '{name}'.{suggest(name, unused)}"
        for name in required
        if name not in kept
    ]
    if problems:
        found = ", ".join(repr(name[:40]) for name in header.names[:40] if name)
        problems[-1] += f" The row holds {found}."
        raise MissingColumn(*problems)
    if twice := [name for name in kept if header.names.count(name) > 1]:
        raise InputError(*(f"{place}: two columns are called '{name}'." for name in twice))


def _body(header: Header, path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, with their numbers, all as wide as the header."""
    width = len(header.names)
    named = max(at for at, name in enumerate(header.names, 1) if name)
    is_text = header.sheet.title is None
    rows = islice(header.sheet.rows(), header.row - 1, None)
    heading, number, problems = next(rows), header.row, []
    try:
        for number, row in enumerate(rows, header.row + 1):
            if number > MOST_ROWS:  # a workbook may number a row as it likes
                raise too_many_rows(path, MOST_ROWS)
            # Files that were pasted together repeat the header.
            if not any(map(str.strip, row)) or row == heading or row[0] == GORILLAS_LAST_ROW:
                continue
            if len(row) == width:
                yield number, row
            elif is_text and (len(row) < named or any(map(str.strip, row[width:]))):
                cause = "cut short" if len(row) < named else "split by a separator outside quotes"
                problems.append(
                    f"{path}, row {number}: the header has {named} cells, but this row has "
                    f"{len(row)}. Was it {cause}?"
                )
                if len(problems) == MOST_PROBLEMS_SHOWN:
                    break
            else:
                yield number, row[:width] + [""] * (width - len(row))
    except BrokenRow as error:
        problems.append(f"{path}, row {number + 1}: {error}")
    if problems:
        raise InputError(*problems)


def _collect(body: Iterator[tuple[int, list[str]]], kept: Mapping[str, int]) -> pd.DataFrame:
    # Each distinct value of a batch is cleaned once and then shared, which saves time and memory.
    index: list[int] = []
    parts = {name: [np.empty(0, object)] for name in kept}
    size = 1
    while batch := list(islice(body, size)):
        numbers, rows = zip(*batch, strict=True)
        index += numbers
        cells = np.array(rows, object)
        size = CELLS_AT_ONCE // len(rows[0])
        for name, at in kept.items():
            codes, distinct = pd.factorize(cells[:, at])
            parts[name].append(np.array([clean_cell(cell) for cell in distinct], object)[codes])
    columns = {name: np.concatenate(part) for name, part in parts.items()}
    return pd.DataFrame(columns, index=np.array(index, int), dtype=object)
