"""The report of `refexp curves`: Tables 2 to 4 and the ANOVAs of Koolen et al. (2012)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from ..render.figures import Plot
from ..render.numbers import (
    Format,
    Words,
    bounded,
    decimals,
    degrees,
    f_clause,
    listing,
    p_clause,
    p_value,
    percent,
    text,
    whole,
)
from ..render.page import Block, Finding, Note, Page, Section
from ..render.tables import TERM_COLUMNS, Table
from ..stats.curves import (
    ALL,
    CURVE,
    MEASURES,
    PANEL,
    baseline_comparisons,
    ceilings,
    curve_anova,
    curve_means,
    over_samples,
    size_comparisons,
)
from ..stats.groups import ALPHA, NotEstimable
from . import plots
from .plots import LABELS
from .wording import Origins, provenance

Shown = dict[str, tuple[str, Format]]
MEASURE: Shown = {"measure": ("Measure", Words(LABELS))}
WHERE: Shown = {"corpus": ("Corpus", text), "domain": ("Domain", text)}
WHICH: Shown = WHERE | {"system": ("System", text)}
SIZE: Shown = {"size": ("Size", text)}
T_TEST: Shown = {
    "difference": ("Difference", bounded),
    "t": ("t", decimals(2)),
    "df": ("df", degrees),
    "p": ("p", p_value),
}
CORRECTED: Shown = {
    **MEASURE,
    **TERM_COLUMNS,
    "gg_epsilon": ("GG ε", bounded),
    "gg_p": ("GG p", p_value),
    "hf_p": ("HF p", p_value),
}


@dataclass(frozen=True)
class ScoredCurves:
    """The rows of curves.csv and preferences.csv, and how they came about."""

    scores: pd.DataFrame
    preferences: pd.DataFrame
    test_sets: pd.DataFrame  # corpus, domain, descriptions, items, same_scene, same_speaker
    sizes: Sequence[int]  # those asked for
    method: str
    origins: Origins
    informed: Sequence[str]  # the systems that know the speaker and the condition
    signature: Mapping[str, object]


def curves_page(scored: ScoredCurves) -> Page:
    """The whole report. An analysis that the data cannot support says why."""
    scores, test_sets = scored.scores, scored.test_sets
    means, by_item = curve_means(scores), over_samples(scores)
    limits, languages = ceilings(by_item), scores.groupby("corpus")["language"].first()
    anovas, effects = _anovas(by_item, "language" if languages.is_unique else "corpus")
    sections = [
        Section("Learning curves", _curves(means)),
        Section("Ceilings", _ceilings(by_item, limits)),
        Section("Analyses of variance", anovas),
        Section("Against the baselines", _baselines(by_item)),
        Section("What was learned", _preferences(scored.preferences)),
        Section("Training and test sets", _test_sets(scored)),
    ]
    return Page(
        f"Learning curves on {listing(test_sets['corpus'].unique())}",
        scored.method,
        [*_curve_findings(means, limits), *effects],
        sections,
        facts={
            "Training descriptions": whole(test_sets["descriptions"].sum()),
            "Test items": whole(test_sets["items"].sum()),
            "Samples of each size": whole(scores["sample"].max()),
        },
        signature=scored.signature,
        mark=scored.origins.mark,
        warnings=provenance(scored.origins, scored.informed),
    )


def _curve_findings(means: pd.DataFrame, limits: pd.DataFrame) -> list[Finding]:
    final = means[means["size"] == ALL].merge(limits[limits["measure"] == "dice"], how="left")
    findings = []
    for (corpus, domain), rows in final.groupby(PANEL, sort=False):
        needs = [f"{name} needs {n}" for name, n in rows[["system", "lsd"]].dropna().to_numpy()]
        claim = "no ceiling is known"
        if needs:
            claim = f"{listing(needs)} of the descriptions to reach the ceiling of Dice"
        ends = listing(f"{name} {bounded(d)}" for name, d in rows[["system", "dice"]].to_numpy())
        evidence = "That size is the first not to differ reliably from all. " * bool(needs)
        evidence += f"Dice after training on all: {ends}."
        findings.append(Finding(f"For {domain} in {corpus}, {claim}.", evidence))
    return findings


def _curves(means: pd.DataFrame) -> list[Block]:
    height = plots.panel_grid(means)[0] * plots.PANEL_HEIGHT + 0.5
    blocks: list[Block] = [
        Plot(
            f"curves_{measure}",
            f"{LABELS[measure]} by the number of training descriptions. Lines are means over the "
            "samples, and bands run from the worst sample to the best.",
            partial(plots.learning_curves, means=means, measure=measure),
            height,
        )
        for measure in MEASURES
    ]
    for (corpus, domain), panel in means.groupby(PANEL, sort=False):
        wide = panel.loc[panel["size"].notna(), [*PANEL, "size"]].drop_duplicates()
        shown = dict(SIZE)
        for system, rows in panel.dropna(subset="size").groupby("system", sort=False):
            for measure, style in zip(MEASURES, (bounded, percent), strict=True):
                wide[f"{measure}_{system}"] = rows[measure].to_numpy()
                shown[f"{measure}_{system}"] = (f"{system}, {LABELS[measure]}", style)
        baselines = listing(
            f"{name} {bounded(dice)} and {percent(exact)}"
            for name, dice, exact in panel.loc[panel["size"].isna(), ["system", *MEASURES]].values
        )
        caption = (
            f"Scores for {domain} in {corpus} by training size (the paper's Tables 2 and 3). "
            f"Baselines: {baselines}."
        )
        blocks.append(Table("means", caption, wide, shown))
    return [
        "The analyses are those of Koolen, Krahmer and Theune (2012), called the paper below. "
        "Accuracy is the share of exact matches with the reference; the files call it exact.",
        *blocks,
    ]


def _ceilings(scores: pd.DataFrame, limits: pd.DataFrame) -> list[Block]:
    if limits.empty:
        return [Note("A ceiling needs two test items, and a size below that of the whole set.")]
    shown = (
        WHICH | MEASURE | {"lsd": ("Uncorrected (LSD)", text), "bonferroni": ("Bonferroni", text)}
    )
    tests = WHICH | MEASURE | SIZE | T_TEST | {"bonferroni_p": ("Bonferroni p", p_value)}
    caption = "Each size minus the whole training set, paired by test item."
    return [
        "The ceiling is the smallest size whose score does not differ significantly from that of "
        "the whole training set. LSD makes no correction; Bonferroni's corrects for the number of "
        "sizes. A small test set finds few differences, and so gives low ceilings.",
        Table("ceilings", "Ceilings (the paper's Table 4).", limits, shown),
        Table("size_comparisons", caption, size_comparisons(scores), tests, folded=True),
    ]


def _anovas(scores: pd.DataFrame, corpus_term: str) -> tuple[list[Block], list[Finding]]:
    panels = list(scores.groupby(PANEL, sort=False))
    overall = [((ALL, ALL), scores)] if len(panels) > 1 else []
    blocks: list[Block] = [
        "Type III mixed ANOVAs over test items, with scores averaged over the samples. Size and "
        f"domain vary within subjects, and algorithm and {corpus_term} between them, as in the "
        "paper. For that, the overall analysis pairs the domains' test items at random, and leaves "
        "out those without a partner. All algorithms describe the same items, so the test of "
        "algorithm is conservative. GG and HF are the Greenhouse-Geisser and Huynh-Feldt "
        "corrections for sphericity."
    ]
    findings = []
    for at, ((corpus, domain), rows) in enumerate([*overall, *panels]):
        name = "all the data" if overall and at == 0 else f"{corpus}, {domain}"
        try:
            table = pd.concat([curve_anova(rows, measure, corpus_term) for measure in MEASURES])
        except NotEstimable as reason:
            blocks.append(Note(f"There is no ANOVA of {name}, because {reason}"))
            continue
        table = table.assign(corpus=str(corpus), domain=str(domain))
        blocks.append(Table("anova", f"ANOVAs of {name}.", table, CORRECTED, folded=at > 0))
        if at == 0:
            findings = _effects(table)
    return blocks, findings


def _effects(anova: pd.DataFrame) -> list[Finding]:
    main = anova[(anova["measure"] == "dice") & ~anova["term"].str.contains(":")].dropna(subset="f")
    findings = []
    for _, test in main.iterrows():
        verdict = "depends" if test["gg_p"] < ALPHA else "was not found to depend"
        term = "the training set's size" if test["term"] == "size" else f"the {test['term']}"
        corrected = f"; corrected for sphericity, {p_clause(test['gg_p'])}"
        evidence = f_clause(test) + (corrected if test["gg_epsilon"] < 0.999 else "")
        # The paper's test is over items, which in TUNA share a few scenes.
        findings.append(Finding(f"On these scenes, Dice {verdict} on {term}.", f"{evidence}."))
    return findings


def _baselines(scores: pd.DataFrame) -> list[Block]:
    tests = baseline_comparisons(scores)
    shown = WHICH | {"baseline": ("Baseline", text)} | MEASURE | SIZE | T_TEST
    final = tests[(tests["size"] == ALL) & (tests["measure"] == "dice")]
    brief = {name: column for name, column in shown.items() if name not in ("measure", "size")}
    caption = "Dice after training on everything, minus the baseline's: uncorrected paired t tests."
    by_size = "Every size and measure, minus the baseline's."
    return [
        Table("baselines", caption, final, brief),
        Table("baselines_by_size", by_size, tests, shown, folded=True),
    ]


def _preferences(preferences: pd.DataFrame) -> list[Block]:
    if preferences.empty:
        return [Note("None of these systems learns a preference order or costs.")]
    alike = preferences.groupby([*CURVE, "size", "sample", "cost"], sort=False, dropna=False)
    table = alike["preference"].agg(", ".join).rename("order").reset_index()
    order: Shown = {"cost": ("Cost", whole), "order": ("In this order", text)}
    caption = "Learned from everything. Properties that nobody mentioned cost most, and come last."
    samples = WHICH | SIZE | {"sample": ("Sample", whole)} | order
    return [
        Table("orders", caption, table[table["size"] == ALL], WHICH | order),
        Table("orders_by_sample", "Learned from each training set.", table, samples, folded=True),
    ]


def _test_sets(scored: ScoredCurves) -> list[Block]:
    shown = WHERE | {
        "descriptions": ("Training descriptions", whole),
        "items": ("Test items", whole),
        "same_scene": ("Scene seen in training", percent),
        "same_speaker": ("Speaker seen in training", percent),
    }
    caption = "What each test set shares with the whole of its training set."
    return [
        Table("test_sets", caption, scored.test_sets, shown),
        *(
            Note(f"{corpus}, {domain} has too few descriptions for the sizes {listing(sizes)}.")
            for corpus, domain, available in scored.test_sets[[*PANEL, "descriptions"]].to_numpy()
            if (sizes := [str(size) for size in scored.sizes if size >= available])
        ),
    ]
