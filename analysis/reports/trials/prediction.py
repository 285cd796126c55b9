"""Which automatic measure predicts what listeners do?"""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from ....errors import InputError
from ....files.names import column_key
from ...by_phrase import beside
from ...columns import TEXT_METRICS
from ...render.charts import label_rows, rows_height
from ...render.figures import BLUE, GREY, PALE_BLUE, RULE, Plot
from ...render.numbers import (
    Words,
    bounded,
    count,
    listing,
    p_clause,
    p_value,
    percent,
    text,
    whole,
)
from ...render.page import Block, Finding, Note, Section
from ...render.tables import Table
from ...stats.prediction import PHRASES, prediction
from ..words import signatures
from .measures import SUCCESS, TIME

TITLE = "Which measure predicts listeners"
OURS = {"dice": "Dice", "masi": "MASI", **TEXT_METRICS}
OURS |= {"unique": "Uniqueness", "minimal": "Minimality", "length": "Length"}
OUTCOMES = Words({SUCCESS.column: "Success", TIME.column: "Log time"})
WAYS = {SUCCESS: ("less success", "more success"), TIME: ("faster answers", "slower answers")}
MOST_DRAWN = 25


def own_metrics(metrics: pd.DataFrame, tidy: pd.DataFrame) -> pd.DataFrame:
    """A researcher's measures for each trial. One that has a name of ours is told apart."""
    found = beside(tidy, metrics)
    if not found.notna().to_numpy().any():
        theirs, ours = metrics.index[0], tidy[list(metrics.index.names)].iloc[0]
        raise InputError(
            f"--metrics: no row is about a trial. The file has such as {', '.join(theirs)}, and "
            f"the trials such as {', '.join(ours)}."
        )
    taken = {name for name in OURS if name in tidy}
    return found.rename(columns=lambda name: name + " (yours)" * (column_key(name) in taken))


def prediction_section(
    trials: pd.DataFrame, others: pd.DataFrame, noun: str
) -> tuple[list[Section], list[Finding]]:
    """`others` has more measures for each trial. Without those or text metrics, there is none."""
    if others.columns.empty and "bleu" not in trials:
        return [], []
    values = pd.concat([trials.filter(list(OURS)), others], axis=1)
    # Numbered, since a researcher's column may have any name.
    names = {f"_{at}": str(name) for at, name in enumerate(values.columns)}
    values = values.set_axis(list(names), axis=1)
    table = prediction(trials.join(values), list(names))
    table["metric"] = table["metric"].map(names)
    titles = Words({name: title for name, title in OURS.items() if name in trials})
    ranked = table.dropna(subset="r")
    blocks = _gaps(values.set_axis([titles(name) for name in names.values()], axis=1))
    if ranked.empty:
        return [Section(TITLE, [Note(f"No measure varies between the {noun}s."), *blocks])], []
    if flat := [name for name in names.values() if name not in set(ranked["metric"])]:
        blocks.append(f"Not ranked, since they do not vary: {listing(map(titles, flat))}.")
    if ranked["ceiling"].isna().any():
        blocks.append("A ceiling is missing where too few phrases had more than one listener.")
    levels = Words(systems=f"over {noun}s", phrases="within items")
    shown = {
        "measure": ("Predicts", OUTCOMES),
        "level": ("Level", levels),
        "rank": ("Rank", whole),
        "metric": ("Measure", titles),
        "n": ("n", whole),
        "r": ("r", bounded),
        "low": ("95% from", bounded),
        "high": ("to", bounded),
        "ceiling": ("Ceiling", bounded),
        "p": ("p", p_value),
        "linked": ("Link", lambda one: text(one) if pd.isna(one) else "yes" if one else "no"),
    }
    explanation = [
        "Does a phrase that scores higher on a measure serve listeners better? Each measure is "
        f"correlated with success and with time at two levels. “Over {noun}s” compares the "
        f"{noun}s' means. “Within items” compares the phrases for one item with each other, so "
        "that hard and easy items do not count. The ceiling is the r that a perfect measure would "
        "reach, given how much listeners disagree.",
        f"A high r is not yet a link: a few {noun}s differ in many ways, so any measure can go "
        f"with them by chance. A link is claimed only if it holds within items once each {noun}'s "
        "own average is taken out. That is what p tests there, so p can be large while r and its "
        "interval, from resampling items and people, are far from 0.",
    ]
    caption = (
        "Measures, by the size of r. The p-values have Holm's adjustment at each level. Over "
        f"{noun}s they take these as independent, and can be too small."
    )
    height = (rows_height(min(ranked["metric"].nunique(), MOST_DRAWN)) + 0.25) * ranked[
        "measure"
    ].nunique()
    draw = partial(_draw, table=ranked, titles=titles, levels=levels)
    drawn = (
        "Each measure's correlation with listeners' success and time, with its 95% interval. "
        "A filled dot is a link. The grey parts lie beyond the ceiling."
    )
    blocks = [
        *explanation,
        *blocks,
        Plot("prediction", drawn, draw, height),
        Table("prediction", caption, ranked, shown, folded=len(ranked) > 20),
        *([signatures(TEXT_METRICS)] if "bleu" in trials else []),
    ]
    return [Section(TITLE, blocks)], [*_findings(ranked, titles, noun)]


def _gaps(values: pd.DataFrame) -> list[Block]:
    shares = values.notna().mean()
    partly = [f"{name} ({percent(share)})" for name, share in shares.items() if share < 1]
    words = "These measures are known for only a share of the trials, and are ranked on those"
    return [Note(f"{words}: {listing(partly)}.")] if partly else []


def _findings(table: pd.DataFrame, titles: Words, noun: str) -> Iterator[Finding]:
    tested = table[(table["level"] == PHRASES) & table["p"].notna()]
    for measure in (SUCCESS, TIME):
        if (rows := tested[tested["measure"] == measure.column]).empty:
            continue
        linked = rows[rows["linked"].astype(bool)]
        best = (rows if linked.empty else linked).iloc[0]
        name, p = titles(best["metric"]), p_clause(best["p"])
        size = f"r = {bounded(best['r'])}, 95% CI {bounded(best['low'])} to {bounded(best['high'])}"
        if len(linked):
            way = WAYS[measure][int(best["r"] > 0)]
            claim = f"Among phrases for the same item, higher {name} went with {way}."
            evidence = f"Of {count(len(rows), 'measure')}, {len(linked)} had a link. "
            evidence += f"The strongest was that of {name}: {size}, {p}."
        else:
            claim = f"No measure was shown to predict {measure.noun} within items."
            evidence = f"The largest correlation was that of {name}: {size}, {p}."
            if best["low"] * best["high"] > 0:
                evidence = (
                    f"{name} went with it, {size}, but that may be chance, or only because the "
                    f"{noun}s differ in both. With each {noun}'s own average taken out, {p}."
                )
        yield Finding(claim, evidence + _ceiling(best["ceiling"]))


def _ceiling(r: float) -> str:
    if r == 0:
        return " The phrases differed no more than chance allows, which leaves nothing to predict."
    return "" if pd.isna(r) else f" A perfect measure would reach about {bounded(r)}."


def _draw(figure: Figure, table: pd.DataFrame, titles: Words, levels: Words) -> None:
    outcomes, kinds = table["measure"].unique(), table["level"].unique()
    grid = figure.subplots(len(outcomes), len(kinds), squeeze=False)
    for outcome, row in zip(outcomes, grid, strict=True):
        for level, axes in zip(kinds, row, strict=True):
            part = table[(table["measure"] == outcome) & (table["level"] == level)][:MOST_DRAWN]
            rows = label_rows(axes, map(titles, part["metric"]))
            for side in (-1, 1):
                start = side * part["ceiling"].fillna(1)
                axes.barh(rows, side - start, 1, start, color=RULE, linewidth=0)
            axes.axvline(0, color=GREY, linewidth=0.6)
            axes.hlines(rows, part["low"], part["high"], color=PALE_BLUE, linewidth=4)
            fills = [BLUE if one else "white" for one in part["linked"].fillna(False)]
            axes.scatter(part["r"], rows, 20, fills, edgecolors=BLUE, zorder=3, clip_on=False)
            axes.set(xlim=(-1, 1), xlabel="r", title=f"{OUTCOMES(outcome)}, {levels(level)}")
