"""The analysis of Belz and Gatt (2007), which takes trials as independent, and F₁ and F₂."""

from collections.abc import Callable, Iterator

import pandas as pd

from ...render.numbers import (
    Words,
    bounded,
    decimals,
    degrees,
    f_clause,
    p_clause,
    p_value,
    text,
    whole,
)
from ...render.page import Block, Note, Section
from ...render.tables import F_COLUMNS, TERM_COLUMNS, Table
from ...stats.anova import anova, two_way_anova
from ...stats.groups import ALPHA, NotEstimable
from ...stats.ranks import dunn, kruskal
from ...stats.repeated import anova_over
from ...stats.summaries import describe
from ...stats.tukey import subset_letters, tukey
from .cells import Cells
from .measures import ACCURACY, READING, SHARE_NO_LETTER, TIME, Measure, all_measures, recorded
from .models import PAIR
from .plots import means_plot

UNITS = ("participant", "item")


def classic_section(trials: pd.DataFrame, cells: Cells) -> Section:
    noun = cells.noun
    blocks: list[Block] = [
        "These are the tests of Belz and Gatt (2007), for comparison with earlier work. As in "
        "that paper, time-outs count as missing, and every answer keeps its time, however quick or "
        f"wrong. A {noun} that draws guesses or time-outs can therefore look good here. The tests "
        "take every trial as independent, although trials share participants and items, so their "
        "p-values can be too small or too large. Where they disagree with the mixed models, trust "
        "the models."
    ]
    blocks += _or_reason("Kruskal-Wallis test of accuracy", _accuracy_ranks, trials, noun)
    for measure in recorded(trials, TIME, READING):
        blocks += _or_reason(f"ANOVA of {measure.noun}", _time_anova, trials, measure, cells)
        blocks += _or_reason(f"rank test of {measure.noun}", _rank_table, trials, measure)
    if noun == "system":
        blocks += _or_reason("system × domain ANOVA", _by_domain, trials)
    return Section("The 2007 analysis", blocks)


def by_unit_section(trials: pd.DataFrame, cells: Cells) -> Section:
    noun, terms, tests, notes = cells.noun, {u: f"{cells.term} (by {u})" for u in UNITS}, [], []
    for measure in recorded(trials, *all_measures(trials)):
        for unit in UNITS:
            try:
                tests.append(anova_over(trials, measure.column, unit).assign(term=terms[unit]))
            except NotEstimable as reason:
                notes.append(Note(f"No by-{unit} ANOVA of {measure.noun}: {reason}"))
    blocks: list[Block] = [
        f"Averaging each {noun}'s trials per participant (F₁) asks whether its effect would hold "
        "for other people, and averaging per item (F₂) whether it would hold for other items. In "
        f"a within design every participant or item met every {noun}; in an incomplete one some "
        "did not, and all are kept as blocks; in a between design each met only one."
    ]
    if tests:
        nouns = {measure.column: measure.title for measure in all_measures(trials)}
        shown = {
            "measure": ("Measure", Words(nouns)),
            "term": ("Means per", Words({term: unit for unit, term in terms.items()})),
            "design": ("Design", text),
            **F_COLUMNS,
            "epsilon": ("ε", bounded),
            "p_corrected": ("Corrected p", p_value),
        }
        caption = f"The effect of {noun} on means, with Greenhouse and Geisser's correction."
        blocks.append(Table("anova", caption, pd.concat(tests, ignore_index=True), shown))
    return Section("By participants and by items", [*blocks, *notes])


def _or_reason(what: str, blocks: Callable[..., Iterator[Block]], *args: object) -> list[Block]:
    try:
        return list(blocks(*args))
    except NotEstimable as reason:
        return [Note(f"No {what}: {reason}")]


def _verb(p: float) -> str:
    return "differed" if p < ALPHA else "did not differ significantly"


def _pairs_found(test: str, pairs: pd.DataFrame) -> str:
    """A sentence on a pairwise test, which with two systems would add nothing."""
    found = (pairs["p"] < ALPHA).sum()
    return f" {test} separated {found} of {len(pairs):,} pairs." if len(pairs) > 1 else ""


def _accuracy_ranks(trials: pd.DataFrame, noun: str) -> Iterator[Block]:
    if "correct" not in trials:
        raise NotEstimable("the data do not say which answers were right.")
    test, pairs = kruskal(trials, "correct").iloc[0], dunn(trials, "correct")
    yield (
        f"By the Kruskal-Wallis test, accuracy {_verb(test['p'])} between {noun}s, "
        f"H({test['df']}) = {test['h']:.2f}, {p_clause(test['p'])}."
    ) + _pairs_found("Dunn's test, with Holm's adjustment,", pairs)
    yield from _rank_table(trials, ACCURACY)
    shown = PAIR | {"z": ("z", decimals(2)), "p": ("Adjusted p", p_value)}
    yield Table("dunn", "Dunn's comparisons of accuracy.", pairs, shown, folded=True)


def _rank_table(trials: pd.DataFrame, measure: Measure) -> Iterator[Block]:
    shown = {"h": ("H", decimals(2)), "df": ("df", degrees), "p": ("p", p_value)}
    caption = f"Kruskal-Wallis test of {measure.noun}."
    yield Table("kruskal", caption, kruskal(trials, measure.column), shown, folded=True)


def _time_anova(trials: pd.DataFrame, measure: Measure, cells: Cells) -> Iterator[Block]:
    table = anova(trials, measure.column).assign(term=cells.term)
    pairs = tukey(trials, measure.column)
    means = describe(trials, measure.column).sort_values("mean", kind="stable")
    means["letters"] = subset_letters(means["system"].to_list(), pairs)
    test = table.iloc[0]
    yield (
        f"In a one-way ANOVA, {measure.noun} {_verb(test['p'])} between {cells.noun}s, "
        f"{f_clause(test)}, η² = {bounded(test['partial_eta2'])}."
    ) + _pairs_found("Tukey's test, with Kramer's allowance for unequal groups,", pairs)
    caption = f"Observed mean {measure.noun}, with 95% intervals and Tukey's homogeneous subsets."
    yield means_plot(
        f"{measure.column}_subsets", f"{caption} {SHARE_NO_LETTER}", means, measure, "observed mean"
    )
    interval = {"low": ("95% from", whole), "high": ("to", whole)}
    yield Table(
        "subsets",
        f"Homogeneous subsets of {measure.noun}. {SHARE_NO_LETTER}",
        means[["measure", "system", "mean", "letters", "n", "low", "high"]],
        {"system": ("System", text), "mean": ("Mean ms", whole), **interval}
        | {"letters": ("Subsets", text)},
    )
    yield Table(
        "tukey",
        f"Tukey's comparisons of {measure.noun}, with simultaneous intervals.",
        pairs,
        PAIR | {"difference": ("A − B, ms", whole), **interval, "p": ("Adjusted p", p_value)},
        folded=True,
    )
    yield Table("anova", f"One-way ANOVA of {measure.noun}.", table, F_COLUMNS, folded=True)


def _by_domain(trials: pd.DataFrame) -> Iterator[Block]:
    if "domain" not in trials or trials["domain"].nunique() < 2:
        raise NotEstimable("the data do not hold two or more domains.")
    table = two_way_anova(trials, TIME.column)
    system, domain, both = (row for _, row in table.iterrows())
    interaction = "Empty cells leave no test of the interaction."
    if both["df1"]:
        interaction = f"The effect of system {_verb(both['p'])} between domains, {f_clause(both)}."
    clauses = [
        f"{_verb(row['p'])} between {row['term']}s, {f_clause(row)}"
        if row["df1"]
        else f"could not be compared between {row['term']}s"
        for row in (system, domain)
    ]
    yield (
        f"With domain as a second factor, identification time {clauses[0]}, and {clauses[1]}. "
        f"{interaction}"
    )
    # The plain name stays with the one-way test, so that measure and term identify a row.
    table.loc[0, "term"] = "system (with domain)"
    caption = "System × domain ANOVA of identification time, with Type III sums of squares."
    yield Table("anova", caption, table, TERM_COLUMNS, folded=True)
    cells = trials.groupby(["system", "domain"], observed=True)[TIME.column]
    yield Table(
        "domains",
        "Identification time for each system in each domain.",
        cells.agg(n="count", mean="mean", sd="std").reset_index(),
        {"system": ("System", text), "domain": ("Domain", text), "n": ("Trials", whole)}
        | {"mean": ("Mean ms", whole), "sd": ("SD", whole)},
        folded=True,
    )
