"""`refexp evaluate`: score systems against a corpus, and write scores.csv and a report."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...analysis.render.page import write_page
from ...analysis.render.tables import write_frame
from ...analysis.reports.scores import ScoredSystems, scores_page
from ...errors import InputError
from ...files.output import output_folder
from ...generation.algorithms.base import System
from ...generation.algorithms.registry import SystemLike
from ...generation.describing import prepare_systems
from ...generation.filters import Filters
from ...generation.scene import Corpus, Item
from ...generation.scoring.evaluation import NO_FILTERS, Evaluation, ScoreRow, score_systems
from ...generation.scoring.metrics import Scores
from ...generation.scoring.splits import apart_from, cross_validation, holdout
from ...progress import Progress
from .remarks import filters_in_words, informed, origin_columns, origins
from .texts import score_phrases, wording_for


def evaluate(
    corpus: Corpus,
    systems: Iterable[SystemLike],
    out: Path | str,
    *,
    split: str = "items",
    folds: int | None = None,
    test: Corpus | None = None,
    order: Sequence[str] | None = None,
    seed: int = 1,
    filters: Filters = NO_FILTERS,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Write scores.csv, report.html, tables/ and figures/ in `out`. Return each system's means.

    The arguments are those of `score_systems`. The same test items are also scored after training
    on other scenes only.
    """
    if folds is not None and (test or split == "holdout"):
        raise InputError("Folds are for cross-validation, not for a test set or the holdout split.")
    if test and split != "items":
        raise InputError("Give either a test set or a split, not both.")
    chosen = prepare_systems(systems, corpus.items, seed, order)
    if len(corpus.items) == 1 and not any(system.learns for system in chosen):
        test = test or corpus  # one item cannot be split, and these systems need no training
    with output_folder(Path(out), "evaluation") as folder:
        usual = score_systems(
            corpus,
            chosen,
            split=split,
            folds=folds,
            test=test,
            seed=seed,
            filters=filters,
            wording=wording_for(test or corpus),
            progress=progress,
        )
        corpus, test = filters.apply(corpus), filters.apply(test) if test else None
        method = _method(corpus, split, folds, test, seed) + filters_in_words(filters)
        if order:
            method += f"; ia follows the order {', '.join(order)}"
        if usual.unlisted:
            listed = len({row.item for row in usual.rows})
            method += (
                f"; only the {listed:,} of {listed + usual.unlisted:,} test items that the "
                "outside systems describe"
            )
        whose = origins(corpus, test)
        if split == "holdout":
            corpus, test = (replace(corpus, items=tuple(i)) for i in holdout(corpus.items, seed)[1])
        try:
            unseen, why_not = _on_unseen_scenes(usual, chosen, corpus, test, seed, progress), ""
        except InputError as error:
            unseen, why_not = [], error.problems[0]
        overall, own = _frame([*usual.rows, *usual.borrowed]), len(usual.rows)
        in_words, pooled = score_phrases(overall, test or corpus)
        overall = overall.join(in_words)
        scored = ScoredSystems(
            overall[:own],
            overall[own:],
            *map(_frame, (usual.development, unseen)),
            pooled=pooled,
            why_no_unseen=why_not or "It needs references.",
            overlap=usual.overlap._asdict(),
            corpus=corpus.name,
            method=method,
            origins=whose,
            informed=informed(system.name for system in chosen),
            copying=[system.name for system in chosen if system.sees_references],
            signature={"corpus": corpus.name, "method": method, "seed": seed},
        )
        rows = pd.DataFrame(usual.rows, columns=ScoreRow._fields)  # keeps truth values as 0 and 1
        phrases = rows.pop("phrase")
        rows = rows.assign(**origin_columns(whose), phrase=phrases).join(in_words)
        write_frame(folder / "scores.csv", rows)
        write_page(scores_page(scored), folder)
    return scored.summary()


def _frame(rows: Sequence[ScoreRow]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=ScoreRow._fields).astype(dict.fromkeys(Scores._fields, float))


def _method(corpus: Corpus, split: str, folds: int | None, test: Corpus | None, seed: int) -> str:
    if test:
        return f"tested on {test.name}"
    if split == "holdout":
        return "a 60/20/20 split into training, development and test items"
    count = len(cross_validation(corpus.items, split, folds, seed))
    return f"{count}-fold cross-validation by {split}"


def _on_unseen_scenes(
    usual: Evaluation,
    systems: Sequence[System],
    corpus: Corpus,
    test: Corpus | None,
    seed: int,
    progress: Progress | None,
) -> list[ScoreRow]:
    """The test items' rows, borrowed ones included, when training never holds their scene."""
    rows, learners = [*usual.rows, *usual.borrowed], [s for s in systems if s.learns]
    if not usual.overlap.same_scene or not learners:
        return rows
    retrained, scored = {system.name for system in learners}, {row.item for row in rows}
    rows = [row for row in rows if row.system not in retrained]
    tested = test or corpus
    tested = replace(tested, items=tuple(item for item in tested.items if item.id in scored))
    training = apart_from(corpus.items, test.items) if test else corpus.items
    parts: list[Sequence[Item]] = [tested.items]
    if len({item.scene.id for item in tested.items}) > 1:
        parts = [fold.test for fold in cross_validation(tested.items, "scenes", None, seed)]
    for done, part in enumerate(parts, 1):
        scenes = {item.scene.id for item in part}
        rest = tuple(item for item in training if item.scene.id not in scenes)
        if not rest:
            raise InputError("There is no other scene to train on.")
        again = score_systems(
            replace(corpus, items=rest), learners, test=replace(tested, items=tuple(part))
        )
        rows += [*again.rows, *again.borrowed]
        if progress:
            progress(done, len(parts))
    return rows
