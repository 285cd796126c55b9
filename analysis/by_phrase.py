"""Tables with a row for each phrase, such as a researcher's own measures, set beside the trials."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..files.names import column_key, label
from ..files.numbers import MISSING, parse_numbers
from ..files.tables import read_table
from .columns import factor_column

MOST_METRICS = 100
# Also in forms that are then refused, so that no measure is passed over in silence.
NUMBER_LIKE = re.compile(r"[-+−–(]?[.,]?\d[\d.,'’\s]*(e[-+−]?\d+)?[-%)]?|-?inf")
TRUTH = {"true": "1", "false": "0", "waar": "1", "onwaar": "0"}
NOT_METRICS = ("scene", "domain", "speaker", "condition", "phrase")  # though they may be numbers


def read_metrics(path: Path | str, factors: Sequence[str] = ("system",)) -> pd.DataFrame:
    """Each column of numbers, indexed by item, system and any other of `factors` in the file.
    Without a factor `system`, it needs them all."""
    path = Path(path)
    required = ["item", *(["system"] if "system" in factors else factors)]
    cells = read_table(path, required, factors)
    decimal_point = cells.attrs["decimal_point"]
    keys = ["item", *(name for name in factors if name in cells)]
    others = (n for n in cells.columns if n not in keys and column_key(n) not in NOT_METRICS)
    columns = (cells[name].str.lower().replace(TRUTH) for name in others)
    numeric = [column for column in columns if _is_of_numbers(column)]
    if not 0 < len(numeric) <= MOST_METRICS:
        raise InputError(
            f"{path}: it needs from 1 to {MOST_METRICS} columns of numbers beside "
            f"{' and '.join(required)}, and has {len(numeric)}."
        )
    table = pd.concat(
        [parse_numbers(one, path, decimal_point=decimal_point) for one in numeric], axis=1
    )
    index = _index(cells[keys].rename(columns={name: factor_column(name) for name in keys[1:]}))
    is_new = ~table.set_axis(index).assign(_at=pd.factorize(index)[0]).duplicated().to_numpy()
    if (again := index[is_new].duplicated()).any():
        row = cells[is_new][again].iloc[0]
        raise InputError(
            f"{path}, row {row.name}: an earlier row has other numbers for {', '.join(row[keys])}."
        )
    return table.set_axis(index)[is_new]


def by_phrase(rows: pd.DataFrame, keys: Sequence[str], column: str) -> pd.Series:
    """The mean of a column for each phrase, for `beside`."""
    values = pd.Series(rows[column].to_numpy(float), _index(rows[list(keys)]))
    return values.groupby(level=list(keys)).mean()


def beside(trials: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The table's row for each trial, which is empty where it has none."""
    keys = [str(name) for name in table.index.names]
    return table.reindex(_index(trials[keys])).set_axis(trials.index)


def _index(keys: pd.DataFrame) -> pd.MultiIndex:
    """Letter case does not matter, and a spreadsheet's 12.0 is 12."""

    def folded(cell: object) -> str:
        return re.sub(r"^(\d+)[.,]0$", r"\1", label(str(cell)).casefold())

    columns = (keys[name].astype(object) for name in keys)
    labels = [cells.map({cell: folded(cell) for cell in cells.unique()}) for cells in columns]
    return pd.MultiIndex.from_arrays(labels, names=list(keys))


def _is_of_numbers(cells: pd.Series) -> bool:
    """Mostly, so that a slip in one cell is named and does not hide the column."""
    filled = cells[~cells.str.casefold().isin(MISSING)]
    return bool(len(filled)) and filled.str.fullmatch(NUMBER_LIKE).mean() >= 0.5
