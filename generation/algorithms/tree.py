"""IS-IAC: an incremental algorithm that asks a decision tree which attribute comes next."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..scene import Description, Item, Property
from ..search import exclusions, remaining, union
from .base import System
from .incremental import frequency_order, in_order
from .preferences import names_in, references_in

SMALLEST_LEAF = 2  # as in C4.5


class DecisionTree(System):
    """The tree sees which attributes are chosen and which can still rule out a distractor."""

    def train(self, items: Sequence[Item]) -> None:
        from sklearn.tree import DecisionTreeClassifier  # slow to import, and only needed here

        self.order = frequency_order(items)
        steps = Counter[tuple[tuple[bool, ...], str]]()
        for item, reference in references_in(items):
            # A reference is a set: replay it from its most to its least frequent attribute.
            said = names_in(reference.attributes)
            sequence = [p for p in in_order(item.scene, self.order) if p.name in said]
            masks = exclusions(item.scene)
            for at, following in enumerate(sequence):
                steps[self._state(masks, sequence[:at]), following.name] += 1
        self.tree = None
        self._advice: dict[tuple[bool, ...], dict[str, float]] = {}
        if steps:
            states, answers = zip(*sorted(steps.elements()), strict=True)
            self.tree = DecisionTreeClassifier(
                criterion="entropy", min_samples_leaf=SMALLEST_LEAF, random_state=0
            ).fit(states, answers)

    def describe(self, item: Item) -> Description:
        scene = item.scene
        masks, unused = exclusions(scene), in_order(scene, self.order)
        chosen: list[Property] = []
        while left := remaining(scene, chosen):
            advice = self._advise(self._state(masks, chosen))
            # Where the tree has nothing to offer, the most frequent attribute that helps is next.
            following = max(unused, key=lambda p: (advice.get(p.name, 0), bool(masks[p] & left)))
            unused.remove(following)
            chosen.append(following)
        return Description(frozenset(chosen))

    def _state(self, masks: Mapping[Property, int], chosen: Sequence[Property]) -> tuple[bool, ...]:
        left, taken = ~union(map(masks.__getitem__, chosen)), {p.name for p in chosen}
        available = {p.name for p, mask in masks.items() if mask & left}
        return tuple([name in group for group in (taken, available) for name in self.order])

    def _advise(self, state: tuple[bool, ...]) -> dict[str, float]:
        if self.tree is None:
            return {}
        if state not in self._advice:
            shares = self.tree.predict_proba([state])[0]
            self._advice[state] = dict(zip(self.tree.classes_, shares, strict=True))
        return self._advice[state]
