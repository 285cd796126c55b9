"""`refexp curves`: learning curves on one corpus or several, with a report."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pandas as pd

from ...analysis.render.page import write_page
from ...analysis.render.tables import write_frame
from ...analysis.reports.curves import ScoredCurves, curves_page
from ...analysis.stats.curves import curve_means
from ...errors import InputError
from ...files.output import output_folder
from ...generation.algorithms.registry import SystemLike
from ...generation.filters import Filters
from ...generation.scene import Corpus
from ...generation.scoring.curves import (
    LEARNERS,
    PREFERENCE_COLUMNS,
    SAMPLES,
    SCORE_COLUMNS,
    SIZES,
    score_curves,
)
from ...generation.scoring.evaluation import NO_FILTERS
from ...progress import Progress
from .remarks import filters_in_words, informed, origin_columns, origins


def learning_curves(
    corpora: Sequence[Corpus],
    out: Path | str,
    *,
    systems: Sequence[SystemLike] = LEARNERS,
    sizes: Sequence[int] = SIZES,
    samples: int = SAMPLES,
    split: str = "items",
    tests: Sequence[Corpus] = (),
    seed: int = 1,
    filters: Filters = NO_FILTERS,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Write curves.csv, preferences.csv and a report in `out`. Return the curves' means.

    `tests` holds a test set for each corpus, or none: then a fifth of each is held out by `split`.
    Corpora name their conditions and modalities differently, so such a filter passes over a corpus
    that has none of its values.
    """
    if not corpora or len(tests) not in (0, len(corpora)):
        raise InputError("Give one corpus or more, and either a test set for each or none at all.")
    if tests and split != "items":
        raise InputError("Give either test sets or a split, not both.")
    # A value that no corpus has is still a mistake.
    everything = tuple(item for corpus in corpora for item in corpus.items)
    for one in (Filters(conditions=filters.conditions), Filters(modalities=filters.modalities)):
        one.apply(Corpus(", ".join(corpus.name for corpus in corpora), everything))
    pairs, methods = [], []
    for at, corpus in enumerate(_named_apart(corpora)):
        own, test = _fitting(filters, corpus), tests[at] if tests else None
        pairs.append((own.apply(corpus), own.apply(test) if test else None))
        tested = f"tested on {test.name}" if test else f"tested on held-out {split}"
        methods.append(f"{corpus.name}: {tested}{filters_in_words(own)}.")
    marks = pd.DataFrame.from_dict(
        {corpus.name: origin_columns(origins(corpus, test)) for corpus, test in pairs}, "index"
    )
    with output_folder(Path(out), "curves") as folder:
        curves = score_curves(
            pairs, systems, sizes=sizes, samples=samples, split=split, seed=seed, progress=progress
        )
        scores = pd.DataFrame(curves.scores, columns=SCORE_COLUMNS)
        preferences = pd.DataFrame(curves.preferences, columns=PREFERENCE_COLUMNS)
        preferences = preferences.astype({"cost": "Int64"})
        for name, table in (("curves.csv", scores), ("preferences.csv", preferences)):
            write_frame(folder / name, table.join(marks, on="corpus"))
        scored = ScoredCurves(
            scores,
            preferences,
            pd.DataFrame(curves.test_sets),
            sizes=sorted(set(sizes)),
            method=" ".join(methods),
            origins=origins(*chain(*pairs)),
            informed=informed(scores["system"].unique()),
            signature={"method": " ".join(methods), "samples": samples, "seed": seed},
        )
        write_page(curves_page(scored), folder)
    return curve_means(scores)


def _named_apart(corpora: Iterable[Corpus]) -> list[Corpus]:
    """Two folders can have one name, which would merge their curves."""
    seen, named = Counter[str](), []
    for corpus in corpora:
        seen[corpus.name] += 1
        number = f" ({seen[corpus.name]})" if seen[corpus.name] > 1 else ""
        named.append(replace(corpus, name=corpus.name + number))
    return named


def _fitting(filters: Filters, corpus: Corpus) -> Filters:
    """The filters, less the conditions and modalities that this corpus does not have."""

    def among(wanted: Collection[str], values: Iterable[str | None]) -> list[str]:
        present = {value.casefold() for value in values if value}
        return [value for value in wanted if value.casefold() in present]

    return replace(
        filters,
        conditions=among(filters.conditions, (item.condition for item in corpus.items)),
        modalities=among(filters.modalities, (item.modality for item in corpus.items)),
    )
