"""What the readers share: every region of a photograph is a distractor for the others."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from ....errors import InputError
from ...scene import TYPE, AttributeSet, Entity, Photograph, Property, Reference, Scene

MOST_REGIONS = 1000  # in one photograph; COCO has up to 93
MOST_REFERENCES = 1000  # of one item
NOTHING: AttributeSet = frozenset()


class Gathering:
    """A photograph and its regions. A study uses few of them, so each becomes an entity only when
    it is a target, or someone looks at the distractors."""

    __slots__ = ("_entities", "_regions", "name", "photograph")

    def __init__(self, name: str, photograph: Photograph) -> None:
        self.name, self.photograph = name, photograph
        self._regions: list[Entity | Callable[[], Entity]] = []
        self._entities: list[Entity] = []

    def add(self, region: Entity | Callable[[], Entity], source: object) -> None:
        if len(self._regions) == MOST_REGIONS:
            raise InputError(f"{source}: {self.name} has over the limit of {MOST_REGIONS} regions.")
        self._regions.append(region)

    def scene(self, target: Entity, domain: str) -> Scene:
        return Scene(
            self.name, domain, target, _Others(self, target.id), photograph=self.photograph
        )

    def entities(self) -> list[Entity]:
        if not self._entities:
            self._entities = [one() if callable(one) else one for one in self._regions]
        return self._entities


class _Others(Sequence[Entity]):
    """All but one of a photograph's entities. It compares and hashes as the tuple of them."""

    __slots__ = ("_gathering", "_target")

    def __init__(self, gathering: Gathering, target: str) -> None:
        self._gathering, self._target = gathering, target

    def __iter__(self) -> Iterator[Entity]:
        return iter([one for one in self._gathering.entities() if one.id != self._target])

    def __getitem__(self, at: Any) -> Any:
        return (*self,)[at]

    def __len__(self) -> int:
        return len(self._gathering.entities()) - 1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and (*self,) == (*other,)

    def __hash__(self) -> int:
        return hash((*self,))

    def __repr__(self) -> str:
        return repr((*self,))


@lru_cache(maxsize=4096)
def of_category(name: str) -> AttributeSet:
    return frozenset({Property(TYPE, name)}) if name else NOTHING


def in_words(texts: Sequence[str]) -> tuple[Reference, ...]:
    """References of which only the words are known."""
    words = [" ".join(text.split()) for text in texts[:MOST_REFERENCES]]
    return tuple([Reference(NOTHING, text, False) for text in words if text])
