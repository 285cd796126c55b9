"""What was observed for each system, before any test."""

import pandas as pd

from ...columns import UNANSWERED, rating_columns
from ...render.numbers import decimals, percent, text, whole
from ...render.page import Block, Section
from ...render.tables import Table, partial_counts
from ...stats.summaries import describe, proportions
from .measures import READING, SUCCESS, TIME, ratings, recorded
from .plots import against_time_plot, distribution_plot

SCORES = ("dice", "masi", "minimal", "length")
COUNTED = ("dice", "minimal")  # an item can lack these scores


def system_summary(trials: pd.DataFrame) -> pd.DataFrame:
    """A row per system, fastest first: counts, time, errors, and the mean of each score."""
    timed_out = trials["outcome"] == "timeout"
    counts = pd.DataFrame({"answers": ~trials["outcome"].isin(UNANSWERED), "timeouts": timed_out})
    table = counts.groupby(trials["system"], observed=True).sum()
    times = describe(trials, "rt_ms").set_index("system")
    table["rt_ms"] = times["mean"]
    for name in ("n", "sd", "median", "low", "high"):
        table[f"rt_{name}"] = times[name]
    if "correct" in trials:
        right = proportions(trials, "correct").set_index("system")
        table[["error", "error_low", "error_high"]] = 1 - right[["mean", "high", "low"]]
    for name in (
        name for name in (READING.column, *SCORES, *rating_columns(trials)) if name in trials
    ):
        table[name] = trials.groupby("system", observed=True)[name].mean()
    if SUCCESS.column in trials:
        success = proportions(trials, SUCCESS.column).set_index("system")
        table[["success", "success_low", "success_high"]] = success[["mean", "low", "high"]]
    table["items"] = trials.groupby("system", observed=True)["item"].nunique()
    for name in (name for name in COUNTED if name in trials):
        scored = trials["item"].where(trials[name].notna())
        table[f"{name}_items"] = scored.groupby(trials["system"], observed=True).nunique()
    return table.sort_values("rt_ms", kind="stable").reset_index().astype({"system": object})


def descriptives_section(trials: pd.DataFrame, right_only: bool, noun: str) -> Section:
    systems = system_summary(trials)
    shown = {
        "system": ("System", text),
        "success": ("Success", percent),
        "error": ("Errors", percent),
        "rt_n": ("Times", whole),
        "rt_ms": ("Mean ms", whole),
        "rt_sd": ("SD", whole),
        "rt_median": ("Median", whole),
        "reading_ms": ("Reading ms", whole),
        "items": ("Items", whole),
        "dice": ("Dice", decimals(3)),
        "minimal": ("Minimal", percent),
        "length": ("Words", decimals(1)),
    } | {measure.column: (measure.title, measure.format) for measure in ratings(trials)}
    times, which = trials["rt_ms"], "right answers" if right_only else "all answers"
    blocks: list[Block] = []
    if times.count():
        spread = f"SD {whole(times.std())}, " if times.count() > 1 else ""
        blocks.append(
            f"Over {which}, identification took {TIME.amount(times.mean())} on average "
            f"({spread}median {whole(times.median())})."
        )
    caption = (
        f"Each {noun} as observed, not as modelled. Times are of {which}; errors are a share of "
        "the answers, and success of all trials."
    )
    shown = partial_counts({name: shown[name] for name in shown if name in systems}, systems)
    blocks.append(Table("descriptives", caption, systems, shown))
    blocks += [
        distribution_plot(trials, measure, noun) for measure in recorded(trials, TIME, READING)
    ]
    if SUCCESS.column in systems and times.count():
        caption = f"Observed speed against success. The best {noun}s lie towards the bottom right."
        blocks.append(
            against_time_plot("speed_accuracy", caption, systems, "success", "Success (%)")
        )
    return Section("Descriptives", blocks)
