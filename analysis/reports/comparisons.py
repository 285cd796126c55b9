"""Whether systems differ in Dice: over scenes for the finding, and over items as in the paper."""

from collections.abc import Collection
from functools import partial

import pandas as pd

from ..render.charts import rows_height
from ..render.figures import Plot
from ..render.numbers import bounded, count, decimals, degrees, f_clause, p_value, text, whole
from ..render.page import Block, Finding, Note
from ..render.tables import F_COLUMNS, TERM_COLUMNS, Columns, Table
from ..stats.anova import anova, two_way_anova
from ..stats.groups import ALPHA, NotEstimable
from ..stats.scenes import scene_anova, scene_pairs
from ..stats.summaries import describe
from ..stats.tukey import homogeneous_subsets, subset_letters, tukey
from . import plots

PAIR: Columns = {"a": ("System", text), "b": ("Minus", text), "difference": ("Difference", bounded)}


def over_scenes(scores: pd.DataFrame, copying: Collection[str]) -> tuple[list[Block], Finding]:
    """Systems that are `copying` the references are shown, but cannot decide the finding."""
    by_scene = scores.groupby(["system", "scene"])["dice"].mean().reset_index()
    means = describe(by_scene, "dice").sort_values("mean", ascending=False, kind="stable")
    blocks: list[Block] = []
    caption = "Mean Dice over scenes, with 95% intervals."
    try:
        pairs = scene_pairs(scores)
    except NotEstimable:
        pairs = None
    if pairs is not None:
        means["letters"] = subset_letters(means["system"].to_list(), pairs)
        caption += " Systems that share no letter differ by paired t tests over scenes."
        shown = PAIR | {"t": ("t", decimals(2)), "df": ("df", degrees), "p": ("Holm's p", p_value)}
        blocks.append(Table("scene_pairs", "Paired t tests over scenes.", pairs, shown, True))
    plot = Plot("dice", caption, partial(plots.dice_means, means=means), rows_height(len(means)))
    try:
        table = scene_anova(scores[~scores["system"].isin(copying)])
    except NotEstimable as reason:
        found = Finding("Differences in Dice could not be tested over scenes.", f"Here {reason}")
        return [plot, Note(f"The systems cannot be compared over scenes: {reason}"), *blocks], found
    shown = {"scenes": ("Scenes", whole), **F_COLUMNS, "epsilon": ("ε", bounded)}
    shown |= {"p_corrected": ("Corrected p", p_value)}
    caption = "ANOVA of each scene's mean Dice, with Greenhouse and Geisser's correction."
    test = table.iloc[0]
    verdict = "differ" if test["p_corrected"] < ALPHA else "were not found to differ"
    found = Finding(
        f"The systems {verdict} in Dice.",
        f"Over {count(test['scenes'], 'scene')}, corrected by ε = {bounded(test['epsilon'])}: "
        f"{f_clause({**test, 'p': test['p_corrected']})}.{_lead(means, pairs, copying)}",
    )
    return [plot, Table("scene_anova", caption, table, shown), *blocks], found


def _lead(means: pd.DataFrame, pairs: pd.DataFrame | None, copying: Collection[str]) -> str:
    """How clear the highest score's lead is."""
    best, *others = (name for name in means["system"] if name not in copying)
    if pairs is None or len(others) < 2:
        return ""
    names = pairs[["a", "b"]]
    own = pairs[(names == best).any(axis=1) & names.isin(others).any(axis=1)]
    return f" {best} could be told apart from {(own['p'] < ALPHA).sum()} of the {len(own)} others."


def over_items(scores: pd.DataFrame, overall: pd.DataFrame) -> list[Block]:
    """`overall` adds the rows in which a system only repeats its sibling."""
    rows = scores.dropna(subset="dice")
    crossed = rows["domain"].nunique() > 1
    try:
        table = two_way_anova(rows, "dice") if crossed else anova(rows, "dice")
        subsets = homogeneous_subsets(overall, "dice", descending=True)
    except NotEstimable as reason:
        return [Note(f"The systems cannot be compared over items: {reason}")]
    caption = (
        "System × domain ANOVA of Dice (Type III). An empty cell costs the interaction a df."
        if crossed
        else "ANOVA of Dice. With one domain, system is the only factor."
    )
    letters = {"system": ("System", text), "mean": ("Dice", bounded), "letters": ("Subsets", text)}
    shown = PAIR | {"low": ("95% from", bounded), "high": ("to", bounded), "p": ("p", p_value)}
    homogeneous = "Homogeneous subsets (the paper's Table 5). Systems that share no letter differ."
    return [
        "The paper's tests follow. They treat every description as an independent observation. "
        "Where items share scenes, they find differences that would not hold for other scenes.",
        Table("anova", caption, table, TERM_COLUMNS),
        Table("subsets", homogeneous, subsets, letters, folded=True),
        Table("tukey", "Tukey's comparisons of every pair.", tukey(overall, "dice"), shown, True),
    ]
