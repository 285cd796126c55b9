"""Full Brevity, and the two IS systems that choose a set by its nearest human neighbour."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import fsum

from ..scene import AttributeSet, Description, Item, Scene, without_location
from ..scoring.metrics import dice
from ..search import first_cheapest_set, remaining, shortest_sets, union
from .base import System
from .incremental import frequency_order, in_order
from .preferences import names_in, references_in


class FullBrevity(System):
    """Dale's algorithm: a smallest distinguishing set, the alphabetically first among equals."""

    def describe(self, item: Item) -> Description:
        return Description(
            first_cheapest_set(item.scene, dict.fromkeys(item.scene.ruled_out_by, 1))
        )


class Heard:
    """The references to an entity, as sets of attribute names."""

    def __init__(self) -> None:
        self.references: set[frozenset[str]] = set()
        self._lengths_with = defaultdict[str, Counter[int]](Counter)
        self._likeness: dict[frozenset[str], tuple[float, float]] = {}

    def add(self, names: frozenset[str]) -> None:
        self.references.add(names)
        for name in names:
            self._lengths_with[name][len(names)] += 1

    def likeness(self, candidate: AttributeSet) -> tuple[float, float]:
        """Many candidates equal some reference, so the likeness to all breaks the tie."""
        if (names := names_in(candidate)) not in self._likeness:
            self._likeness[names] = self._best_dice(names), self._total_dice(names)
        return self._likeness[names]

    def _best_dice(self, names: frozenset[str]) -> float:
        if names in self.references:
            return 1.0
        return max((dice(names, reference) for reference in self.references), default=0.0)

    def _total_dice(self, names: frozenset[str]) -> float:
        """Dice summed over all references, from counts and not one reference at a time."""
        return fsum(
            2 * count / (len(names) + length)
            for name in names
            for length, count in self._lengths_with[name].items()
        )


class NearestNeighbour(System):
    """The distinguishing set most like any one reference to the same entity.

    References are compared by their attributes' names, because the entity stood elsewhere when
    they were made. For an entity that is new, all references in the domain stand in.
    """

    def __init__(self, *, shortest: bool) -> None:
        self.shortest = shortest

    def train(self, items: Sequence[Item]) -> None:
        self.order = frequency_order(items)
        self.everything = Heard()
        self.by_entity = defaultdict[AttributeSet, Heard](Heard)
        for item, reference in references_in(items):
            for heard in (self.everything, self.by_entity[_look(item.scene)]):
                heard.add(names_in(reference.attributes))

    def describe(self, item: Item) -> Description:
        scene = item.scene
        heard = self.by_entity.get(_look(scene), self.everything)
        candidates = shortest_sets(scene) if self.shortest else self._completions(scene, heard)
        return Description(max(candidates, key=heard.likeness))

    def _completions(self, scene: Scene, heard: Heard) -> list[AttributeSet]:
        """The nearest distinguishing set to a reference is all of it plus the fewest additions."""
        masks, goal = scene.ruled_out_by, remaining(scene)
        costs = dict.fromkeys(in_order(scene, self.order), 1)
        starts = {frozenset(p for p in masks if p.name in names) for names in heard.references}
        # Nothing is nearer than a reference that distinguishes as it stands, which saves searching.
        nearest = {
            start
            for start in starts
            if union(masks[p] for p in start) == goal and names_in(start) in heard.references
        } or {first_cheapest_set(scene, costs, start) for start in starts or [()]}
        return sorted(nearest, key=sorted)


def _look(scene: Scene) -> AttributeSet:
    return without_location(scene.target.properties)
