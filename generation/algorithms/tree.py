"""IS-IAC: an incremental algorithm that asks a decision tree which attribute comes next."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

lazy import numpy as np
lazy from sklearn.tree import DecisionTreeClassifier

from ..scene import Description, Item, Property, Scene
from ..search import remaining, union
from .base import System
from .incremental import frequency_order, in_order
from .preferences import names_in, references_in

SMALLEST_LEAF = 2  # as in C4.5


class State(NamedTuple):
    """Names of attributes."""

    taken: frozenset[str]
    available: frozenset[str]  # those that can still rule out a distractor


class DecisionTree(System):
    """The tree sees the `State`, and names the next attribute."""

    def train(self, items: Sequence[Item]) -> None:
        self.order = frequency_order(items)
        steps = Counter[tuple[State, str]]()
        for item, reference in references_in(items):
            # A reference is a set: replay it from its most to its least frequent attribute.
            said = names_in(reference.attributes)
            sequence = [p for p in in_order(item.scene, self.order) if p.name in said]
            for at, following in enumerate(sequence):
                steps[_state(item.scene, sequence[:at]), following.name] += 1
        self.tree = None
        self._advice: dict[State, dict[str, float]] = {}
        if steps:
            cases = sorted((self._features(state), name, n) for (state, name), n in steps.items())
            features, answers, times = zip(*cases, strict=True)
            self.tree = DecisionTreeClassifier(
                criterion="entropy", min_samples_leaf=SMALLEST_LEAF, random_state=0
            ).fit(np.repeat(features, times, axis=0), np.repeat(answers, times))

    def describe(self, item: Item) -> Description:
        scene = item.scene
        masks, unused = scene.ruled_out_by, in_order(scene, self.order)
        chosen: list[Property] = []
        while left := remaining(scene, chosen):
            advice = self._advise(_state(scene, chosen))
            # Where the tree has nothing to offer, the most frequent attribute that helps is next.
            following = max(unused, key=lambda p: (advice.get(p.name, 0), bool(masks[p] & left)))
            unused.remove(following)
            chosen.append(following)
        return Description(frozenset(chosen))

    def _features(self, state: State) -> list[bool]:
        return [name in group for group in state for name in self.order]

    def _advise(self, state: State) -> dict[str, float]:
        if self.tree is None:
            return {}
        if state not in self._advice:
            features = np.array([self._features(state)], np.float32)
            shares = self.tree.predict_proba(features, check_input=False)[0]
            self._advice[state] = dict(zip(self.tree.classes_, shares, strict=True))
        return self._advice[state]


def _state(scene: Scene, chosen: Sequence[Property]) -> State:
    masks = scene.ruled_out_by
    left = ~union(map(masks.__getitem__, chosen))
    available = [p.name for p, mask in masks.items() if mask & left]
    return State(frozenset([p.name for p in chosen]), frozenset(available))
