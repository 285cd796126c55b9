"""The flow from consent to analysed trials, attrition per list, and the rules behind both."""

import pandas as pd

from ...dataset import Dataset
from ...exclusions import NEEDS, UNCOUNTED, Screened
from ...render.numbers import Words, count, text, whole
from ...render.page import Block, Note
from ...render.tables import Table
from ...rules import ExclusionRules
from ...tidy import as_labels

LEFT = {"withdrawn": "Withdrew", "screened-out": "Screened out", **UNCOUNTED}


def changed_rules(rules: ExclusionRules, frozen: ExclusionRules) -> list[str]:
    """A phrase for each rule that differs from the frozen one."""
    return [
        f"{name} from {_setting(before)} to {_setting(getattr(rules, name))}"
        for name, before in frozen
        if before != getattr(rules, name)
    ]


def flow_blocks(
    dataset: Dataset, tidy: pd.DataFrame, screened: Screened, rules: ExclusionRules
) -> list[Block]:
    runs, trials = _runs(dataset, tidy), screened.trials
    start = "consented" if dataset.runs is not None else "had trials in the table"
    paragraph = (
        f"Of {count(len(runs), 'participant')} who {start}, {trials['participant'].nunique():,} "
        f"entered the analysis. Of {count(len(tidy), 'stored trial')}, {len(trials):,} were "
        f"analysed, {trials['rt_ms'].count():,} of them with a time."
    )
    if rules.outliers == "replace":
        paragraph += f" The mean took the place of {count(screened.replaced, 'far-out time')}."
    flow = pd.concat([_before_trials(dataset, runs, tidy), screened.flow], ignore_index=True)
    shown = {
        "step": ("Step", text),
        "removed": ("Trials removed", whole),
        "trials": ("Trials left", whole),
        "participants": ("Participants left", whole),
    }
    caption = "From the start to the analysed trials. A trial counts at the first step it fails."
    flow = flow[list(shown)].astype({"removed": "Int64", "trials": "Int64"})
    return [
        paragraph,
        Table("flow", caption, flow, shown),
        _attrition(runs, trials),
        _rules_table(rules, dataset),
        *(
            Note(f"The rule {name} could not be applied: the data have no column {column}.")
            for name, column in NEEDS.items()
            if getattr(rules, name) and column not in tidy
        ),
    ]


def _runs(dataset: Dataset, tidy: pd.DataFrame) -> pd.DataFrame:
    """A row per person, with participant, list and status as text."""
    runs = tidy.drop_duplicates("participant") if dataset.runs is None else dataset.runs
    runs = runs.reindex(columns=["participant", "list", "status"]).reset_index(drop=True)
    runs = pd.DataFrame({name: as_labels(runs[name]) for name in runs})
    return runs.assign(status=runs["status"].astype(object).fillna("counted"))


def _before_trials(dataset: Dataset, runs: pd.DataFrame, tidy: pd.DataFrame) -> pd.DataFrame:
    """The steps at which people left without a stored trial."""
    left = len(runs)
    steps = [] if dataset.runs is None else [("Consented", left)]
    unseen = runs.loc[~runs["participant"].isin(tidy["participant"].unique()), "status"]
    for status, people in unseen.groupby(unseen):
        left -= len(people)
        step = LEFT.get(str(status), str(status))
        steps.append((f"{step}, with no trial stored", left))
    return pd.DataFrame(steps, columns=["step", "participants"]).astype({"participants": int})


def _attrition(runs: pd.DataFrame, trials: pd.DataFrame) -> Block:
    if runs["list"].isna().all():
        return Note("The data do not give each person's list, so attrition per list is unknown.")
    analysed = runs["participant"].isin(trials["participant"].unique())
    fates = {status: runs["status"] == status for status in LEFT}
    fates |= {"by_rule": (runs["status"] == "counted") & ~analysed, "analysed": analysed}
    table = pd.DataFrame({"started": 1, **fates}).groupby(runs["list"], observed=True).sum()
    headings = {"started": "Started", **LEFT, "incomplete": "Unfinished", "extra": "Extra"}
    headings |= {"implausible": "Implausible", "returned": "Returned"}
    headings |= {"excluded": "Excluded by hand", "by_rule": "By rule", "analysed": "Analysed"}
    low, high = table["analysed"].min(), table["analysed"].max()
    balance = f"{low}" if low == high else f"between {low} and {high}"
    return Table(
        "attrition",
        f"Attrition per list. Participants analysed on each list that was started: {balance}.",
        table.reset_index(),
        {"list": ("List", text)} | {name: (heading, whole) for name, heading in headings.items()},
        folded=True,
    )


def _rules_table(rules: ExclusionRules, dataset: Dataset) -> Table:
    rows = [
        {"rule": name, "meaning": field.description, "applied": _setting(getattr(rules, name))}
        for name, field in ExclusionRules.model_fields.items()
    ]
    table = pd.DataFrame(rows)
    shown = {"rule": ("Rule", text), "meaning": ("Meaning", text), "applied": ("Applied", text)}
    if dataset.study is None:
        caption = "The exclusion rules. A table does not say whether they were fixed in advance."
        return Table("rules", caption, table, shown, folded=True)
    table["frozen"] = [_setting(value) for _, value in dataset.study.frozen_rules]
    table["changed"] = table["frozen"] != table["applied"]
    shown |= {"frozen": ("At launch", text)}
    shown |= {"changed": ("Changed", Words({True: "after launch", False: "no"}))}
    caption = "The exclusion rules, as applied and as frozen at launch."
    return Table("rules", caption, table, shown, folded=not table["changed"].any())


def _setting(value: object) -> str:
    """As the study file spells it."""
    return f"{value:.12g}" if isinstance(value, float) else str(value).lower()
