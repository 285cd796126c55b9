"""Two systems that often say the same can differ only on the items where they do not."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...mixed.residuals import Residuals
from ...render.numbers import count, percent, whole
from ...render.page import Block, Finding, Note, Section
from ...render.tables import Table
from ...stats.groups import ALPHA
from .models import PAIR, measure_table, size_columns
from .verdicts import Verdict, Verdicts

TITLE = "Where systems said the same"
MOST_COMPARED = 500  # all the pairs of 32 systems


def phrases_section(trials: pd.DataFrame, verdicts: Verdicts) -> tuple[Section, list[Finding]]:
    if "phrase" not in trials:
        return Section(TITLE, [Note("The data do not give the phrases.")]), []
    said = _said(trials)
    pairs = _agreement(said)
    alike = pairs[pairs["same"] > 0]
    if alike.empty:
        return Section(TITLE, ["No two systems gave the same phrase for any item."]), []
    top = alike.iloc[0]
    found = Finding(
        f"{top['a']} and {top['b']} said the same on {percent(top['share'])} of their "
        f"{count(top['items'], 'item')}.",
        (f"Over all pairs it was {percent(pairs['share'].mean())}. " if len(pairs) > 1 else "")
        + "Such items dilute a difference, so pairs are also compared where they differ.",
    )
    shown = PAIR | {"items": ("Items", whole), "same": ("Same phrase", whole)}
    shown |= {"share": ("Share", percent)}
    caption = "How often two systems gave the same phrase, letter case aside."
    blocks: list[Block] = [
        f"{found.claim} {found.evidence}",
        Table("same_phrases", caption, pairs, shown, folded=len(pairs) > 10),
    ]
    for verdict in verdicts.values():
        if isinstance(verdict, Verdict) and verdict.model.residuals:
            blocks += _where_they_differ(verdict, verdict.model.residuals, said, alike)
    return Section(TITLE, blocks), [found]


def _said(trials: pd.DataFrame) -> pd.DataFrame:
    """A number for each item's phrase under each system, or -1. An item that a system described
    in several ways has all of them as its phrase."""
    rows = trials[["item", "system", "phrase"]].dropna().drop_duplicates().astype(object)
    rows["phrase"] = rows["phrase"].str.casefold() + "\n"
    joined = (
        rows.drop_duplicates().sort_values("phrase").groupby(["item", "system"])["phrase"].sum()
    )
    numbers = pd.Series(pd.factorize(joined)[0], joined.index).unstack(fill_value=-1)
    return numbers.reindex(columns=trials["system"].cat.categories, fill_value=-1)


def _agreement(said: pd.DataFrame) -> pd.DataFrame:
    numbers, systems, rows = said.to_numpy(), said.columns, []
    for at, name in enumerate(systems):
        mine, later = numbers[:, at, None], numbers[:, at + 1 :]
        both = (mine >= 0) & (later >= 0)
        counts = zip(systems[at + 1 :], both.sum(0), (both & (mine == later)).sum(0), strict=True)
        rows += [(name, other, items, same) for other, items, same in counts if items]
    pairs = pd.DataFrame(rows, columns=["a", "b", "items", "same"])
    pairs["share"] = pairs["same"] / pairs["items"]
    return pairs.sort_values("share", ascending=False, kind="stable")


def _where_they_differ(
    verdict: Verdict, residuals: Residuals, said: pd.DataFrame, pairs: pd.DataFrame
) -> list[Table]:
    design, measure = residuals.design, verdict.measure
    numbers = said.reindex(design.items, fill_value=-1)[design.systems].to_numpy()
    place, rows = {name: at for at, name in enumerate(design.systems)}, []
    for a, b in pairs[["a", "b"]].head(MOST_COMPARED).to_numpy():
        if a in place and b in place:
            first, second = numbers[:, place[a]], numbers[:, place[b]]
            differ = (first != second) & (first >= 0) & (second >= 0)
            if contrast := residuals.on_items(place[a], place[b], differ):
                rows.append((a, b, *contrast))
    if not rows:
        return []
    table = pd.DataFrame(rows, columns=["a", "b", "items", "estimate", "se", "df"])
    margin = stdtrit(table["df"], 1 - ALPHA / 2) * table["se"]
    table["ratio"] = table["estimate"] if measure.is_time else np.nan
    table["low"], table["high"] = table["estimate"] - margin, table["estimate"] + margin
    if measure.is_time:
        table[["ratio", "low", "high"]] = np.exp(table[["ratio", "low", "high"]])
    which = "pairs that share some"
    if len(pairs) > MOST_COMPARED:
        which = f"the {MOST_COMPARED} pairs that share most"
    caption = (
        f"{measure.title} on only the items where the two phrases differ, for "
        f"{which}. These are model estimates, and the intervals are not adjusted."
    )
    shown = PAIR | {"items": ("Items", whole)} | size_columns(measure)
    return [measure_table("different_phrases", caption, verdict, table, shown)]
