"""The two ways to fail, shown apart: a wrong answer, and none in time."""

import pandas as pd

from ..publish.numbers import count, percent, text, whole
from ..publish.page import Block, Note, Section
from ..publish.tables import Table
from .models import model_tables
from .plots import failures_plot
from .verdicts import NoVerdict, Verdict


def failures_section(trials: pd.DataFrame, accuracy: Verdict | NoVerdict) -> Section:
    kinds = {"timeouts": trials["outcome"] == "timeout"}
    if "success" in trials:
        kinds = {"right": trials["success"] == 1, "wrong": trials["outcome"] == "wrong", **kinds}
    counts = pd.DataFrame({"trials": 1, **kinds}).groupby(trials["system"], observed=True).sum()
    shares = counts[list(kinds)].div(counts["trials"], axis=0).add_suffix("_share")
    table = counts.join(shares).reset_index()
    if "right" in table:
        table = table.sort_values("right_share", ascending=False, kind="stable")
    shown = {"system": ("System", text), "trials": ("Trials", whole)}
    for kind, heading in {"right": "Right", "wrong": "Wrong", "timeouts": "Time-outs"}.items():
        if kind in kinds:
            shown |= {kind: (heading, whole), f"{kind}_share": ("Share", percent)}
    total = counts.sum()
    wrong = f"{total['wrong']:,} got a wrong answer, and " if "wrong" in kinds else ""
    blocks: list[Block] = [
        f"Of {count(total['trials'], 'trial')}, {wrong}{total['timeouts']:,} timed out.",
        Table("outcomes", "How each system's trials ended, as observed.", table, shown),
    ]
    if total["timeouts"] or total.get("wrong"):
        blocks.append(failures_plot(table))
    return Section("Errors and time-outs", [*blocks, *_logistic(accuracy)])


def _logistic(accuracy: Verdict | NoVerdict) -> list[Block]:
    if isinstance(accuracy, NoVerdict):
        return [Note(f"There is no logistic model of accuracy. {accuracy.reason}")]
    blocks: list[Block] = [
        "For readers who expect it, a logistic mixed model of accuracy on "
        f"{count(accuracy.model.trials, 'answer')} gives {accuracy.test_clause}, as glmer does. "
        "No finding rests on it: it ignores time-outs, and with few scenes it finds too many "
        "differences."
    ]
    if accuracy.model.status != "sound":
        blocks.append(Note(accuracy.model.note))
    return [*blocks, *model_tables(accuracy)]
