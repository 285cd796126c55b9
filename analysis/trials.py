"""Reading a trial table from a file, in whatever names and units it has."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from ..errors import InputError, suggest
from ..files.names import column_key
from ..files.numbers import parse_numbers
from ..files.tables import MissingColumn, Where, read_table
from ..frozen.factors import ONLY_SYSTEM
from .columns import RATING, REQUIRED, TRIAL_COLUMNS, factor_column, rating_columns
from .doubts import is_export
from .source import MS_PER_UNIT, Source
from .tidy import ALWAYS_READ, ANALYSED, LABELS, NUMBERS, tidy_trials


def read_trials(
    path: Path,
    columns: Mapping[str, str] | None = None,
    *,
    where: Where | None = None,
    time_unit: str = "ms",
    content: bytes | None = None,
    from_study: bool = False,
    factors: Sequence[str] = ONLY_SYSTEM,
) -> pd.DataFrame:
    """Read the columns that the analysis uses from a CSV, TSV or xlsx file, as `tidy_trials`.

    `columns` maps our names to the file's. "a+b" joins two columns; "" leaves one of ours unread.
    `where` picks the rows that are trials: see `read_table`.
    """
    if time_unit not in MS_PER_UNIT:
        raise InputError(f"--time-unit: '{time_unit}' is not {' or '.join(MS_PER_UNIT)}.")
    spelt = {column_key(name): name for name in factors}
    given = {
        spelt.get(key := column_key(ours), key): theirs.strip()
        for ours, theirs in (columns or {}).items()
    }
    ratings = rating_columns(given)
    if unknown := [ours for ours in given if ours not in (*TRIAL_COLUMNS, *factors, *ratings)]:
        raise InputError(
            *(f"--columns: '{n}' is not one of our columns.{_hint(n, given)}" for n in unknown)
        )
    crossed = [factor_column(name) if from_study else name for name in factors]
    sources = _sources(given, [*ANALYSED, *ratings, *crossed], [*ALWAYS_READ, *crossed])
    needed = (*REQUIRED, *crossed, *given)
    required = [part for ours in sources if ours in needed for part in sources[ours]]
    numbers = [ours for ours in (*NUMBERS, *ratings) if ours in sources and ours not in crossed]
    try:
        cells = read_table(
            path,
            dict.fromkeys(required),
            [part for parts in sources.values() for part in parts],
            numbers=[sources[ours][0] for ours in numbers],
            others=RATING,
            where=where,
            content=content,
        )
    except MissingColumn as error:
        advice = "Name your columns like this: --columns participant=subj,rt_ms=RT --factors a,b"
        raise InputError(*error.problems, advice) from None
    found = {n: _joined(cells, parts) for n, parts in sources.items() if parts[0] in cells}
    if is_export(cells):  # another program's column of such a name may be anything
        found |= _unnamed_ratings(cells, given, path)
    names = {ours: "+".join(parts) for ours, parts in sources.items()}
    names |= {factor_column(name): names[name] for name in factors if name in names}
    return tidy_trials(pd.DataFrame(found), Source(path, names, time_unit, from_study), factors)


def _unnamed_ratings(
    cells: pd.DataFrame, given: Mapping[str, str], path: Path
) -> dict[str, pd.Series]:
    named = {*given, *map(column_key, given.values())}
    theirs = {n if rating_columns([n]) else column_key(n): n for n in cells.columns}
    return {
        ours: parse_numbers(cells[theirs[ours]], path, decimal_point=cells.attrs["decimal_point"])
        for ours in rating_columns(theirs)
        if column_key(ours) not in named
    }


def _hint(name: str, given: Mapping[str, str]) -> str:
    if column_key(given[name]) in TRIAL_COLUMNS:
        return f" Ours comes first: {given[name]}={name}."
    return suggest(name, TRIAL_COLUMNS)


def _sources(
    given: Mapping[str, str], wanted: Sequence[str], always: Sequence[str]
) -> dict[str, list[str]]:
    """For each of our columns, the file's column or columns to take it from."""
    spelling: dict[str, str] = {}
    sources = {
        ours: [
            spelling.setdefault(column_key(part), part.strip())
            for part in (theirs.split("+") if ours in LABELS else [theirs])
        ]
        for ours, theirs in given.items()
        if theirs and ours in wanted
    }
    # A column that stands for another of ours no longer stands for its namesake.
    return sources | {
        ours: [spelling.get(column_key(ours), ours)]
        for ours in wanted
        if ours not in sources and (ours in always or ours not in {*given, *spelling})
    }


def _joined(cells: pd.DataFrame, parts: list[str]) -> pd.Series:
    if len(parts) == 1:
        return cells[parts[0]]
    rows = cells[parts].astype(str).to_numpy()
    return pd.Series([".".join(row) if all(row) else "" for row in rows], cells.index)
