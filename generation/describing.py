"""Running systems over items, so that none describes an item that it was trained on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..errors import InputError, suggest
from ..progress import Progress
from .algorithms.base import System, Trained, without_references
from .algorithms.incremental import FixedOrder
from .algorithms.registry import SystemLike, resolve_systems
from .scene import Corpus, Description, Item
from .scoring.splits import Fold, apart_from, cross_validation
from .search import SearchBudgetError


def describe_items(
    corpus: Corpus,
    systems: Iterable[SystemLike],
    items: Iterable[Item] | None = None,
    *,
    seed: int = 1,
    order: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> dict[tuple[str, str], Description]:
    """Each system's description of each item (by default all), keyed by (system name, item id).

    Systems train on the rest of `corpus`. Where that would leave less than half of a domain, the
    items are split into five folds, and each fold is described after training on all but itself.
    """
    wanted = list({item.id: item for item in (corpus.items if items is None else items)}.values())
    chosen = prepare_systems(systems, [*corpus.items, *wanted], seed, order)
    folds = _cross_fitting(corpus.items, wanted, seed)
    return {
        (system.name, item.id): description
        for item, said in describe_folds(chosen, folds, progress)
        for system, description in zip(chosen, said, strict=True)
    }


def prepare_systems(
    systems: Iterable[SystemLike], items: Sequence[Item], seed: int, order: Sequence[str] | None
) -> list[System]:
    """Resolve names and functions. `order` fixes the preference order of `ia`."""
    resolved = resolve_systems(systems, seed)
    if order is None:
        return resolved
    if all(system.name != FixedOrder.name for system in resolved):
        raise InputError("A preference order applies to `ia`, which is not among the systems.")
    fixed = FixedOrder(_attribute_names(order, items))
    return [fixed if system.name == fixed.name else system for system in resolved]


def describe_folds(
    systems: Sequence[System], folds: Sequence[Fold], progress: Progress | None = None
) -> Iterator[tuple[Item, list[Description]]]:
    """Each test item with what each system says of it. Problems are raised together at the end."""
    total, done = sum(len(fold.test) for fold in folds), 0
    problems: dict[str, None] = {}
    for fold in folds:
        trained = [Trained(system, fold.training) for system in systems]
        for item in fold.test:  # item by item, so that all systems share the work on its scene
            said, hidden = [], without_references(item)
            for model in trained:
                try:
                    said.append(model.describe(item if model.system.sees_references else hidden))
                except SearchBudgetError:
                    raise  # the next scene would take as long again
                except InputError as error:
                    problems.update(dict.fromkeys(error.problems))
            if not problems:
                yield item, said
            done += 1
            if progress:
                progress(done, total)
    if problems:
        raise InputError(*problems)


def _cross_fitting(corpus: Sequence[Item], items: Sequence[Item], seed: int) -> list[Fold]:
    def references(among: Iterable[Item]) -> Counter[str]:
        return Counter(item.scene.domain for item in among if item.annotated)

    rest = apart_from(corpus, items)
    left = references(rest)
    if len(items) < 2 or all(2 * left[name] >= n for name, n in references(corpus).items()):
        return [Fold(rest, items)]
    folds = cross_validation(items, "items", None, seed)
    return [Fold(apart_from(corpus, fold.test), fold.test) for fold in folds]


def _attribute_names(order: Sequence[str], items: Iterable[Item]) -> list[str]:
    known = {p.name.casefold(): p.name for item in items for p in item.scene.target.properties}
    counts = Counter(name.casefold() for name in order)
    problems = [
        f"The order names '{name}', which no target has.{suggest(name, known.values())}"
        for name in order
        if name.casefold() not in known
    ] + [
        f"The order names '{name}' twice. One order serves all domains: merge theirs into one."
        for name, count in counts.items()
        if count > 1
    ]
    if problems or not order:
        raise InputError(*problems or ["The order names no attribute."])
    return [known[name] for name in counts]
