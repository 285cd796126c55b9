"""`learned` and `adaptive`: model what a speaker would say, and return the best bet on it.

A chain takes the attributes in a fixed order, and gives the probability that each is mentioned
given those before it. That defines a distribution over all sets without listing them. Chains in
different orders err differently, so the model is the average of a few.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..meaning import fitting_entities
from ..scene import TYPE, AttributeSet, Description, Item, Property, Scene
from ..search import Budget
from .base import System
from .graph import Graph
from .learned_choice import best_set, dice_gains, likely_sets
from .learned_features import (
    PROGRESS_COLUMNS,
    SceneFeatures,
    Targets,
    default_log_odds,
    progress_of,
    properties_named,
)
from .learned_landmarks import DEEPER, LINK, Flat, Landmarks, depth_of, link_to, nested
from .learned_regression import Bools, Floats, Group, Regressors, design, fit
from .learned_speakers import Speakers
from .preferences import Edge, references_in, usable_relations

SCENES_KEPT = 128


class Learned(System):
    """The distinguishing description with the highest expected Dice, for an unknown speaker."""

    name = "learned"
    pools_domains = True

    def __init__(self) -> None:
        self.train(())

    def train(self, items: Sequence[Item]) -> None:
        self._items = tuple(items)
        self._models: dict[bool, SetModel] = {}

    def describe(self, item: Item) -> Description:
        by_speaker = self._knows(item.speaker)
        if by_speaker not in self._models:  # a fold often needs only one of the two
            self._models[by_speaker] = SetModel(self._items, by_speaker=by_speaker)
        return self._models[by_speaker].best_bet(item)

    def _knows(self, speaker: str | None) -> bool:
        return False


class Adaptive(Learned):
    """As `learned`, but also using the item's condition and its speaker's training descriptions."""

    name = "adaptive"

    def train(self, items: Sequence[Item]) -> None:
        super().train(items)
        self._speakers = {item.speaker for item in items} - {None}

    def _knows(self, speaker: str | None) -> bool:
        return speaker in self._speakers


class SetModel:
    """A distribution over the sets of a target's properties, fitted to the items' references."""

    def __init__(self, items: Sequence[Item], *, by_speaker: bool) -> None:
        self._landmarks, self._by_speaker = Landmarks(items, by_speaker=by_speaker), by_speaker
        self._bets: dict[Hashable, Description] = {}
        heard = [(item, self._landmarks.flat(item), one) for item, one in references_in(items)]
        said = [flat.said(reference.description) for _, flat, reference in heard]
        items = [replace(item, scene=flat.scene) for item, flat, _ in heard]
        # Rare and uncertain attributes betray a speaker's style, on which the rest depends.
        # Starting with the common ones works well only when the style is known.
        rarest_first, most_uncertain_first = _orders(items, said)
        orders = [rarest_first, most_uncertain_first]
        if by_speaker:
            orders.append(rarest_first[::-1])
        self._chains = [
            Chain(sorted(names, key=depth_of), items, said, by_speaker=by_speaker)
            for names in orders
        ]

    def best_bet(self, item: Item) -> Description:
        """The distinguishing description with the highest expected Dice against a reference."""
        key = (item.scene, item.speaker, item.condition) if self._by_speaker else item.scene
        if key not in self._bets:
            flat = self._landmarks.flat(item)
            said = nested(self._best_set(replace(item, scene=flat.scene), flat))
            self._bets[key] = self._completed(said, item.scene)
        return self._bets[key]

    def _best_set(self, item: Item, flat: Flat) -> AttributeSet:
        """The best with no landmark, with one, and so on; of those, one that rules out most."""
        properties = sorted(item.scene.target.properties)
        gains = np.mean([chain.gains(item, properties) for chain in self._chains], axis=0)
        gains *= [flat.agreement.get(p, 1) for p in properties]
        rules_out = Targets.of([item.scene], [properties]).rules_out[0]
        # A link counts as being as deep as its landmark. Each landmark needs it, and a noun.
        depths = np.array([depth_of(p.name) + p.name.endswith(LINK) for p in properties], int)
        needed = np.array([p.name.endswith((LINK, DEEPER + TYPE)) for p in properties], bool)
        options = [
            best_set(gains, rules_out, Budget(item.scene), depths <= deepest, needed)
            for deepest in range(depths.max(initial=0) + 1)
        ]
        best = max(
            options, key=lambda at: (rules_out[at].any(axis=0).sum(), gains[len(at), at].sum())
        )
        return frozenset(properties[at] for at in best)

    def _completed(self, said: Description, scene: Scene) -> Description:
        """Where the likeliest landmark leaves a distractor, Graph looks for one that does not."""
        relations = usable_relations(scene, self._landmarks.relations, of_grid=False)
        if not relations or (fitting := len(fitting_entities(said, scene))) == 1:
            return said
        costs: dict[Edge, int] = {
            **dict.fromkeys(relations, 1),
            **dict.fromkeys(said.attributes, 0),
        }
        found = Graph(costs).describe(Item("", scene))
        found = replace(found, attributes=found.attributes | said.attributes)
        return found if len(fitting_entities(found, scene)) < fitting else said


class Decision(NamedTuple):
    """Whether to mention one column, after each of some `sets` of the earlier ones."""

    sets: bytes
    log_odds: Floats  # for an average speaker
    progress: Floats


class Chain:
    """A regression for each attribute in `names`, fitted to what was `said` about each item."""

    def __init__(
        self,
        names: Sequence[str],
        items: Sequence[Item],
        said: Sequence[AttributeSet],
        *,
        by_speaker: bool,
    ) -> None:
        self._names = names
        scenes = [item.scene for item in items]
        targets = Targets.of(scenes, [properties_named(scene, self._names) for scene in scenes])
        mentioned = np.array(
            [
                [p in words for p in row]
                for row, words in zip(targets.properties, said, strict=True)
            ],
            bool,
        ).reshape(targets.present.shape)
        self._unmatchable = (sum(map(len, said)) - mentioned.sum()) / max(len(said), 1)
        # A landmark's attributes are a choice only for a speaker who has named the relation.
        self._links = {at: names.index(link) for at, n in enumerate(names) if (link := link_to(n))}
        for at, link in self._links.items():
            targets.present[:, at] &= mentioned[:, link]
        self._rates = targets.rates(mentioned)
        self._scenes = SceneFeatures(targets)
        self._speakers = Speakers(items, targets, mentioned) if by_speaker and self._names else None
        self._weights = fit(
            [
                self._design(targets, mentioned[:, :at]).where(present)
                for at, present in enumerate(targets.present.T)
            ],
            [mentioned[present, at] for at, present in enumerate(targets.present.T)],
        )
        # Where several speakers describe a scene, most of the work does not depend on the speaker.
        self._outlook = lru_cache(SCENES_KEPT if by_speaker else 0)(self._outlook_on)

    def gains(self, item: Item, properties: Sequence[Property]) -> Floats:
        """The `dice_gains` of the target's `properties`, in their order."""
        target, latest = self._outlook(item.scene)
        columns = target.properties[0]
        constants, slopes = np.zeros(len(columns)), np.zeros(PROGRESS_COLUMNS)
        if self._speakers:
            habits = self._speakers.habits(item, target)
            constants, slopes = habits.effects(self._weights, len(columns))

        def probability(earlier: Bools) -> Floats:
            at = earlier.shape[1]
            if columns[at] is None:
                return np.zeros(len(earlier))
            sets = earlier.tobytes()
            if at not in latest or latest[at].sets != sets:
                offset, shared, own, progress = self._features(target, earlier)
                latest[at] = Decision(
                    sets, offset + self._weights.effect(shared, own, at), progress
                )
            p = expit(latest[at].log_odds + latest[at].progress @ slopes + constants[at])
            return p * earlier[:, self._links[at]] if at in self._links else p

        sets, weights = likely_sets(len(columns), probability)
        return dice_gains(sets[:, list(map(columns.index, properties))], weights, self._unmatchable)

    def _outlook_on(self, scene: Scene) -> tuple[Targets, dict[int, Decision]]:
        """The target, and room for the latest decision at each of its columns."""
        columns = properties_named(scene, self._names)
        columns += sorted(scene.target.properties.difference(columns))  # new to the model
        return Targets.of([scene], [columns]), {}

    def _features(
        self, targets: Targets, earlier: Bools
    ) -> tuple[Floats, list[Group], list[Group], Floats]:
        """The offset, the shared and own groups, and the progress. None needs the speaker."""
        progress = progress_of(targets, earlier, self._rates)
        offset = default_log_odds(targets, earlier.shape[1], progress)
        return offset, *self._scenes.groups(targets, earlier, progress), progress

    def _design(self, targets: Targets, earlier: Bools) -> Regressors:
        offset, shared, own, progress = self._features(targets, earlier)
        if self._speakers:
            more_shared, more_own = self._speakers.in_training.groups(earlier.shape[1], progress)
            shared, own = shared + more_shared, own + more_own
        return design(offset, shared, own)


def _orders(items: Sequence[Item], said: Sequence[AttributeSet]) -> tuple[list[str], list[str]]:
    """The targets' attributes by rising rate of mention, and by falling variance of mentions."""
    targets = [item.scene.target.properties for item in items]
    chances = Counter(p.name for target in targets for p in target)
    mentions = Counter(
        p.name for both in map(frozenset.intersection, targets, said, strict=True) for p in both
    )
    rates = {name: (mentions[name] + 0.5) / (chances[name] + 1) for name in sorted(chances)}
    return (
        sorted(rates, key=lambda name: rates[name]),
        sorted(rates, key=lambda name: -chances[name] * rates[name] * (1 - rates[name])),
    )
