"""The immutable model that everything else shares. Nothing here knows a particular domain."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

TYPE = "type"
COLUMN = "x-dimension"  # 1 is the left column
ROW = "y-dimension"  # 1 is the top row
LOCATION = frozenset({COLUMN, ROW})

# What annotators wrote for words that match no value. They count in scores, but cannot be said.
PLACEHOLDERS = frozenset({"other", "unknown"})
LOOKS_KEPT = 2**14  # in a cache by attribute set: a large corpus has far fewer sets than entities


class Property(NamedTuple):
    """An attribute with its value. Booleans are "0" and "1"."""

    name: str
    value: str

    def __str__(self) -> str:
        return f"{self.name}={self.value}"

    @property
    def is_placeholder(self) -> bool:
        return self.name in PLACEHOLDERS or self.value in PLACEHOLDERS


AttributeSet = frozenset[Property]  # no `type` statement, so that it can be called


class Relation(NamedTuple):
    """An edge of the scene graph, from the entity that holds it to the entity `to`."""

    name: str
    to: str


type Columns = tuple[tuple[str, str], ...]  # a researcher's own, for the trial table


@dataclass(frozen=True, slots=True)
class Region:
    """Where a thing is in a photograph: its mask if it has one, and otherwise its box."""

    box: tuple[float, float, float, float] | None  # x, y, width and height, in pixels
    segmentation: Any = field(default=None, compare=False, repr=False)  # COCO's, as bytes of JSON
    mask_picture: str | None = None  # a file name in the corpus's picture folder


class Photograph(NamedTuple):
    file: str  # its name in the corpus's picture folder
    size: tuple[int, int] | None = None  # the width and height that its regions assume, if stated


@dataclass(frozen=True, slots=True)
class Entity:
    """A thing in a scene. Its grid position, when known, is among its properties."""

    id: str
    properties: AttributeSet
    picture: str | None = None  # a file name in the corpus's picture folder
    relations: frozenset[Relation] = frozenset()
    region: Region | None = None

    def value(self, name: str) -> str | None:
        return _value(self.properties, name)

    @property
    def cell(self) -> tuple[int, int] | None:
        """(column, row), or None unless both are known."""
        return _cell(self.properties)


@dataclass(frozen=True)
class Scene:
    """A target among distractors. Scenes that differ only in positions share their `id`."""

    id: str
    domain: str
    target: Entity
    distractors: Sequence[Entity]  # a tuple, or for a photograph something like one
    columns: int = 5
    rows: int = 3
    photograph: Photograph | None = None  # which then takes the place of the grid

    def __hash__(self) -> int:
        # Scenes are the keys of caches, and a frozenset remembers its hash.
        others = [other.properties for other in self.distractors]
        return hash((self.id, self.target.id, self.target.properties, *others))

    @property
    def entities(self) -> tuple[Entity, ...]:
        return (self.target, *self.distractors)

    @property
    def is_laid_out(self) -> bool:
        """Whether it is known where everything is."""
        return bool(self.photograph) or all(entity.cell for entity in self.entities)

    @cached_property
    def ruled_out_by(self) -> Mapping[Property, int]:
        """For each of the target's properties, in alphabetical order, whom it rules out: bit i
        stands for distractor i."""
        target = self.target.properties
        masks = dict.fromkeys(alphabetically(target), 0)
        for at, other in enumerate(self.distractors):
            for lacking in target - other.properties:
                masks[lacking] |= 1 << at
        return masks

    def aimed_at(self, entity: Entity) -> Scene:
        """The same scene, with another of its entities as the target."""
        others = tuple(other for other in self.entities if other.id != entity.id)
        return replace(self, target=entity, distractors=others)


class Landmark(NamedTuple):
    """A relation to another entity, as in "next to the red chair"."""

    relation: str
    description: Description


@dataclass(frozen=True, slots=True)
class Reference:
    """What a speaker said about a target: the attributes and landmarks, the words, or both."""

    attributes: AttributeSet
    text: str | None = None
    is_annotated: bool = True  # if false, its attributes are unknown, and not none
    landmarks: tuple[Landmark, ...] = ()
    is_confirmed: bool = True  # if false, its annotation is a program's, and nobody has checked it

    @property
    def description(self) -> Description:
        """Its meaning, without the words."""
        return Description(self.attributes, self.landmarks)


@dataclass(frozen=True, slots=True)
class Item:
    """One scene to describe, with the references that it received, if any."""

    id: str
    scene: Scene
    references: tuple[Reference, ...] = ()
    speaker: str | None = None
    condition: str | None = None
    modality: str | None = None
    split: str | None = None  # the corpus's own, such as RefCOCO's testA
    columns: Columns = ()

    @property
    def texts(self) -> list[str]:
        """The words of its references."""
        return [reference.text for reference in self.references if reference.text]

    @property
    def annotated(self) -> tuple[Reference, ...]:
        """The references that can train a system, or score one."""
        return tuple([reference for reference in self.references if reference.is_annotated])


@dataclass(frozen=True, slots=True)
class Description:
    """What a system says about a target. An outside system may give only a finished `phrase`."""

    attributes: AttributeSet = frozenset()
    landmarks: tuple[Landmark, ...] = ()
    phrase: str | None = None
    failed: bool = False  # the system's output was empty
    columns: Columns = field(default=(), compare=False)

    @property
    def parts(self) -> list[Description]:
        """Itself, and what it says of each landmark at any depth."""
        return [self, *(part for _, landmark in self.landmarks for part in landmark.parts)]

    def keeping(self, is_kept: Callable[[Property], bool]) -> Description:
        """With only these properties, of landmarks too."""
        landmarks = tuple(Landmark(name, other.keeping(is_kept)) for name, other in self.landmarks)
        attributes = frozenset(filter(is_kept, self.attributes))
        if attributes == self.attributes and landmarks == self.landmarks:
            return self
        return replace(self, attributes=attributes, landmarks=landmarks)


@dataclass(frozen=True, slots=True)
class Corpus:
    """Items with their provenance. `synthetic` is true when no person made the references."""

    name: str
    items: tuple[Item, ...]
    language: str = "en"  # empty if the corpus does not say
    synthetic: bool = False
    skipped_plurals: int = 0
    oddities: tuple[str, ...] = ()
    pictures: Path | None = None  # the folder of the corpus's own pictures, if it came with one
    lexicons: tuple[Path, ...] = ()  # lexicon files that came with it
    companions: tuple[Path, ...] = ()  # files beside the named one that it was also read from

    def may_be_in(self, language: str) -> bool:
        """Whether its references are in this language, or in one that it does not state."""
        own, other = (code.partition("-")[0].casefold() for code in (self.language, language))
        return own in ("", other)

    @property
    def unconfirmed(self) -> int:
        """How many of its annotations are a program's, which nobody has checked."""
        return sum(not one.is_confirmed for item in self.items for one in item.references)


def alphabetical(stated: Property) -> tuple[str, str]:
    return stated.name.casefold(), stated.value.casefold()


@lru_cache(maxsize=LOOKS_KEPT)
def alphabetically(properties: AttributeSet) -> tuple[Property, ...]:
    return tuple(sorted(properties, key=alphabetical))


def is_unlocated(stated: Property) -> bool:
    return stated.name not in LOCATION


@lru_cache(maxsize=LOOKS_KEPT)
def without_location(properties: AttributeSet) -> AttributeSet:
    return frozenset(filter(is_unlocated, properties))


def _value(properties: AttributeSet, name: str) -> str | None:
    return next((p.value for p in properties if p.name == name), None)


@lru_cache(maxsize=LOOKS_KEPT)
def _cell(properties: AttributeSet) -> tuple[int, int] | None:
    column, row = _value(properties, COLUMN), _value(properties, ROW)
    return (int(column), int(row)) if column and row else None
