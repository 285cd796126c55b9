"""A trial table's cells, checked and brought into one form."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..errors import InputError, suggest
from ..files.names import column_key
from ..files.numbers import MISSING
from ..frozen.factors import ONLY_SYSTEM
from .columns import (
    GROUPINGS,
    NOT_ANALYSED,
    REQUIRED,
    TEXT_METRICS,
    TIMES,
    TRIAL_COLUMNS,
    UNABLE,
    UNANSWERED,
    factor_column,
    rating_columns,
)
from .doubts import doubts, is_export
from .source import Source

ALWAYS_READ = (*REQUIRED, "simulated")  # no option may pass simulated trials off as people's
LABELS = (
    *(*GROUPINGS, "language", "modality", "role", "list"),
    *("phrase", "chosen", "target", "flags", "clock", "pointer"),
)
SHARES = ("dice", "masi", "catch_accuracy")
NUMBERS = (*TIMES, *SHARES, "position", "length", "point_x", "point_y", *TEXT_METRICS)
YES_OR_NO = (
    "correct",
    "unique",
    "minimal",
    "simulated",
    "synthetic_references",
    "unconfirmed_references",
)
CHOICES = {
    "outcome": ("correct", "wrong", *UNABLE, *UNANSWERED),
    "status": ("counted", "extra", "incomplete", "implausible", "excluded", "returned"),
    "would_be": ("counted", "extra", "incomplete", "implausible"),
}
ANALYSED = tuple(n for n in TRIAL_COLUMNS if n in (*LABELS, *NUMBERS, *YES_OR_NO, *CHOICES))
YES = ("1", "true", "yes", "y", "correct", "waar", "ja")
NO = ("0", "false", "no", "n", "wrong", "incorrect", "onwaar", "nee")
TRUTH: dict[str, float] = {word: float(word in YES) for word in (*YES, *NO)}
NO_LABEL = {"na", "#n/a", "nan", "null"}  # what R and other programs write for an empty cell
NO_FLAG = {*MISSING, "0", "false", "no", "-"}
LONGEST_MS = 86_400_000  # over a day, a time is a timestamp


def tidy_trials(
    trials: pd.DataFrame, source: Source | None = None, factors: Sequence[str] = ONLY_SYSTEM
) -> pd.DataFrame:
    """Check a trial table, and return the columns that hold something, in a fixed row order.

    Fillers are left out. Labels become categories and numbers floats. `outcome` is "timeout" where
    a trial has neither a time nor an answer, and a time-out keeps neither. `success` is added if
    the answers are known. Raises `InputError` with every problem.
    """
    source, crossed = source or Source(), [factor_column(name) for name in factors]
    trials = _main_trials(_with_factors(trials, factors, source))
    if trials.empty:
        raise InputError(f"{source.name}: there are no trials to analyse.")
    problems: list[str] = []
    tidy, exported = pd.DataFrame(index=trials.index), is_export(trials)
    required = (*REQUIRED, *crossed)
    for name in dict.fromkeys([*trials.filter(ANALYSED), *crossed, *rating_columns(trials)]):
        if name == "system" and name not in crossed:
            continue
        column, faults = _converted(trials[name], source.ms_per_unit, exported, name in required)
        found = [line for cells, why in faults for line in source.problems(cells, why)]
        problems += found
        if found and source.columns and name not in (*ALWAYS_READ, *crossed):
            theirs = source.column(name)
            problems.append(
                f"If your '{theirs}' means something else, leave it unread: --columns {name}="
            )
        if column.notna().any() or name in required:
            tidy[name] = column
    if not problems:
        _settle_outcomes(tidy)
        problems = list(doubts(tidy, source, crossed))
    if problems:
        raise InputError(*problems)
    order = [name for name in ("participant", "position", "item", *crossed) if name in tidy]
    return tidy.sort_values([*order, "rt_ms"], ignore_index=True)


def _with_factors(trials: pd.DataFrame, factors: Sequence[str], source: Source) -> pd.DataFrame:
    """With each factor in its column. One called `position` is no longer read as ours."""
    spelt, names = {column_key(str(name)): name for name in trials}, {}
    for name in (*REQUIRED, *factors):
        column = name if name in REQUIRED else factor_column(name)
        found = column if column in trials else spelt.get(column_key(name))
        if found is None:
            hint = suggest(name, map(str, trials))
            raise InputError(f"{source.name}: no column '{name}'.{hint}")
        names[found] = column
    return trials.rename(columns=names)


def _main_trials(trials: pd.DataFrame) -> pd.DataFrame:
    if not trials.index.is_unique:
        trials = trials.reset_index(drop=True)
    if "role" not in trials:
        return trials
    others = [one for one in trials["role"].unique() if str(one).strip().lower() in NOT_ANALYSED]
    return trials[~trials["role"].isin(others)] if others else trials


def _converted(
    cells: pd.Series, ms_per_unit: int, exported: bool, required: bool
) -> tuple[pd.Series, list[tuple[pd.Series, str]]]:
    """A column in its own type, and its faulty cells with what is wrong with them."""
    name = str(cells.name)
    if name in NUMBERS or rating_columns([name]):
        column = pd.to_numeric(cells, errors="coerce").astype(float)
        faults = [(cells[cells.notna() & ~np.isfinite(column)], "is not a number.")]
        if name in SHARES:
            faults.append((column[(column < 0) | (column > 1)], "is not between 0 and 1."))
        if name in TIMES:
            why = "is not a duration. Leave the cell empty if there is no time."
            faults.append((column[(column < 0) | (column * ms_per_unit > LONGEST_MS)], why))
            if ms_per_unit != 1:  # 1.293 s must be exactly 1293 ms
                column = (column * ms_per_unit).round(9)
        return column, faults
    labels = as_labels(cells)
    if name in LABELS or required:
        if not (required or (exported and name in GROUPINGS)):
            nothing = NO_FLAG if name == "flags" else NO_LABEL
            empty = [label for label in labels.cat.categories if label.casefold() in nothing]
            labels = labels.cat.remove_categories(empty)
        return labels, list(_label_faults(labels, required))
    allowed = CHOICES.get(name, ("1", "0"))
    meanings = {word: word for word in allowed} if name in CHOICES else TRUTH
    keys = {
        label: re.sub(r"[.,]0+$|[ _-](?=out)", "", label.casefold())
        for label in labels.cat.categories
    }
    column = labels.map({label: meanings.get(key) for label, key in keys.items()})
    unknown = labels.isin([lab for lab, key in keys.items() if key not in {*meanings, *MISSING}])
    if name in ("status", "simulated") and column.notna().any():
        unknown = column.isna()  # an empty cell would silently drop or pool the trial
    why = f"is not {' or '.join(allowed)}."
    return as_labels(column) if name in CHOICES else column.astype(float), [(labels[unknown], why)]


def as_labels(cells: pd.Series) -> pd.Series:
    """Text categories in natural order (p2 before p10), whatever type the cells had."""
    codes, distinct = pd.factorize(cells)
    names = [str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in distinct]
    ordered = pd.Index(sorted(set(names) - {""}, key=_natural), dtype=object)
    codes = np.append(ordered.get_indexer(pd.Index(names, dtype=object)), -1)[codes]
    return pd.Series(pd.Categorical.from_codes(codes, ordered), cells.index, name=cells.name)


def _natural(label: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold()), label


def _label_faults(labels: pd.Series, required: bool) -> Iterator[tuple[pd.Series, str]]:
    if labels.name == "system" and labels.isna().all():
        yield labels.head(1), "is empty, as in every row. Name the factors: --factors a,b"
    elif required or (labels.name in GROUPINGS and labels.notna().any()):
        why = "is empty. Every row must be one trial: --where column=value picks those out."
        yield labels[labels.isna()], why


def _settle_outcomes(tidy: pd.DataFrame) -> None:
    stated = tidy.get("outcome", pd.Series(None, tidy.index, object)).astype(object)
    answer = stated.map({"correct": 1.0, "wrong": 0.0}).astype(float)
    if "correct" in tidy:
        answer = tidy["correct"].fillna(answer)
    unable, empty = stated.isin(UNABLE), stated == "empty"
    answer = answer.mask(unable, 0)
    unanswered = stated.isin(UNANSWERED) | (tidy["rt_ms"].isna() & answer.isna())
    outcome = answer.map({1: "correct", 0: "wrong"}).astype(object).mask(unanswered, "timeout")
    tidy["rt_ms"] = tidy["rt_ms"].mask(unanswered)
    tidy["outcome"] = as_labels(outcome.mask(unable | empty, stated))
    tidy["correct"] = answer.mask(unanswered)
    if tidy["correct"].notna().any() or unanswered.all():
        tidy["success"] = answer.mask(unanswered, 0)
    if tidy["correct"].isna().all():
        del tidy["correct"]
