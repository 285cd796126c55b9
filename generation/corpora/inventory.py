"""What a corpus holds, and what in it might surprise whoever trains or tests on it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..meaning import fitting_entities, is_distinguishable, is_true_of
from ..scene import Corpus, Description, Item

EXAMPLES_SHOWN = 3


@dataclass(frozen=True)
class DomainInventory:
    items: int
    scenes: int  # positions aside
    speakers: int
    references: int
    without_positions: int
    conditions: dict[str, int]
    modalities: dict[str, int]
    splits: dict[str, int]
    attributes: dict[str, list[str]]


@dataclass(frozen=True)
class Inventory:
    name: str
    language: str
    synthetic: bool
    items: int
    scenes: int
    speakers: int
    skipped_plurals: int
    pictures: str | None
    domains: dict[str, DomainInventory]
    oddities: list[str]


def take_inventory(corpus: Corpus) -> Inventory:
    by_domain = defaultdict[str, list[Item]](list)
    for item in corpus.items:
        by_domain[item.scene.domain].append(item)
    return Inventory(
        name=corpus.name,
        language=corpus.language,
        synthetic=corpus.synthetic,
        items=len(corpus.items),
        scenes=len({item.scene.id for item in corpus.items}),
        speakers=len({item.speaker for item in corpus.items if item.speaker}),
        skipped_plurals=corpus.skipped_plurals,
        pictures=str(corpus.pictures) if corpus.pictures else None,
        domains={name: _count(by_domain[name]) for name in sorted(by_domain)},
        oddities=[
            *corpus.oddities,
            *_oddities([i for i in corpus.items if not i.scene.photograph]),
        ],
    )


def count_with_examples(ids: Sequence[str]) -> str:
    """Such as "12 (s1t1, s1t2, s1t3, ...)"."""
    more = ", ..." if len(ids) > EXAMPLES_SHOWN else ""
    return f"{len(ids)} ({', '.join(ids[:EXAMPLES_SHOWN])}{more})"


def _count(items: Sequence[Item]) -> DomainInventory:
    attributes: dict[str, list[str]] = {}
    # Items of one photograph have the same things.
    scenes = {item.scene.photograph or at: item.scene for at, item in enumerate(items)}
    looks = {entity.properties for scene in scenes.values() for entity in scene.entities}
    for name, value in sorted(frozenset().union(*looks)):
        attributes.setdefault(name, []).append(value)
    return DomainInventory(
        items=len(items),
        scenes=len({item.scene.id for item in items}),
        speakers=len({item.speaker for item in items if item.speaker}),
        references=sum(len(item.references) for item in items),
        without_positions=sum(map(_lacks_positions, items)),
        conditions=_tally(item.condition for item in items),
        modalities=_tally(item.modality for item in items),
        splits=_tally(item.split for item in items),
        attributes=attributes,
    )


def _tally(values: Iterable[str | None]) -> dict[str, int]:
    return dict(Counter(sorted(filter(None, values))))


def _lacks_positions(item: Item) -> bool:
    return not item.scene.is_laid_out


def _shares_cells(item: Item) -> bool:
    cells = [cell for entity in item.scene.entities if (cell := entity.cell)]
    return len(set(cells)) < len(cells)


def _oddities(items: Sequence[Item]) -> list[str]:
    def said(item: Item) -> list[Description]:
        return [reference.description for reference in item.annotated]

    checks: dict[str, Callable[[Item], bool]] = {
        "without a reference, which train nothing and get no Dice": lambda i: not i.references,
        "whose references are words alone, which train nothing and get no Dice": lambda i: bool(
            i.references and not i.annotated
        ),
        "with an annotation that nobody has confirmed": lambda i: (
            not all(reference.is_confirmed for reference in i.annotated)
        ),
        "with unknown positions": _lacks_positions,
        "with two entities in one cell": _shares_cells,
        "whose target no set of attributes distinguishes": lambda i: (
            not is_distinguishable(i.scene)
        ),
        "whose reference has `other` or `unknown`": lambda i: any(
            p.is_placeholder for d in said(i) for part in d.parts for p in part.attributes
        ),
        "whose reference gives one attribute two values": lambda i: any(
            len({p.name for p in d.attributes}) < len(d.attributes) for d in said(i)
        ),
        "whose reference is false of the target": lambda i: any(
            not is_true_of(d, i.scene.target, i.scene) for d in said(i)
        ),
        "whose reference also fits a distractor": lambda i: any(
            entity != i.scene.target for d in said(i) for entity in fitting_entities(d, i.scene)
        ),
    }
    found = {what: [item.id for item in items if check(item)] for what, check in checks.items()}
    oddities = [f"Items {what}: {count_with_examples(ids)}." for what, ids in found.items() if ids]
    if (scenes := len({item.scene.id for item in items})) < len(items):
        oddities.append(
            f"The {len(items)} items show only {scenes} scenes, positions aside, so a split by "
            "items tests on scenes that it trained on."
        )
    return oddities
