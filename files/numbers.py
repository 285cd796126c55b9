"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import re

import numpy as np
import pandas as pd

from ..errors import InputError

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "."}


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    digits = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} \xa0\u202f]\d{{3}})+)"
    number = rf"(?:{digits}(?:[{decimal}]\d*)?|[{decimal}]\d+)"
    return re.compile(rf"[-+]?{number}(?:[eE][-+]?\d{{1,3}})?")


POINT, COMMA = _notation(".", ","), _notation(",", ".")
PLAIN = {
    POINT: str.maketrans("", "", ", \xa0\u202f"),
    COMMA: str.maketrans(",", ".", ". \xa0\u202f"),
}


def parse_numbers(column: pd.Series, source: object, *, decimal_point: bool) -> pd.Series:
    """Floats from a named column of text that is indexed by row. An empty cell or NA gives NaN.

    The column as a whole must show which notation it is in, so that "1,234" is never guessed at.
    `decimal_point` says that the kind of file already settles "1.234".
    """
    codes, distinct = pd.factorize(column.to_numpy())
    if any(cell.startswith("[") for cell in distinct):  # PsychoPy writes a click's time as a list
        column = column.str.replace(r"^\[([^, ]*)\]$", r"\1", regex=True)
        codes, distinct = pd.factorize(column.to_numpy())
    cells = [cell for cell in distinct if cell.casefold() not in MISSING]

    def refuse(bad: list[str], problem: str) -> InputError:
        return InputError(*cell_problems(column[column.isin(bad)], source, problem))

    not_point = [cell for cell in cells if not POINT.fullmatch(cell)]
    if bad := [cell for cell in not_point if not COMMA.fullmatch(cell)]:
        raise refuse(bad, "is not a number. Give only the number, or leave the cell empty.")
    if all(map(COMMA.fullmatch, cells)):
        marks = "," if decimal_point else ",."
        if not not_point and (bad := [c for c in cells if any(mark in c for mark in marks)]):
            raise refuse(
                bad[:1],
                "could have decimals or thousands. Save the column without thousands "
                "separators, in an xlsx file or with commas between cells and decimal points.",
            )
    elif not_point:
        other = next(cell for cell in cells if not COMMA.fullmatch(cell))
        raise refuse(not_point[:1], f"has a decimal comma, but '{other}' has a decimal point.")
    plain = PLAIN[COMMA if not_point else POINT]
    values = {cell: float(cell.translate(plain)) for cell in cells}
    numbers = np.array([values.get(cell, np.nan) for cell in distinct], float)
    if np.isinf(numbers).any():
        raise refuse(list(distinct[np.isinf(numbers)]), "is too large.")
    return pd.Series(numbers[codes], index=column.index, name=column.name)


def cell_problems(cells: pd.Series, source: object, problem: str, most: int = 5) -> list[str]:
    """A message for each of the first few faulty `cells` of a column, and a count of the rest."""
    messages = [
        f"{source}, row {row}, column '{cells.name}': {_quoted(cell)} {problem}"
        for row, cell in cells.head(most).items()
    ]
    if len(cells) > most:
        messages.append(f"{source}, column '{cells.name}': {len(cells) - most:,} more like these.")
    return messages


def _quoted(cell: object) -> str:
    if isinstance(cell, float):
        return "the cell" if np.isnan(cell) else f"{cell:g}"
    return repr(str(cell)[:60]) if cell else "the cell"
