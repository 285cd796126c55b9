"""The challenges' scores: likeness to human references, uniqueness and minimality."""

from collections.abc import Set
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from ..meaning import fitting_entities, is_phrase_only
from ..scene import TYPE, AttributeSet, Description, Item, Property, Scene
from ..search import exclusions, first_cheapest_set


class Scores(NamedTuple):
    """None marks what cannot be computed. The first three are means over the item's references."""

    dice: float | None = None
    masi: float | None = None
    exact: float | None = None
    unique: bool | None = None
    minimal: bool | None = None
    minimal_without_type: bool | None = None


def dice(a: Set[object], b: Set[object]) -> float:
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0


def masi(a: Set[object], b: Set[object]) -> float:
    """Jaccard's index, times 1 for equal sets, 2/3 for a subset and 1/3 for other overlaps."""
    if a == b:
        return 1.0
    return len(a & b) / len(a | b) * (2 / 3 if a <= b or b <= a else 1 / 3)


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
    # References hold no relations, so each counts as one more thing that the speaker did not say.
    said = attributes | {Property(edge.relation, str(at)) for at, edge in enumerate(landmarks)}
    references = [reference.attributes for reference in item.annotated]
    return scores._replace(
        dice=fmean([dice(said, reference) for reference in references]),
        masi=fmean([masi(said, reference) for reference in references]),
        exact=references.count(said) / len(references),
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
