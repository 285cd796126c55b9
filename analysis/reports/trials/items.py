"""The hardest items: their pictures, their phrases and what people clicked."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ....files.pictures.picture import data_url
from ....frozen.design import Outline, Trial
from ...columns import UNANSWERED
from ...dataset import Dataset
from ...render.numbers import count, percent, text, whole
from ...render.page import Block, Custom, Note, Section
from ...render.tables import Table
from .failures import FAILURES
from .measures import TIME
from .plots import clicks_plot

PICTURED, PLOTTED, MOST_PHRASES, MOST_PRESSES = 6, 10, 4, 1000


def items_section(trials: pd.DataFrame, dataset: Dataset) -> Section:
    items = _item_summary(trials)
    blocks: list[Block] = []
    if "failure" in items and items["failure"].any():
        blocks.append(
            f"Participants failed on {(items['failure'] > 0).sum():,} of "
            f"{count(len(items), 'item')}. Items are ranked by their share of failures, and "
            "then by time."
        )
    else:
        blocks.append("No wrong answer was recorded, so items are ranked by time.")
    if "error" in items and items["error"].any():
        blocks.append(clicks_plot(items[items["error"] > 0].head(PLOTTED)))
    design = dataset.study.design if dataset.study else None
    cards = [
        _card(row, design, trials[trials["item"] == row["item"]], dataset.pictures)
        for row in items.head(PICTURED).to_dict("records")
        if design and row["item"] in design.trials_by_item and "failure" in row
    ]
    if cards:
        blocks.append(Custom("report/items.html", cards))
    else:
        blocks.append(Note("A table holds no pictures. A report on a study or archive shows them."))
    shown = {
        "item": ("Item", text),
        "answers": ("Answers", whole),
        "timeouts": ("Time-outs", whole),
        "rt_ms": ("Mean ms", whole),
        "error": ("Errors", percent),
        "rival": ("Most chosen distractor", text),
        "rival_share": ("Its share", percent),
    }
    shown = {name: column for name, column in shown.items() if name in items}
    blocks.append(Table("items", "Every item, hardest first.", items, shown, folded=True))
    return Section("The hardest items", blocks)


def _item_summary(trials: pd.DataFrame) -> pd.DataFrame:
    timed_out = trials["outcome"] == "timeout"
    answered = ~trials["outcome"].isin(UNANSWERED)
    groups = trials.assign(answer=answered, timeout=timed_out).groupby("item", observed=True)
    items = groups.agg(answers=("answer", "sum"), rt_ms=("rt_ms", "mean"))
    if "correct" in trials:
        items["error"] = 1 - groups["correct"].mean()
    if "correct" in trials and "chosen" in trials:
        wrong = trials[trials["correct"] == 0].groupby(["item", "chosen"], observed=True).size()
        wrong = wrong.sort_values(ascending=False, kind="stable").rename("clicks").reset_index()
        rivals = wrong.drop_duplicates("item").set_index("item").reindex(items.index)
        items["rival"] = rivals["chosen"]
        items["rival_share"] = (rivals["clicks"] / groups["correct"].count()).fillna(0)
    items["timeouts"] = groups["timeout"].sum()
    if "success" in trials:
        items["failure"] = 1 - groups["success"].mean()
    order = [name for name in ("failure", "rt_ms") if name in items]
    return items.sort_values(order, ascending=False, kind="stable").reset_index()


def _card(
    row: dict, design: Outline, trials: pd.DataFrame, pictures: Mapping[str, bytes]
) -> dict[str, Any]:
    planned = [design.trials[at] for at in design.trials_by_item[row["item"]]]
    if len({one.display for one in planned}) > 1 and {"scene", "target"} <= set(trials):
        # Where cells have scenes of their own, the card is of the one with most failures.
        worst: Any = trials.groupby(["scene", "target"], observed=True)["success"].mean().idxmin()
        trials = trials[(trials[["scene", "target"]] == list(worst)).all(axis=1)]
        planned = [one for one in planned if _place(design, one) == worst] or planned
    display = design.display_of(planned[0])
    clicks = trials["chosen"].value_counts().to_dict() if "chosen" in trials else {}
    said = trials.reindex(columns=["phrase"])["phrase"].astype(object).fillna("")
    phrases = (
        trials.assign(phrase=said, wrong=trials["success"] == 0)
        .groupby("phrase")
        .agg(wrong=("wrong", "sum"), answers=("wrong", "size"), systems=("system", _names))
        .sort_values(["wrong", "answers"], ascending=False, kind="stable")
    )
    summary = [f"{percent(1 - trials['success'].mean())} failed"]
    ended = trials["outcome"].value_counts()
    summary += [
        f"{ended[kind.outcome]:,} {kind.clause}"
        for name, kind in FAILURES.items()
        if name != "wrong" and ended.get(kind.outcome)
    ]
    presses = trials.reindex(columns=["point_x", "point_y", "success"]).dropna()
    summary += [TIME.amount(trials["rt_ms"].mean())] * bool(trials["rt_ms"].count())
    return {
        "name": row["item"],
        "summary": " · ".join(summary),
        "display": display,
        "target": planned[0].target,
        "is_spoken": design.is_spoken,
        "presses": presses.head(MOST_PRESSES).to_numpy().tolist(),
        "clicks": clicks,
        "pictures": {
            name: data_url(name, pictures[name]) for name in display.pictures if name in pictures
        },
        "phrases": phrases.head(MOST_PHRASES).reset_index().to_dict("records"),
        "more": max(len(phrases) - MOST_PHRASES, 0),
    }


def _place(design: Outline, trial: Trial) -> tuple[str, str]:
    display = design.display_of(trial)
    return display.scene, display.things[trial.target].id


def _names(systems: pd.Series) -> str:
    return ", ".join(sorted(set(systems)))
