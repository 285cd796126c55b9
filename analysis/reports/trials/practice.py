"""Did people speed up as the session went on?"""

import numpy as np
import pandas as pd

from ...render.numbers import count, decimals, p_clause, percent, whole
from ...render.page import Block, Note, Section
from ...render.tables import Table
from ...stats.groups import ALPHA
from ...stats.paired import paired_test
from ...stats.summaries import describe
from .plots import practice_plot

MOST_BLOCKS = 15


def practice_section(trials: pd.DataFrame) -> Section:
    if "position" not in trials:
        return Section("Practice", [Note("The data do not give the order of the trials.")])
    if trials["position"][trials["rt_ms"].notna()].nunique() < 2:
        return Section("Practice", [Note("There are too few times to show a trend.")])
    timed = trials[["participant", "position", "rt_ms"]].dropna()
    place = timed["position"] - timed["position"].min()
    timed["block"] = place // np.ceil((place.max() + 1) / MOST_BLOCKS)
    means = timed.groupby(["block", "participant"], observed=True)["rt_ms"].mean().reset_index()
    spans = timed.groupby("block")["position"].agg(first="min", last="max")
    table = spans.join(describe(means, "rt_ms", "block").set_index("block")).reset_index(drop=True)
    table = table[["first", "last", "n", "mean", "low", "high"]]
    shown = {
        "first": ("From trial", whole),
        "last": ("to", whole),
        "n": ("Participants", whole),
        "mean": ("Mean ms", whole),
        "low": ("95% from", whole),
        "high": ("to", whole),
    }
    blocks: list[Block] = [
        _trend(timed),
        practice_plot(table),
        Table("practice", "Identification time by block of trials.", table, shown, folded=True),
    ]
    return Section("Practice", blocks)


def _trend(timed: pd.DataFrame) -> Block:
    """A t-test on each participant's own slope of log time, since people are independent."""
    person = timed["participant"]
    place = timed["position"] - timed["position"].groupby(person, observed=True).transform("mean")
    sums = pd.DataFrame({"xy": place * np.log(timed["rt_ms"]), "xx": place**2})
    sums = sums.groupby(person, observed=True).sum().query("xx > 0")
    slopes = sums["xy"] / sums["xx"]
    if len(slopes) < 2 or slopes.std() < 1e-12:
        return Note("There are too few participants, or too little variation, to test for a trend.")
    slope, t, df, p = paired_test(slopes, 0).values()
    change = np.expm1(10 * slope)
    claim = "There was no reliable effect of practice"
    if p < ALPHA:
        claim = f"Participants became {'faster' if change < 0 else 'slower'} during the session"
    return (
        f"{claim}: identification time {'fell' if change < 0 else 'rose'} by "
        f"{percent(abs(change))} every ten trials, t({df}) = {decimals(2)(t)}, {p_clause(p)}, "
        f"over the slopes of {count(len(slopes), 'participant')}."
    )
