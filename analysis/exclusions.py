"""Applying exclusion rules, with an account of every trial."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..frozen.factors import ONLY_SYSTEM
from .columns import TIMES
from .rules import ExclusionRules
from .tidy import tidy_trials

UNCOUNTED = {
    "incomplete": "Did not finish",
    "extra": "Finished a list that was already full",
    "implausible": "Implausible by the frozen rules",
    "excluded": "Excluded by the experimenter",
    "returned": "Returned their submission",
}
NEEDS = {  # the column without which a rule can do nothing
    "min_accuracy": "correct",
    "min_catch_accuracy": "catch_accuracy",
}


@dataclass(frozen=True)
class Screened:
    """`trials` are those to analyse, time-outs included; a time that is left out is NaN.

    `flow` has a row per step: step, removed (trials), and the trials and participants left.
    `given` has every trial of the people who were kept: its participant, system and time, and
    whether it was left out as `flagged` or as `too_quick`.
    """

    trials: pd.DataFrame
    flow: pd.DataFrame
    given: pd.DataFrame
    replaced: int  # identification times that were set to the mean


def apply_exclusions(
    trials: pd.DataFrame, rules: ExclusionRules | None = None, factors: Sequence[str] = ONLY_SYSTEM
) -> Screened:
    """Check a trial table, then leave out people, then trials, then times, in that order."""
    return screen(tidy_trials(trials, factors=factors), rules or ExclusionRules())


def screen(tidy: pd.DataFrame, rules: ExclusionRules) -> Screened:
    """As `apply_exclusions`, for a table that comes from `tidy_trials`."""
    flow = _Flow(tidy)
    if "status" in tidy:
        for status, step in UNCOUNTED.items():
            if (tidy["status"] == status).any():
                flow.drop(step, tidy["status"] == status)
    # The experimenter has overruled the rules on people for these.
    judged = tidy["would_be"] != "implausible" if "would_be" in tidy else True
    if rules.min_accuracy and "correct" in tidy:
        accuracy = tidy.groupby("participant", observed=True)["correct"].transform("mean")
        floor = rules.min_accuracy
        flow.drop(f"Accuracy below {floor * 100:g}%", (accuracy < floor) & judged)
    if rules.min_catch_accuracy and "catch_accuracy" in tidy:
        floor = rules.min_catch_accuracy
        flow.drop(
            f"Catch trials below {floor * 100:g}% right", (tidy["catch_accuracy"] < floor) & judged
        )
    given = tidy.filter(["participant", "system", "rt_ms"])[flow.kept].assign(flagged=False)
    if rules.drop_flagged and "flags" in tidy:
        flow.drop("Flagged", tidy["flags"].notna())
        given["flagged"] = ~flow.kept
    if (tidy["rt_ms"] == 0).any():
        flow.drop("A time of 0", tidy["rt_ms"] == 0)
    if rules.min_rt_ms:
        flow.drop(f"Faster than {rules.min_rt_ms:g} ms", tidy["rt_ms"] < rules.min_rt_ms)
    given["too_quick"] = ~flow.kept[given.index] & ~given["flagged"]
    kept = tidy[flow.kept].copy()
    flow.record("Trials analysed")

    if (empty := tidy["outcome"] == "empty").any():
        flow.drop("Empty output, so not shown", empty)
    flow.drop("Timed out", tidy["outcome"] == "timeout")
    flow.record("Answers analysed")
    if (flow.kept & tidy["rt_ms"].isna()).any():
        flow.drop("Answered, but not timed", tidy["rt_ms"].isna())
    times = [name for name in TIMES if name in tidy]
    kept[times] = kept[times].where(kept[times] > 0)
    kept.loc[kept["outcome"] == "timeout", times] = float("nan")
    if rules.drop_wrong_times and "correct" in tidy:
        flow.drop("Wrong answer", tidy["correct"] == 0)
        kept.loc[kept["correct"] == 0, times] = float("nan")
    replaced = 0
    for name in times if rules.outliers != "none" else ():
        values = kept[name]
        far = (values - values.mean()).abs() > rules.outlier_sd * values.std()
        kept[name] = values.mask(far, values.mean() if rules.outliers == "replace" else None)
        if name == "rt_ms" and rules.outliers == "trim":
            step = f"Over {rules.outlier_sd:g} SD from the mean time"
            flow.drop(step, far.reindex(tidy.index, fill_value=False))
        elif name == "rt_ms":
            replaced = int(far.sum())
    flow.record("Times analysed")
    for name in kept.select_dtypes("category"):
        kept[name] = kept[name].cat.remove_unused_categories()
    return Screened(kept, pd.DataFrame(flow.steps).astype({"removed": "Int64"}), given, replaced)


class _Flow:
    """The trials that are still in. Each is counted under the first step that removes it."""

    def __init__(self, trials: pd.DataFrame) -> None:
        self.participants = trials["participant"]
        self.kept = pd.Series(True, trials.index)
        self.steps: list[dict[str, object]] = []
        self.record("Trials stored")

    def drop(self, step: str, unwanted: pd.Series) -> None:
        removed = int((self.kept & unwanted).sum())
        self.kept &= ~unwanted
        self.record(step, removed)

    def record(self, step: str, removed: int | None = None) -> None:
        left = self.participants[self.kept]
        self.steps.append(
            {"step": step, "removed": removed, "trials": len(left), "participants": left.nunique()}
        )
