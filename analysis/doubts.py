"""Signs that a table whose cells are all valid still does not mean what it seems to."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from math import prod

import pandas as pd

from ..errors import MOST_PROBLEMS_SHOWN
from ..frozen.factors import MOST_CELLS, noun_for
from .columns import GROUPINGS, TIMES
from .source import Source

# What R and spreadsheets leave of a failed merge. Not "null", which a system can well be called.
NO_NAME = ["NA", "N/A", "n/a", "NaN", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!"]
MEDIAN_MS = (30, 120_000)  # outside this range, the times are in some other unit
LONGEST_TIMEOUT_MS = 600_000


def is_export(trials: pd.DataFrame) -> bool:
    """Whether refexp wrote the table, by a column that no other program has. A spreadsheet may
    have damaged it since, but a name such as NA and a time of 3 ms are then what they seem."""
    return "synthetic_references" in trials


def doubts(tidy: pd.DataFrame, source: Source, factors: Sequence[str]) -> Iterator[str]:
    """`factors` are columns."""
    if "simulated" in tidy and tidy["simulated"].nunique() > 1:
        yield (
            f"{source.name}: {int(tidy['simulated'].sum()):,} of its trials are simulated and the "
            "rest are people's. They cannot be analysed together: put them in separate tables."
        )
    yield from _copies(tidy, source, factors)
    if source.is_study:
        return
    if (cells := prod(tidy[name].nunique() for name in factors)) > MOST_CELLS:
        columns = " by ".join(f"'{source.column(name)}'" for name in factors)
        yield (
            f"{source.name}, column {columns}: {cells:,} {noun_for(factors)}s, where "
            f"{MOST_CELLS} is the limit. Wrong column?"
        )
    exported = is_export(tidy)
    for labels in (tidy[name] for name in dict.fromkeys([*GROUPINGS, *factors]) if name in tidy):
        if not exported:
            why = "stands for an empty cell. Fill it in, or rename it."
            yield from source.problems(labels[labels.isin(NO_NAME)], why)
        yield from _spellings(labels, source)
    for times in (tidy[name] for name in TIMES if name in tidy):
        yield from _units(times[times > 0], source, exported)


def _copies(tidy: pd.DataFrame, source: Source, factors: Sequence[str]) -> list[str]:
    # Where a design repeats a trial, two rows can agree by chance; elsewhere they are a copy.
    timed = tidy[tidy["rt_ms"].notna()]
    repeats = timed.duplicated(["participant", "item", *factors])
    copies = timed.duplicated() if repeats.any() else repeats
    if "position" not in tidy and copies.sum() <= repeats.sum() / 2:
        return []
    why = "has this very trial in an earlier row too. Remove the copy."
    return source.problems(timed["participant"][copies], why)


def _spellings(labels: pd.Series, source: Source) -> Iterator[str]:
    usual: dict[str, str] = {}
    variants = []
    for label in map(str, labels.value_counts().index):
        key = re.sub(r"\.$|^(\d+)\.0$", r"\1", unicodedata.normalize("NFKC", label).casefold())
        if usual.setdefault(key, label) != label:
            variants.append((label, usual[key]))
    for label, spelling in variants[:MOST_PROBLEMS_SHOWN]:
        why = f"is spelt {spelling!r} in other rows."
        yield from source.problems(labels[labels == label].head(1), why)


def _units(times: pd.Series, source: Source, exported: bool) -> Iterator[str]:
    low, high = (0, LONGEST_TIMEOUT_MS) if exported else MEDIAN_MS
    fractional, median = times[times % 1 > 0], times.median()
    if len(times) and not low <= median <= high:
        advice = "milliseconds. For seconds, add --time-unit s. Convert any other unit"
        if source.time_unit == "s":
            advice = "seconds. For milliseconds, leave out --time-unit"
        yield (
            f"{source.name}, column '{source.column(times.name)}': the median is "
            f"{median / source.ms_per_unit:g}, so these are not {advice}, and give no logarithms."
        )
    elif len(fractional) >= 3 and fractional.max() < low and source.time_unit == "ms":
        why = (
            "is tiny beside the whole numbers. Is it in seconds, or does its point mark thousands?"
        )
        yield from source.problems(fractional, why)
