"""Systems led by how many distractors a property rules out: Greedy, CAM and TITCH."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal

from ..domains import CARRIERS
from ..scene import AttributeSet, Description, Item, Property, Scene
from ..search import remaining
from .base import System, type_of
from .incremental import select_in_order
from .preferences import attribute_counts, mention_rates, names_in, references_in


def select_by_merit(
    scene: Scene,
    merit: Callable[[Property, int, int], float],
    *,
    dynamic: bool,
    given: AttributeSet = frozenset(),
    companions: Callable[[Property, set[Property]], Sequence[Property]] = lambda *_: (),
) -> AttributeSet:
    """Keep adding the best property that rules out a remaining distractor; ties go alphabetically.

    `merit(property, ruled_out, distractors)` counts among the remaining distractors if `dynamic`,
    and otherwise among all. `companions` names what must come along with a chosen property.
    """
    masks, left, chosen = scene.ruled_out_by, remaining(scene, given), set(given)
    everyone = (1 << len(scene.distractors)) - 1
    while left:
        among = left if dynamic else everyone
        merits = {
            p: merit(p, (mask & among).bit_count(), among.bit_count())
            for p, mask in masks.items()
            if mask & left
        }
        best = max(merits, key=merits.__getitem__)
        for added in (best, *companions(best, chosen)):
            chosen.add(added)
            left &= ~masks[added]
    return frozenset(chosen)


@lru_cache(maxsize=4096)  # TITCH-RW asks again in every fold's training
def _most_powerful(scene: Scene, *, dynamic: bool) -> AttributeSet:
    """Selection by the number ruled out alone."""
    if dynamic:
        return select_by_merit(scene, lambda _candidate, ruled_out, _all: ruled_out, dynamic=True)
    masks = scene.ruled_out_by
    return select_in_order(scene, sorted(masks, key=lambda p: -masks[p].bit_count()))


class Greedy(System):
    """Dale's greedy heuristic: always the property that rules out most of what is left."""

    def describe(self, item: Item) -> Description:
        return Description(_most_powerful(item.scene, dynamic=True))


class Cam(System):
    """Type, then properties by discriminating quotient: distractors without it minus those with."""

    def __init__(self, *, updated: bool) -> None:
        self.updated = updated

    def salience(self, candidate: Property) -> float:
        """How plain a difference in this property is to people, from 0 to 1."""
        return 0.5

    def describe(self, item: Item) -> Description:
        def quotient(candidate: Property, ruled_out: int, distractors: int) -> float:
            weight = self.salience(candidate)
            return weight * ruled_out - (1 - weight) * (distractors - ruled_out)

        head = type_of(item.scene.target.properties)
        return Description(select_by_merit(item.scene, quotient, dynamic=self.updated, given=head))


class TrainedCam(Cam):
    """CAM with each property's salience taken from how often speakers mention it."""

    def train(self, items: Sequence[Item]) -> None:
        self.rates = {p: float(rate) for p, rate in mention_rates(items).items()}

    def salience(self, candidate: Property) -> float:
        return self.rates.get(candidate, 0.0)


class Titch(System):
    """Properties by the number of distractors that they rule out. Type is added afterwards."""

    def __init__(self, *, dynamic: bool) -> None:
        self.dynamic = dynamic

    def describe(self, item: Item) -> Description:
        return Description(self._unweighted(item.scene))

    def _unweighted(self, scene: Scene) -> AttributeSet:
        return _most_powerful(scene, dynamic=self.dynamic) | type_of(scene.target.properties)


class WeightedTitch(Titch):
    """TITCH with power weighted by how often an attribute is said, or is said but not chosen."""

    def __init__(
        self, weighting: Literal["absolute", "relative"], *, dynamic: bool, plus: bool = False
    ) -> None:
        super().__init__(dynamic=dynamic)
        self.weighting, self.plus = weighting, plus

    def train(self, items: Sequence[Item]) -> None:
        missed: list[str] = []
        self.pairings = Counter[Property]()
        for item, reference in references_in(items):
            said = names_in(reference.attributes)
            if self.weighting == "relative":
                missed += said - names_in(self._unweighted(item.scene))
            if self.plus and not said.isdisjoint(CARRIERS):
                self.pairings.update(reference.attributes)
        self.weights = attribute_counts(items) if self.weighting == "absolute" else Counter(missed)

    def describe(self, item: Item) -> Description:
        target = item.scene.target.properties

        def weighted(candidate: Property, ruled_out: int, _distractors: int) -> float:
            return ruled_out * (1 + self.weights[candidate.name])

        def carrier(best: Property, chosen: set[Property]) -> list[Property]:
            options = [p for p in CARRIERS.get(best.name, ()) if p in target]
            if self.plus and options and chosen.isdisjoint(options):
                return [max(options, key=self.pairings.__getitem__)]
            return []

        chosen = select_by_merit(item.scene, weighted, dynamic=self.dynamic, companions=carrier)
        return Description(chosen | type_of(target))

    def covers(self, scene: Scene) -> bool:
        names = (p.name for entity in scene.entities for p in entity.properties)
        return not self.plus or any(name in CARRIERS for name in names)
