"""The challenges' scores: likeness to human references, uniqueness and minimality."""

from collections.abc import Set
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from ..meaning import fitting_entities, is_phrase_only
from ..scene import TYPE, AttributeSet, Description, Item, Scene
from ..search import exclusions, first_cheapest_set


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


def shared_by(a: Description, b: Description) -> Shared:
    """A relation is one element, and so is each property of a landmark, which can match only a
    landmark's. Landmarks are paired so as to share the most, whatever their relations."""
    both = len(a.attributes & b.attributes)
    if a.landmarks and b.landmarks:
        from scipy.optimize import linear_sum_assignment  # slow to import

        common = [
            [(mine == theirs) + shared_by(one, other).both for theirs, other in b.landmarks]
            for mine, one in a.landmarks
        ]
        pairs = zip(*linear_sum_assignment(common, maximize=True), strict=True)
        both += sum(common[row][column] for row, column in pairs)
    return Shared(both, size_of(a), size_of(b))


def size_of(description: Description) -> int:
    return len(description.attributes) + sum(1 + size_of(one) for _, one in description.landmarks)


def score(description: Description, item: Item) -> Scores:
    """Score a description. A finished phrase without attributes has no scores."""
    attributes, landmarks = description.attributes, description.landmarks
    if is_phrase_only(description):
        return Scores()
    unique = not description.failed and fitting_entities(description, item.scene) == [
        item.scene.target
    ]
    scores = Scores(unique=unique)
    if not landmarks:  # minimality is defined for attribute sets
        shortest, shortest_with_free_type = _shortest_lengths(item.scene)
        scores = scores._replace(
            minimal=unique and len(attributes) == shortest,
            minimal_without_type=unique
            and _length_without_type(attributes) == shortest_with_free_type,
        )
    if not item.annotated:
        return scores
    common = [shared_by(description, reference.description) for reference in item.annotated]
    return scores._replace(
        dice=fmean([one.dice for one in common]),
        masi=fmean([one.masi for one in common]),
        exact=fmean([one.is_all for one in common]),
    )


@lru_cache(maxsize=1024)
def _shortest_lengths(scene: Scene) -> tuple[int, int]:
    """The length of a shortest distinguishing set: counting type, and with type for free."""
    candidates = exclusions(scene)
    counted = first_cheapest_set(scene, dict.fromkeys(candidates, 1))
    free = first_cheapest_set(scene, {p: int(p.name != TYPE) for p in candidates})
    return len(counted), _length_without_type(free)


def _length_without_type(attributes: AttributeSet) -> int:
    return sum(p.name != TYPE for p in attributes)
