"""Models as listeners, beside people and never among them."""

import pandas as pd

from ....frozen.design import marked_as_model
from ....frozen.factors import cell_name
from ...by_phrase import beside, by_phrase
from ...columns import NO_ANSWER, factor_column
from ...render.numbers import bounded, count, percent, text, whole
from ...render.page import Block, Finding, Note, Section
from ...render.tables import Columns, Table
from ...stats.listeners import agreement
from .cells import Cells

TITLE = "Model listeners"
LISTENER: Columns = {"listener": ("Listener", text)}


def listeners_right(answers: pd.DataFrame, tidy: pd.DataFrame, cells: Cells) -> pd.DataFrame:
    """A column for each listener: was it right about the phrase of each of people's trials?"""
    keys = ["item", *(name for name in map(factor_column, cells.factors) if name in answers)]
    table = pd.DataFrame(
        {
            marked_as_model(str(name)): by_phrase(own, keys, "correct")
            for name, own in answers.groupby("listener", sort=False)
        }
    )
    return beside(tidy, table)


def listeners_section(
    answers: pd.DataFrame, trials: pd.DataFrame, right: pd.DataFrame, cells: Cells, whose: str
) -> tuple[Section, list[Finding]]:
    """`right` is `listeners_right` of `trials`, which are those of `whose`."""
    named = answers.assign(listener=answers["listener"].map(marked_as_model))
    blocks: list[Block] = [
        Note(f"These are programs' answers. They count in no result about {whose}."),
        *_success(named, trials, cells),
    ]
    compared = pd.DataFrame(
        [{"listener": name} | agreement(trials, right[name]) for name in right.columns]
    )
    shown = LISTENER | {
        "trials": ("Trials", whole),
        "success": ("Its success", percent),
        "people_success": ("Theirs", percent),
        "agreement": ("Agreement", percent),
        "kappa": ("κ", bounded),
        "rho": ("ρ", bounded),
        "tau": ("τ", bounded),
        "pairs_alike": ("Pairs alike", whole),
        "pairs": ("of", whole),
    }
    caption = (
        f"Each model beside {whose}, on the phrases that both had. They agree when both succeed or "
        f"both fail; Cohen's κ allows for chance. The rest compares their "
        f"rankings of {cells.noun}s."
    )
    blocks.append(Table("listener_agreement", caption, compared, shown))
    findings = [_finding(row, cells.noun, whose) for _, row in compared.iterrows() if row["trials"]]
    return Section(TITLE, blocks), findings


def _success(answers: pd.DataFrame, trials: pd.DataFrame, cells: Cells) -> list[Table]:
    columns = [factor_column(name) for name in cells.factors]
    if not set(columns) <= set(answers):
        return []
    answers = answers.assign(
        system=[cell_name(row) for row in answers[columns].astype(str).to_numpy()],
        **{name: answers["outcome"] == name for name in NO_ANSWER},
    )
    groups = answers[answers["system"].isin(cells.levels)].groupby(["listener", "system"])
    table = groups.agg(phrases=("correct", "size"), success=("correct", "mean"))
    table = table.join(groups[list(NO_ANSWER)].sum()).reset_index()
    theirs = trials.groupby("system", observed=True)["success"].mean()
    table["people_success"] = table["system"].map(theirs.to_dict())
    shown = LISTENER | {
        "system": ("System", text),
        "phrases": ("Phrases", whole),
        "success": ("Its success", percent),
        "people_success": ("Participants'", percent),
        **{name: (name.replace("_", " ").capitalize(), whole) for name in NO_ANSWER},
    }
    caption = "Each model's success. An answer that is unreadable, refused or cut off is a failure."
    ranked = table.sort_values(["listener", "success"], ascending=[True, False], kind="stable")
    return [Table("listeners", caption, ranked, shown)]


def _finding(row: pd.Series, noun: str, whose: str) -> Finding:
    claim = f"{row['listener']} succeeded on {percent(row['success'])}"
    claim += f", and {whose} on {percent(row['people_success'])}."
    evidence = f"They agreed on {percent(row['agreement'])} of trials, κ = {bounded(row['kappa'])}."
    if row["pairs"]:
        evidence += (
            f" It ordered {whole(row['pairs_alike'])} of {count(row['pairs'], 'pair')} of {noun}s "
            "as they did."
        )
    return Finding(claim, evidence)
