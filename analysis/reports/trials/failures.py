"""The ways to fail, shown apart."""

from typing import NamedTuple

import pandas as pd

from ...columns import UNABLE
from ...render.numbers import count, listing, percent, text, whole
from ...render.page import Block, Note, Section
from ...render.tables import Table
from .models import model_tables
from .plots import failures_plot
from .verdicts import NoVerdict, Verdict


class Failure(NamedTuple):
    outcome: str
    heading: str
    clause: str  # to follow a number of trials


FAILURES = {  # by their columns in outcomes.csv
    "wrong": Failure("wrong", "Wrong", "got a wrong answer"),
    "timeouts": Failure("timeout", "Time-outs", "timed out"),
    "several": Failure("several", "Several match", "got “several match”"),
    "not_found": Failure("not_found", "Not found", "got “I cannot find it”"),
    "empty": Failure("empty", "Empty output", "had an empty output"),
}


def failures_section(
    trials: pd.DataFrame, accuracy: Verdict | NoVerdict | None, other_answers: bool, noun: str
) -> Section:
    """`other_answers` says that they were on offer, so that a count of 0 is worth showing."""
    known = ["timeouts", *["wrong"] * ("success" in trials), *UNABLE * other_answers]
    ended = {name: trials["outcome"] == kind.outcome for name, kind in FAILURES.items()}
    failures = {name: FAILURES[name] for name in ended if name in known or ended[name].any()}
    kinds = {"right": trials["success"] == 1} if "success" in trials else {}
    kinds |= {name: ended[name] for name in failures}
    counts = pd.DataFrame({"trials": 1, **kinds}).groupby(trials["system"], observed=True).sum()
    shares = counts[list(kinds)].div(counts["trials"], axis=0).add_suffix("_share")
    table = counts.join(shares).reset_index()
    if "right" in table:
        table = table.sort_values("right_share", ascending=False, kind="stable")
    shown = {"system": ("System", text), "trials": ("Trials", whole)}
    for name in kinds:
        shown[name] = (failures[name].heading if name in failures else "Right", whole)
        if name == "right" or len(failures) < 3:  # the page has no room for more
            shown[f"{name}_share"] = ("Share", percent)
    total = counts.sum()
    clauses = [f"{total[name]:,} {kind.clause}" for name, kind in failures.items()]
    blocks: list[Block] = [
        f"Of {count(total['trials'], 'trial')}, {listing(clauses)}.",
        Table("outcomes", f"How each {noun}'s trials ended, as observed.", table, shown),
    ]
    if total[list(failures)].any():
        parts = {kind.heading: table[f"{name}_share"] for name, kind in failures.items()}
        blocks.append(failures_plot(table["system"], parts, noun))
    return Section("Errors and time-outs", [*blocks, *(_logistic(accuracy) if accuracy else ())])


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
