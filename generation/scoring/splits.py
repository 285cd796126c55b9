"""Which items train and which test, and how much the two share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from ...errors import InputError
from ..identity import lot
from ..scene import Item

SPLITS = ("items", "speakers", "scenes", "holdout")
FOLDS = 5
MOST_SCENES_LEFT_OUT_SINGLY = 20


class Fold(NamedTuple):
    training: Sequence[Item]
    test: Sequence[Item]


class Overlap(NamedTuple):
    """The shares of test items whose scene, or speaker, occurs in what trained for them."""

    test_items: int
    training_items: float  # the mean over folds
    same_scene: float
    same_speaker: float | None  # None when the corpus names no speakers


def cross_validation(items: Sequence[Item], split: str, folds: int | None, seed: int) -> list[Fold]:
    """Folds that keep each item, speaker or scene whole, and spread each domain evenly."""
    groups = [_group(item, split) for item in items]
    count = len(set(groups))
    if count < 2:
        raise InputError(f"A split by {split} needs at least two {split}, and there is {count}.")
    if folds is None:
        singly = split == "scenes" and count <= MOST_SCENES_LEFT_OUT_SINGLY
        folds = count if singly else min(FOLDS, count)
    if not 2 <= folds <= count:
        raise InputError(f"With {count} {split}, there can be 2 to {count} folds, not {folds}.")
    domains = defaultdict[str, set[str]](set)
    for group, item in zip(groups, items, strict=True):
        domains[group].add(item.scene.domain)
    dealt = sorted(domains, key=lambda group: (sorted(domains[group]), lot(seed, group)))
    fold_of = {group: at % folds for at, group in enumerate(dealt)}
    placed = [(item, fold_of[group]) for item, group in zip(items, groups, strict=True)]
    return [
        Fold([i for i, at in placed if at != fold], [i for i, at in placed if at == fold])
        for fold in range(folds)
    ]


def holdout(items: Sequence[Item], seed: int) -> tuple[Fold, Fold]:
    """The 2007 split: 60% trains for both a development fold and a test fold of 20%."""
    if len(items) < FOLDS:
        raise InputError(f"The 60/20/20 split needs at least {FOLDS} items.")
    development, test, *_ = (fold.test for fold in cross_validation(items, "items", FOLDS, seed))
    training = apart_from(items, [*development, *test])
    return Fold(training, development), Fold(training, test)


def apart_from(items: Iterable[Item], test: Iterable[Item]) -> list[Item]:
    """The items that may train for `test`. Two corpora can use one id for different scenes."""
    taken = {(item.id, item.scene.id) for item in test}
    return [item for item in items if (item.id, item.scene.id) not in taken]


def overlap(folds: Sequence[Fold]) -> Overlap:
    scenes, speakers, sizes = [], [], []
    for fold in folds:
        training = [item for item in fold.training if item.annotated]
        known_scenes = {item.scene.id for item in training}
        known_speakers = {item.speaker for item in training}
        sizes.append(len(training))
        scenes += [item.scene.id in known_scenes for item in fold.test]
        speakers += [item.speaker in known_speakers for item in fold.test if item.speaker]
    return Overlap(len(scenes), fmean(sizes), fmean(scenes), fmean(speakers) if speakers else None)


def _group(item: Item, split: str) -> str:
    group = {"items": item.id, "speakers": item.speaker, "scenes": item.scene.id}[split]
    if group is None:
        raise InputError(f"Item {item.id} names no speaker, so there is no split by speakers.")
    return group
