"""What the readers share: every region of a photograph is a distractor for the others."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from ....errors import InputError
from ...scene import TYPE, AttributeSet, Entity, Photograph, Property, Reference, Scene

MOST_REGIONS = 1000  # in one photograph; COCO has up to 93
MOST_REFERENCES = 1000  # of one item
NOTHING: AttributeSet = frozenset()


class Gathering:
    """A photograph and its regions."""

    __slots__ = ("entities", "name", "photograph")

    def __init__(self, name: str, photograph: Photograph) -> None:
        self.name, self.photograph = name, photograph
        self.entities: list[Entity] = []

    def add(self, entity: Entity, source: object) -> None:
        if len(self.entities) == MOST_REGIONS:
            raise InputError(f"{source}: {self.name} has over the limit of {MOST_REGIONS} regions.")
        self.entities.append(entity)

    def scene(self, target: Entity, domain: str) -> Scene:
        others = tuple([entity for entity in self.entities if entity is not target])
        return Scene(self.name, domain, target, others, photograph=self.photograph)


@lru_cache(maxsize=4096)
def of_category(name: str) -> AttributeSet:
    return frozenset({Property(TYPE, name)}) if name else NOTHING


def in_words(texts: Sequence[str]) -> tuple[Reference, ...]:
    """References of which only the words are known."""
    words = [" ".join(text.split()) for text in texts[:MOST_REFERENCES]]
    return tuple([Reference(NOTHING, text, False) for text in words if text])


@contextmanager
def without_collection() -> Iterator[None]:
    """A corpus is a million objects and no garbage. Looking for some would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
