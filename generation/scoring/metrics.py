"""The challenges' scores: likeness to human references, uniqueness and minimality."""

from collections.abc import Set
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

lazy from scipy.optimize import linear_sum_assignment

from ..meaning import fitting_entities, is_phrase_only
from ..scene import TYPE, AttributeSet, Description, Item, Reference, Scene
from ..search import first_cheapest_set

type Likeness = tuple[float | None, float | None, float | None]  # Dice, MASI and exact


class Scores(NamedTuple):
    """None marks what cannot be computed. The first three are means over the item's references."""

    dice: float | None = None
    masi: float | None = None
    exact: float | None = None
    unique: bool | None = None
    minimal: bool | None = None
    minimal_without_type: bool | None = None


class Shared(NamedTuple):
    """How many elements two descriptions have in common, and how many each has."""

    both: int
    first: int
    second: int

    @property
    def is_all(self) -> bool:
        return self.both == self.first == self.second

    @property
    def dice(self) -> float:
        return 1.0 if self.is_all else 2 * self.both / (self.first + self.second)

    @property
    def masi(self) -> float:
        if self.is_all:
            return 1.0
        weight = 2 / 3 if self.both in (self.first, self.second) else 1 / 3
        return self.both / (self.first + self.second - self.both) * weight


def dice(a: Set[object], b: Set[object]) -> float:
    return Shared(len(a & b), len(a), len(b)).dice


def masi(a: Set[object], b: Set[object]) -> float:
    """Jaccard's index, times 1 for equal sets, 2/3 for a subset and 1/3 for other overlaps."""
    return Shared(len(a & b), len(a), len(b)).masi


def shared_by(a: Description, b: Description | Reference) -> Shared:
    """A relation is one element, and so is each property of a landmark, which can match only a
    landmark's. Landmarks are paired so as to share the most, whatever their relations."""
    both = len(a.attributes & b.attributes)
    if a.landmarks and b.landmarks:
        common = [
            [(mine == theirs) + shared_by(one, other).both for theirs, other in b.landmarks]
            for mine, one in a.landmarks
        ]
        pairs = zip(*linear_sum_assignment(common, maximize=True), strict=True)
        both += sum(common[row][column] for row, column in pairs)
    return Shared(both, size_of(a), size_of(b))


def size_of(description: Description | Reference) -> int:
    size = len(description.attributes)
    for _, landmark in description.landmarks:
        size += 1 + size_of(landmark)
    return size


def score(description: Description, item: Item) -> Scores:
    """Score a description. A finished phrase without attributes has no scores."""
    if is_phrase_only(description):
        return Scores()
    scene, attributes = item.scene, description.attributes
    unique = not description.failed and fitting_entities(description, scene) == [scene.target]
    minimality = None, None  # which is defined for attribute sets
    if not description.landmarks:
        shortest, shortest_with_free_type = _shortest_lengths(scene)
        minimality = (
            unique and len(attributes) == shortest,
            unique and _length_without_type(attributes) == shortest_with_free_type,
        )
    return Scores(*likeness(description, item), unique, *minimality)


def likeness(description: Description, item: Item) -> Likeness:
    """The first three of the `Scores`, which need no search."""
    if is_phrase_only(description) or not (references := item.annotated):
        return None, None, None
    return _means(tuple([shared_by(description, one) for one in references]))


@lru_cache(maxsize=1024)
def _means(common: tuple[Shared, ...]) -> Likeness:
    dices, masis, exact = zip(*((one.dice, one.masi, one.is_all) for one in common), strict=True)
    return fmean(dices), fmean(masis), fmean(exact)


@lru_cache(maxsize=1024)
def _shortest_lengths(scene: Scene) -> tuple[int, int]:
    """The length of a shortest distinguishing set: counting type, and with type for free."""
    candidates = scene.ruled_out_by
    counted = first_cheapest_set(scene, dict.fromkeys(candidates, 1))
    free = first_cheapest_set(scene, {p: int(p.name != TYPE) for p in candidates})
    return len(counted), _length_without_type(free)


def _length_without_type(attributes: AttributeSet) -> int:
    return sum(p.name != TYPE for p in attributes)
