"""Rows of the materials' spreadsheets, each able to report a problem at its own place."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ....errors import MOST_PROBLEMS_SHOWN, suggest
from ....files.names import in_one_spelling
from ...spelling import fold_name, fold_value, label
lazy from ....files.tables import read_table

MOST_ROWS = 200_000
MOST_NAMES_COMPARED = 2000
YES, NO = ("1", "x", "y"), ("", "0", "n", "-")
NOTES = ("note", "notes", "comment", "comments", "remarks", "opmerking", "opmerkingen")


@dataclass
class CheckedSheet:
    path: Path
    columns: Sequence[str]
    problems: list[tuple[int, str]] = field(default_factory=list)  # with their row numbers
    rows: list[SheetRow] = field(default_factory=list)

    def __iter__(self) -> Iterator[SheetRow]:
        return iter(self.rows)

    def report(self, column: str, problem: str) -> None:
        self.problems.append((0, f"{self.path}, column '{column}': {problem}"))


@dataclass(frozen=True, slots=True)
class SheetRow:
    sheet: CheckedSheet
    number: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        """The cell as written, or "" if the sheet has no such column."""
        return self.cells.get(column, "")

    def report(self, column: str, problem: str) -> None:
        place = f"{self.sheet.path}, row {self.number}, column '{column}'"
        self.sheet.problems.append((self.number, f"{place}: {problem}"))

    def name(self, column: str) -> str:
        """A name that must be there."""
        if not self[column]:
            self.report(column, "is empty. Fill it in on every row.")
        return label(self[column])

    def is_yes(self, column: str) -> bool:
        """An empty cell is a no."""
        answer = fold_value(self[column])
        if answer not in (*YES, *NO):
            self.report(column, f"'{self[column]}' is unclear. Put yes or no.")
        return answer in YES

    def choice(self, column: str, known: Collection[str], where: str) -> str | None:
        """A name that must be among `known`, or None after reporting that it is not."""
        name = self.name(column)
        if name and name not in known:
            self.report(column, f"'{self[column]}' is not in {where}.{self.hint(name, known)}")
        return name if name in known else None

    def hint(self, word: str, known: Iterable[str]) -> str:
        # Near misses are slow to find, and only the first problems are shown.
        shown = len(self.sheet.problems) < MOST_PROBLEMS_SHOWN
        return suggest(word, islice(known, MOST_NAMES_COMPARED)) if shown else ""


def problems_in(sheets: Iterable[CheckedSheet]) -> list[str]:
    return [text for sheet in sheets for _, text in sorted(sheet.problems)]


def agreed(rows: Sequence[SheetRow], column: str) -> str:
    """What a column says about all of these rows together; once is enough."""
    filled = [row for row in rows if row[column]]
    for row in filled[1:]:
        if label(row[column]) != label(filled[0][column]):
            row.report(
                column, f"must be the same as '{filled[0][column]}' in row {filled[0].number}."
            )
    return filled[0][column] if filled else ""


def read_sheet(
    path: Path, required: Sequence[str], optional: Sequence[str], open_ended: bool = False
) -> CheckedSheet:
    """Read a sheet without its notes. Only an `open_ended` one may have further columns."""
    table = read_table(path, required, optional, most_rows=MOST_ROWS)
    if "condition" in table:
        table["condition"] = in_one_spelling(table["condition"])
    ignored = set(NOTES).difference(optional)
    columns = [str(name) for name in table.columns if fold_name(str(name)) not in ignored]
    sheet = CheckedSheet(path, columns)
    for name in columns:
        if name not in (*required, *optional) and not open_ended:
            advice = suggest(name, optional) or " Call it 'notes' to have it ignored."
            sheet.report(name, f"this column is unknown.{advice}")
    sheet.rows = [
        SheetRow(sheet, number, dict(zip(columns, cells, strict=True)))
        for number, *cells in table[columns].itertuples(name=None)
    ]
    return sheet
