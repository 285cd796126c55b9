"""What the exclusions reveal: people who do not read, and systems that lose more trials."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from scipy.stats import chi2_contingency

from ...render.numbers import count, extremes, listing, p_clause, percent, text, whole
from ...render.tables import Table
from ...rules import QUICKEST_MS
from ...stats.groups import ALPHA

HASTY_SHARE, FEWEST_HASTY = 0.2, 3  # of a run's timed answers
MOST_NAMED = 20
REASONS = {"flagged": "Flagged trials", "too_quick": "Answers that came too quickly"}


def screening(given: pd.DataFrame, noun: str) -> tuple[list[str], list[Table]]:
    """Warnings for the top of the page, and the tables behind them. See `Screened.given`."""
    warnings, tables = [], []
    if not (hasty := _hasty_runs(given)).empty:
        warnings.append(_hasty_warning(hasty))
        shown = {"participant": ("Participant", text), "answers": ("Timed answers", whole)}
        shown |= {"quick": (f"Under {QUICKEST_MS} ms", whole), "share": ("Share", percent)}
        tables.append(Table("quick_runs", "Runs full of implausibly quick answers.", hasty, shown))
    losses = given[list(REASONS)].assign(trials=1).groupby(given["system"], observed=True).sum()
    if losses[list(REASONS)].any(axis=None):
        warnings += _uneven(losses, noun)
        shown = {"system": ("System", text), "trials": ("Trials", whole)}
        shown |= {"flagged": ("Flagged", whole), "too_quick": ("Too quick", whole)}
        caption = f"The trials that each {noun} lost, among those of the people who were kept."
        frame = losses.reset_index()[list(shown)]
        tables.append(Table("left_out", caption, frame, shown, folded=True))
    return warnings, tables


def _hasty_runs(given: pd.DataFrame) -> pd.DataFrame:
    times = pd.DataFrame({"answers": given["rt_ms"].notna(), "quick": given["rt_ms"] < QUICKEST_MS})
    runs = times.groupby(given["participant"], observed=True).sum().reset_index()
    runs["share"] = runs["quick"] / runs["answers"]
    return runs[(runs["share"] >= HASTY_SHARE) & (runs["quick"] >= FEWEST_HASTY)]


def _hasty_warning(runs: pd.DataFrame) -> str:
    rows = runs[["participant", "quick", "answers"]].head(MOST_NAMED).to_numpy()
    names = [f"{name} ({quick:,} of {answers:,})" for name, quick, answers in rows]
    if len(runs) > MOST_NAMED:
        names.append(f"{len(runs) - MOST_NAMED:,} more")
    return (
        f"{count(len(runs), 'participant')} answered many trials in under {QUICKEST_MS} ms, which "
        f"is too quick to have read them: {listing(names)}. Their other trials are still in the "
        "analysis. Consider excluding them."
    )


def _uneven(losses: pd.DataFrame, noun: str) -> Iterator[str]:
    for reason, words in REASONS.items():
        lost, shares = losses[reason], losses[reason] / losses["trials"]
        if shares.nunique() < 2:
            continue
        test: Any = chi2_contingency([lost, losses["trials"] - lost])
        if test.pvalue < ALPHA:
            yield (
                f"{words} fell unevenly on the {noun}s, {extremes(shares)} of their trials, "
                f"χ²({test.dof}) = {test.statistic:.2f}, {p_clause(test.pvalue)}. Leaving them out "
                "can create or hide a difference, so compare the results without exclusions."
            )
