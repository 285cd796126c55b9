"""Choosing a corpus's items by domain, condition, modality and split."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..errors import InputError, suggest
from .scene import Corpus, Entity, Item, Reference, is_unlocated, without_location


class Facets(NamedTuple):
    """All that a filter sees of an item. What the corpus does not state is empty."""

    condition: str
    modality: str
    domain: str
    split: str


def facets_of(item: Item) -> Facets:
    return Facets(item.condition or "", item.modality or "", item.scene.domain, item.split or "")


@dataclass(frozen=True)
class Filters:
    """Keeps the items with one of these conditions, modalities, domains and splits, in any letter
    case. Empty means all."""

    conditions: Collection[str] = ()
    modalities: Collection[str] = ()
    domains: Collection[str] = ()
    location: bool = True  # if false, coordinates are removed from scenes and references
    splits: Collection[str] = ()  # the corpus's own, such as RefCOCO's testA

    @property
    def wanted(self) -> dict[str, Collection[str]]:
        """By facet, for those that are filtered."""
        values = (self.conditions, self.modalities, self.domains, self.splits)
        return {kind: names for kind, names in zip(Facets._fields, values, strict=True) if names}

    def admits(self, facets: Facets) -> bool:
        return all(
            getattr(facets, kind).casefold() in map(str.casefold, names)
            for kind, names in self.wanted.items()
        )

    def apply(self, corpus: Corpus) -> Corpus:
        items = self._selected(corpus) if self.wanted else corpus.items
        return replace(corpus, items=items if self.location else tuple(map(_unlocated, items)))

    def _selected(self, corpus: Corpus) -> tuple[Item, ...]:
        facets = [facets_of(item) for item in corpus.items]
        present = set(facets)
        for kind, names in self.wanted.items():
            _require(corpus, kind, names, sorted({getattr(one, kind) for one in present} - {""}))
        if not (kept := set(filter(self.admits, present))):
            raise InputError(f"{corpus.name}: no item passes all of the filters.")
        return tuple(item for item, own in zip(corpus.items, facets, strict=True) if own in kept)


def _require(corpus: Corpus, kind: str, wanted: Collection[str], present: list[str]) -> None:
    there = f" There is: {', '.join(present)}." if present else ""
    if problems := [
        f"{corpus.name}: no item has the {kind} '{name}'.{suggest(name, present) or there}"
        for name in wanted
        if name.casefold() not in map(str.casefold, present)
    ]:
        raise InputError(*problems)


def _unlocated(item: Item) -> Item:
    def strip(entity: Entity) -> Entity:
        return replace(entity, properties=without_location(entity.properties))

    def unplaced(reference: Reference) -> Reference:
        said = reference.description.keeping(is_unlocated)
        return replace(reference, attributes=said.attributes, landmarks=said.landmarks)

    scene = item.scene
    return replace(
        item,
        scene=replace(
            scene, target=strip(scene.target), distractors=tuple(map(strip, scene.distractors))
        ),
        references=tuple(map(unplaced, item.references)),
    )
