"""What a corpus holds, and what in it might surprise whoever trains or tests on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from ..meaning import fitting_entities, is_distinguishable
from ..scene import Corpus, Item

EXAMPLES_SHOWN = 3


class Oddity(Enum):
    """Each continues "Items ...", in the order in which they are shown."""

    NO_REFERENCE = "without a reference, which train nothing and get no Dice"
    WORDS_ALONE = "whose references are words alone, which train nothing and get no Dice"
    UNCONFIRMED = "with an annotation that nobody has confirmed"
    NO_POSITIONS = "with unknown positions"
    SHARED_CELL = "with two entities in one cell"
    INDISTINGUISHABLE = "whose target no set of attributes distinguishes"
    PLACEHOLDER = "whose reference has `other` or `unknown`"
    TWO_VALUES = "whose reference gives one attribute two values"
    FALSE = "whose reference is false of the target"
    AMBIGUOUS = "whose reference also fits a distractor"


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
        without_positions=sum(not item.scene.is_laid_out for item in items),
        conditions=_tally(item.condition for item in items),
        modalities=_tally(item.modality for item in items),
        splits=_tally(item.split for item in items),
        attributes=attributes,
    )


def _tally(values: Iterable[str | None]) -> dict[str, int]:
    return dict(Counter(sorted(filter(None, values))))


def _oddities(items: Sequence[Item]) -> list[str]:
    found = defaultdict[Oddity, list[str]](list)
    for item in items:
        for oddity in set(_oddities_of(item)):
            found[oddity].append(item.id)
    oddities = [
        f"Items {one.value}: {count_with_examples(found[one])}." for one in Oddity if one in found
    ]
    if (scenes := len({item.scene.id for item in items})) < len(items):
        oddities.append(
            f"The {len(items)} items show only {scenes} scenes, positions aside, so a split by "
            "items tests on scenes that it trained on."
        )
    return oddities


def _oddities_of(item: Item) -> Iterator[Oddity]:
    scene, annotated = item.scene, item.annotated
    if not annotated:
        yield Oddity.WORDS_ALONE if item.references else Oddity.NO_REFERENCE
    cells = [cell for entity in scene.entities if (cell := entity.cell)]
    if len(cells) < len(scene.entities):
        yield Oddity.NO_POSITIONS
    if len(set(cells)) < len(cells):
        yield Oddity.SHARED_CELL
    if not is_distinguishable(scene):
        yield Oddity.INDISTINGUISHABLE
    for reference in annotated:
        said = reference.description
        if not reference.is_confirmed:
            yield Oddity.UNCONFIRMED
        if any(p.is_placeholder for part in said.parts for p in part.attributes):
            yield Oddity.PLACEHOLDER
        if len({p.name for p in said.attributes}) < len(said.attributes):
            yield Oddity.TWO_VALUES
        fitting = fitting_entities(said, scene)
        if scene.target not in fitting:
            yield Oddity.FALSE
        if any(entity is not scene.target for entity in fitting):
            yield Oddity.AMBIGUOUS
