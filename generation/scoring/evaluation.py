"""Scoring systems on held-out items: the rows of scores.csv."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...errors import InputError, suggest
from ...progress import Progress
from ..algorithms.base import System
from ..algorithms.registry import SystemLike
from ..describing import describe_folds, prepare_systems
from ..filters import Filters
from ..meaning import shortcoming
from ..notation import format_description
from ..outputs import require_same_items
from ..scene import Corpus, Description, Item, is_unlocated
from .metrics import score
from .splits import SPLITS, Fold, Overlap, apart_from, cross_validation, holdout, overlap

NO_FILTERS = Filters()

type Wording = Callable[[Description, Item], str | None]


class ScoreRow(NamedTuple):
    """One line of scores.csv. `note` says why a description does not identify its target."""

    system: str
    item: str
    domain: str
    scene: str
    speaker: str | None
    attributes: str
    dice: float | None
    masi: float | None
    exact: float | None
    unique: bool | None
    minimal: bool | None
    minimal_without_type: bool | None
    condition: str | None
    note: str
    phrase: str | None = None


@dataclass(frozen=True)
class Evaluation:
    rows: list[ScoreRow]
    borrowed: list[ScoreRow]  # where a system only repeats its sibling: for overall means alone
    development: list[ScoreRow]  # the 60/20/20 split's development part, borrowed rows included
    overlap: Overlap
    unlisted: int = 0  # test items that were passed over, for want of outside systems' outputs


def score_systems(
    corpus: Corpus,
    systems: Iterable[SystemLike],
    *,
    split: str = "items",
    folds: int | None = None,
    test: Corpus | None = None,
    order: Sequence[str] | None = None,
    seed: int = 1,
    filters: Filters = NO_FILTERS,
    wording: Wording = lambda said, _: said.phrase,
    progress: Progress | None = None,
) -> Evaluation:
    """Score each system on items that it was not trained on.

    With `test`, systems train on whatever of `corpus` is not in it. Otherwise `split` is
    "holdout" (60/20/20), or cross-validation by "items", "speakers" or "scenes". Where outside
    systems describe only some items, all systems are tested on those. `wording` gives the phrases.
    """
    if split not in SPLITS:
        raise InputError(f"There is no split '{split}'.{suggest(split, SPLITS)}")
    chosen = prepare_systems(systems, corpus.items, seed, order)
    items = filters.apply(corpus).items
    development: Sequence[Item] = ()
    if test is not None:
        tested = filters.apply(test).items
        parts = [Fold(apart_from(items, tested), tested)]
        if not parts[0].training and any(system.learns for system in chosen):
            raise InputError(
                f"{test.name}: holds all of {corpus.name}, so nothing is left to train."
            )
    elif split == "holdout":
        (_, development), part = holdout(items, seed)
        parts = [part]
    else:
        parts = cross_validation(items, split, folds, seed)
    tested = [item for part in parts for item in part.test]
    unlisted = {item.id for item in require_same_items(chosen, [*tested, *development])}
    development = [item for item in development if item.id not in unlisted]
    parts = [
        Fold(part.training, kept)
        for part in parts
        if (kept := [item for item in part.test if item.id not in unlisted])
    ]
    if not parts:
        raise InputError("The outside systems describe none of the test items.")
    _require_training(chosen, parts)

    in_development = {item.id for item in development}
    result = Evaluation([], [], [], overlap(parts), sum(item.id in unlisted for item in tested))
    runs = [Fold(part.training, [*part.test, *development]) for part in parts]
    for item, said in describe_folds(chosen, runs, progress):
        if not filters.location:  # an outside system's output may still hold coordinates
            said = [description.keeping(is_unlocated) for description in said]
        scored = _rows(item, said, wording)
        for system, description in zip(chosen, said, strict=True):
            if item.id in in_development:
                rows = result.development
            else:
                rows = result.rows if system.covers(item.scene) else result.borrowed
            rows.append(ScoreRow(system.name, *scored[description]))
    position = {system.name: at for at, system in enumerate(chosen)}
    for rows in (result.rows, result.borrowed, result.development):
        rows.sort(key=lambda row: (position[row.system], row.item))
    return result


def _require_training(systems: Iterable[System], folds: Iterable[Fold]) -> None:
    """With nothing to learn from, a system falls back on the alphabet: not a score to publish."""
    learners = [system for system in systems if system.learns]
    for fold in folds:
        taught, scored = ({i.scene.domain for i in items if i.annotated} for items in fold)
        untaught = [s.name for s in learners if not (taught and s.pools_domains)]
        if untaught and scored - taught:
            raise InputError(
                f"The training items hold no {min(scored - taught)} reference for "
                f"{', '.join(untaught)} to learn from."
            )


def _rows(
    item: Item, descriptions: Iterable[Description], wording: Wording
) -> dict[Description, tuple[Any, ...]]:
    """The cells that follow the system, for each distinct description: many systems agree."""
    rows, scene = {}, item.scene
    for description in set(descriptions):
        scores = score(description, item)
        note = "" if scores.unique else shortcoming(description, scene)
        known = (item.id, scene.domain, scene.id, item.speaker, format_description(description))
        phrase = "" if description.failed else wording(description, item)
        rows[description] = (*known, *scores, item.condition, note, phrase)
    return rows
