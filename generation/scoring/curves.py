"""Learning curves (Koolen et al., 2012): scores after training on more and more descriptions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from ...errors import InputError
from ...progress import Progress
from ..algorithms.base import System, Trained, without_references
from ..algorithms.limited import Limited, draw_samples
from ..algorithms.registry import SystemLike, resolve_systems
from ..identity import lot
from ..scene import Corpus, Item
from .metrics import Likeness, likeness
from .splits import Fold, apart_from, cross_validation, overlap

SIZES = (1, 5, 10, 20, 30, 40, 50)
SAMPLES = 5
ALL = "all"
LEARNERS = ("ia", "graph")
BASELINES = ("full-brevity", "greedy")


class CurveRun(NamedTuple):
    """One system with one training set. A baseline has no `size`."""

    corpus: str
    language: str
    domain: str
    system: str
    size: str | None  # a number of descriptions, or "all"
    sample: int


class HeldOut(NamedTuple):
    """What one domain's curves are scored on, and how much that shares with all of its training."""

    corpus: str
    domain: str
    descriptions: int  # that are there to train on
    items: int
    same_scene: float
    same_speaker: float | None


SCORE_COLUMNS = (*CurveRun._fields, "item", "dice", "exact")
PREFERENCE_COLUMNS = (*CurveRun._fields, "rank", "preference", "cost")


@dataclass(frozen=True)
class Curves:
    scores: list[tuple[object, ...]]  # rows of SCORE_COLUMNS; test items come in a seeded order
    preferences: list[tuple[object, ...]]  # rows of PREFERENCE_COLUMNS
    test_sets: list[HeldOut]


def score_curves(
    corpora: Sequence[tuple[Corpus, Corpus | None]],
    systems: Sequence[SystemLike] = LEARNERS,
    *,
    sizes: Sequence[int] = SIZES,
    samples: int = SAMPLES,
    split: str = "items",
    seed: int = 1,
    progress: Progress | None = None,
) -> Curves:
    """Train on `samples` nested random sets of each size, and on everything, in each domain.

    Each corpus comes with its test set, or with None to hold out a fifth of its items, speakers
    or scenes (`split`). A size that a domain's training set does not exceed is left out.
    """
    learners, baselines = resolve_systems(systems, seed), resolve_systems(BASELINES)
    _check(learners, sizes, samples)
    result = Curves([], [], [])
    planned: list[tuple[Sequence[Item], dict[CurveRun, Trained]]] = []
    for corpus, test in corpora:
        for domain, fold in _folds(corpus, test, split, seed).items():
            available = sum(len(item.annotated) for item in fold.training)
            shared = overlap([fold])
            sharing = (shared.same_scene, shared.same_speaker)
            result.test_sets.append(
                HeldOut(corpus.name, domain, available, len(fold.test), *sharing)
            )
            where = (corpus.name, corpus.language, domain)
            smaller = sorted({size for size in sizes if size < available})
            drawn = [
                draw_samples(fold.training, max(smaller), seed + k)[0]
                for k in range(samples if smaller else 0)
            ]
            runs: dict[CurveRun, Trained] = {}
            for system in learners:
                for size, (k, sample) in product(smaller, enumerate(drawn, 1)):
                    runs[CurveRun(*where, system.name, str(size), k)] = Trained(
                        system, sample[:size]
                    )
                runs[CurveRun(*where, system.name, ALL, 1)] = Trained(system, fold.training)
            runs |= {CurveRun(*where, one.name, None, 1): Trained(one, ()) for one in baselines}
            planned.append((fold.test, runs))
    done, total = 0, sum(len(items) for items, _ in planned)
    for items, runs in planned:
        scores: list[list[Likeness]] = []  # by item, so that all runs share the work on its scene
        for item in items:
            hidden = without_references(item)
            said = [
                one.describe(item if one.system.sees_references else hidden)
                for one in runs.values()
            ]
            scores.append(list(map(cache(partial(likeness, item=item)), said)))  # many agree
            done += 1
            if progress:
                progress(done, total)
        for (run, model), own in zip(runs.items(), zip(*scores, strict=True), strict=True):
            result.scores.extend(
                (*run, item.id, dice, exact)
                for item, (dice, _, exact) in zip(items, own, strict=True)
            )
            result.preferences.extend((*run, *row) for row in _preferences(model.model(run.domain)))
    return result


def _check(learners: Sequence[System], sizes: Sequence[int], samples: int) -> None:
    problems = [
        f"{system.name} learns nothing, so it has no learning curve."
        for system in learners
        if not system.learns
    ] + [
        f"{system.name}: leave out the @. The curves set the number of descriptions."
        for system in learners
        if isinstance(system, Limited)
    ]
    if min(sizes, default=0) < 1:
        problems.append("Name at least one training set size, each of 1 or more.")
    if samples < 1:
        problems.append("Each size needs at least one sample.")
    if problems:
        raise InputError(*problems)


def _folds(corpus: Corpus, test: Corpus | None, split: str, seed: int) -> dict[str, Fold]:
    """Each domain's training items, and its test items in a seeded order."""
    everything, given = _with_references(corpus), _with_references(test) if test else None
    folds = {}
    for domain in sorted({item.scene.domain for item in everything}):
        items = [item for item in everything if item.scene.domain == domain]
        if given is None:
            tested = cross_validation(items, split, None, seed)[0].test
        else:
            tested = [item for item in given if item.scene.domain == domain]
        training = apart_from(items, tested)
        if not training or not tested:
            purpose = "test" if training else "train"
            raise InputError(f"{corpus.name}: no {domain} item is left to {purpose} on.")
        folds[domain] = Fold(training, sorted(tested, key=lambda item: lot(seed, item.id)))
    return folds


def _with_references(corpus: Corpus) -> list[Item]:
    if items := [item for item in corpus.items if item.annotated]:
        return items
    raise InputError(f"{corpus.name}: no item has a reference, and learning curves need them.")


def _preferences(model: System) -> Iterator[tuple[int, str, int | None]]:
    """The learned order, with costs, of a system that has one."""
    costs = getattr(model, "costs", {})
    for rank, preference in enumerate(getattr(model, "order", ()), 1):
        yield rank, str(preference), costs.get(preference)
