"""Reading a trial table from a file, in whatever names and units it has."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ..errors import InputError, suggest
from ..files.tables import MissingColumn, Where, column_key, read_table
from .columns import REQUIRED, TRIAL_COLUMNS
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
) -> pd.DataFrame:
    """Read the columns that the analysis uses from a CSV, TSV or xlsx file, as `tidy_trials`.

    `columns` maps our names to the file's. "a+b" joins two columns; "" leaves one of ours unread.
    `where` picks the rows that are trials: see `read_table`.
    """
    if time_unit not in MS_PER_UNIT:
        raise InputError(f"--time-unit: '{time_unit}' is not {' or '.join(MS_PER_UNIT)}.")
    given = {column_key(ours): theirs.strip() for ours, theirs in (columns or {}).items()}
    if unknown := [ours for ours in given if ours not in TRIAL_COLUMNS]:
        raise InputError(
            *(f"--columns: '{n}' is not one of our columns.{_hint(n, given)}" for n in unknown)
        )
    sources = _sources(given)
    required = [part for ours in sources if ours in (*REQUIRED, *given) for part in sources[ours]]
    try:
        cells = read_table(
            path,
            dict.fromkeys(required),
            [part for parts in sources.values() for part in parts],
            numbers=[sources[ours][0] for ours in NUMBERS if ours in sources],
            others=False,
            where=where,
            content=content,
        )
    except MissingColumn as error:
        advice = "Name your columns like this: --columns participant=subj,rt_ms=RT"
        raise InputError(*error.problems, advice) from None
    found = {n: _joined(cells, parts) for n, parts in sources.items() if parts[0] in cells}
    names = {ours: "+".join(parts) for ours, parts in sources.items()}
    return tidy_trials(pd.DataFrame(found), Source(path, names, time_unit, from_study))


def _hint(name: str, given: Mapping[str, str]) -> str:
    if column_key(given[name]) in TRIAL_COLUMNS:
        return f" Ours comes first: {given[name]}={name}."
    return suggest(name, TRIAL_COLUMNS)


def _sources(given: Mapping[str, str]) -> dict[str, list[str]]:
    """For each of our columns, the file's column or columns to take it from."""
    spelling: dict[str, str] = {}
    sources = {
        ours: [
            spelling.setdefault(column_key(part), part.strip())
            for part in (theirs.split("+") if ours in LABELS else [theirs])
        ]
        for ours, theirs in given.items()
        if theirs and ours in ANALYSED
    }
    # A column that stands for another of ours no longer stands for its namesake.
    return sources | {
        ours: [spelling.get(ours, ours)]
        for ours in ANALYSED
        if ours not in sources and (ours in ALWAYS_READ or ours not in {*given, *spelling})
    }


def _joined(cells: pd.DataFrame, parts: list[str]) -> pd.Series:
    if len(parts) == 1:
        return cells[parts[0]]
    rows = cells[parts].astype(str).to_numpy()
    return pd.Series([".".join(row) if all(row) else "" for row in rows], cells.index)
