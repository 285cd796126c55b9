"""Writing xlsx, in which a number is a number whatever the spreadsheet's language."""

import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

lazy from openpyxl import load_workbook
lazy from xlsxwriter import Workbook  # slow to import, and most tables are CSV
lazy from xlsxwriter.exceptions import FileCreateError

from ..errors import InputError
from .output import output_file
from .sheets import ZIP, sheets_of
from .text import BrokenRow

MOST_ROWS = 1_048_576  # Excel's limit


def write_workbook(path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Stream rows to one sheet. Text is stored as text, so none of it runs as a formula."""
    # Only the compressed workbook is held. On a full disk, a zip file of xlsxwriter's own would
    # stay open, and print a traceback as it is collected.
    packed = io.BytesIO()
    with output_file(path) as draft:
        try:
            with Workbook(packed, {"constant_memory": True, "tmpdir": draft.parent}) as book:
                sheet = book.add_worksheet()
                sheet.freeze_panes(1, 0)
                for number, row in enumerate(chain([columns], rows)):
                    if number == MOST_ROWS:
                        raise InputError(
                            f"{path}: a workbook holds only {MOST_ROWS:,} rows. Name a .csv file."
                        )
                    for at, cell in enumerate(row):
                        if isinstance(cell, int | float):
                            sheet.write_number(number, at, cell + 0)  # a truth value as 0 or 1
                        elif cell:
                            sheet.write_string(number, at, str(cell))
        except FileCreateError as error:
            raise error.args[0] from None  # the system's own error, which `output_file` words
        draft.write_bytes(packed.getvalue())


def remove_rows(path: Path, unwanted: re.Pattern[str]) -> None:
    """Take out of every sheet the rows in which a cell has this."""
    book = load_workbook(path)
    for sheet in book.worksheets:
        rows = enumerate(sheet.iter_rows(values_only=True), 1)
        for number in reversed([at for at, row in rows if unwanted.search(repr(row))]):
            sheet.delete_rows(number)
    with output_file(path) as draft:
        book.save(draft)


def first_rows(path: Path, count: int) -> list[list[str]]:
    """The top of a workbook with a single sheet. Any other file has none."""
    data = path.read_bytes()
    with suppress(InputError, BrokenRow):
        if data.startswith(ZIP) and len(sheets := sheets_of(data, path)) == 1:
            return list(islice(sheets[0].rows(), count))
    return []
