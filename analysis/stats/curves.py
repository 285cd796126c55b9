"""The tables of Koolen et al. (2012), from the rows of curves.csv.

Each function needs the columns corpus, domain, system, size, item, dice and exact. A baseline's
rows have no size; the others' sizes are numbers of descriptions, and "all".
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from .groups import ALPHA, NotEstimable
from .paired import mixed_anova, paired_test

ALL = "all"
MEASURES = ("dice", "exact")
PANEL = ["corpus", "domain"]
CURVE = [*PANEL, "system"]


def curve_means(scores: pd.DataFrame) -> pd.DataFrame:
    """Tables 2 and 3: per curve and size the mean dice and exact, and their range over samples.

    This one also needs the column `sample`.
    """
    keys = [*CURVE, "size"]
    samples = scores.groupby([*keys, "sample"], sort=False, dropna=False)[list(MEASURES)].mean()
    summaries = {"": "mean", "_low": "min", "_high": "max"}
    columns = {m + suffix: (m, how) for m in MEASURES for suffix, how in summaries.items()}
    return (
        samples.reset_index().groupby(keys, sort=False, dropna=False).agg(**columns).reset_index()
    )


def over_samples(scores: pd.DataFrame) -> pd.DataFrame:
    """Each item's means. The functions below give the same for these, in less time."""
    groups = scores.groupby([*CURVE, "size", "item"], sort=False, dropna=False)
    return groups[list(MEASURES)].mean().reset_index()


def size_comparisons(scores: pd.DataFrame) -> pd.DataFrame:
    """Each size against "all", paired by test item: difference, t, df, p and bonferroni_p."""
    rows = []
    for labels, by_size in _curves(scores):
        sizes = by_size.columns.drop(ALL)
        for size in sizes:
            test = paired_test(by_size[size], by_size[ALL])
            corrected = np.minimum(1, test["p"] * len(sizes))
            rows.append({**labels, "size": size, **test, "bonferroni_p": corrected})
    columns = [*CURVE, "measure", "size", "difference", "t", "df", "p", "bonferroni_p"]
    return pd.DataFrame(rows, columns=columns)


def ceilings(scores: pd.DataFrame) -> pd.DataFrame:
    """Table 4: the smallest size that does not differ from "all", by `lsd` and by `bonferroni`."""
    keys, tests = [*CURVE, "measure"], size_comparisons(scores).dropna(subset="p")
    table = tests[keys].drop_duplicates().set_index(keys)
    for method, p in {"lsd": "p", "bonferroni": "bonferroni_p"}.items():
        level = tests[tests[p] >= ALPHA].groupby(keys)["size"].first()
        table[method] = level.reindex(table.index).fillna(ALL)
    return table.reset_index()


def baseline_comparisons(scores: pd.DataFrame) -> pd.DataFrame:
    """Each point of each curve against each baseline, paired by test item and not corrected."""
    baselines = dict(list(scores[scores["size"].isna()].groupby(PANEL)))
    rows = []
    for labels, by_size in _curves(scores):
        for name, own in baselines[labels["corpus"], labels["domain"]].groupby("system"):
            theirs = own.set_index("item")[labels["measure"]].loc[by_size.index]
            rows += [
                {**labels, "size": size, "baseline": name} | paired_test(by_size[size], theirs)
                for size in by_size
            ]
    return pd.DataFrame(rows)


def curve_anova(scores: pd.DataFrame, measure: str, corpus_term: str = "language") -> pd.DataFrame:
    """The paper's mixed ANOVA: size and domain within, algorithm and corpus between.

    A factor with one level drops out, so one panel's rows give that panel's ANOVA. To make domain
    a within factor, the nth test items of all domains count as one subject, and items without
    partners are left out. So are sizes and domains that some corpus lacks.
    """
    rows = scores.dropna(subset="size").astype(dict.fromkeys([*CURVE, "size", "item"], "category"))
    for factor, holders in (("domain", ["corpus"]), ("size", PANEL)):
        having = rows[[*holders, factor]].drop_duplicates()
        everywhere = having[factor].value_counts() == len(having[holders].drop_duplicates())
        rows = rows[rows[factor].map(everywhere).astype(bool)]
    if rows.empty:
        raise NotEstimable("the corpora have no domain in common.")
    items = rows[[*PANEL, "item"]].drop_duplicates()
    items["subject"] = items.groupby(PANEL).cumcount()
    partners = items.groupby(["corpus", "subject"])["item"].transform("size")
    rows = rows.merge(items[partners == items["domain"].nunique()])
    rows = rows[["subject", "size", "domain", measure]].assign(
        **{"algorithm": rows["system"], corpus_term: rows["corpus"]}
    )

    def varying(*factors: str) -> list[str]:
        return [factor for factor in factors if rows[factor].nunique() > 1]

    within = ["size", *varying("domain")]
    return mixed_anova(rows, measure, "subject", within, varying("algorithm", corpus_term))


def in_size_order(sizes: Iterable[str]) -> list[str]:
    return sorted(set(sizes), key=lambda size: np.inf if size == ALL else int(size))


def _curves(scores: pd.DataFrame) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    """For each curve and measure: its labels, and items by sizes, averaged over the samples."""
    for names, rows in scores.dropna(subset="size").groupby(CURVE, sort=False):
        means = rows.groupby(["item", "size"])[list(MEASURES)].mean()
        for measure in MEASURES:
            by_size = means[measure].unstack()
            labels = dict(zip(CURVE, map(str, names), strict=True), measure=measure)
            yield labels, by_size[in_size_order(by_size.columns)]
