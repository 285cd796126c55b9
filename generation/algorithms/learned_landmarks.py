"""Relations for the learned systems: which landmark a speaker would choose, and the scene with
that landmark's properties as further properties of the target.

In such a flat scene, an entity has a link if it has that relation to anything, and a landmark's
property if anything that it has the relation to does. So what rules one out there does so
in the scene itself.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..meaning import is_true_of, landmarks_for, related, relations_in
from ..scene import (
    TYPE,
    AttributeSet,
    Description,
    Entity,
    Item,
    Landmark,
    Property,
    Scene,
    without_location,
)
from ..scoring.metrics import size_of
from .preferences import references_in, usable_relations
from .subgraphs import MOST_LANDMARK_DEPTH

# No attribute's name has these. A landmark's properties start with one DEEPER for each relation
# on the way to it, and the link is the property whose value is the next relation.
DEEPER, LINK = "\t", "\n"
PRIOR_CHOICES = 2  # each rate is shrunk to the more general one, as if by this many choices


def depth_of(name: str) -> int:
    return len(name) - len(name.lstrip(DEEPER))


def link_to(name: str) -> str | None:
    """The link without which an attribute cannot be mentioned."""
    return DEEPER * (depth_of(name) - 1) + LINK if depth_of(name) else None


class Step(NamedTuple):
    relation: str
    landmark: Entity
    suffices: bool  # to tell an entity from those that look the same
    kinds: tuple[Hashable, ...]  # what it has in common with other steps, the most general first


class Flat(NamedTuple):
    scene: Scene
    agreement: dict[Property, float]  # that a speaker who mentions its name gives this value

    def said(self, description: Description) -> AttributeSet:
        """A reference, as if it were about our landmarks, and padded to its true size."""
        names, part = set(), description
        for depth in range(1, MOST_LANDMARK_DEPTH + 1):
            if part.landmarks:
                part = part.landmarks[0].description
                names |= {
                    DEEPER * (depth - 1) + LINK,
                    *(DEEPER * depth + n for n, _ in part.attributes),
                }
        known = description.attributes.union(p for p in self.agreement if p.name in names)
        return known.union(Property("", str(at)) for at in range(size_of(description) - len(known)))


def nested(chosen: AttributeSet) -> Description:
    """The description that some properties of a flat scene stand for."""
    own = frozenset(p for p in chosen if not depth_of(p.name) and p.name != LINK)
    deeper = frozenset(Property(name[1:], value) for name, value in chosen if depth_of(name))
    return Description(
        own, tuple(Landmark(p.value, nested(deeper)) for p in chosen if p.name == LINK)
    )


class Landmarks:
    """How often each kind of landmark was chosen when it was there to choose."""

    def __init__(self, items: Sequence[Item], *, by_speaker: bool) -> None:
        said = {reference.description for _, reference in references_in(items)}
        self.relations = relations_in(said)
        self._depth = min(MOST_LANDMARK_DEPTH, max(map(_height, said), default=0))
        self._chosen, self._offered = Counter[Hashable](), Counter[Hashable]()
        self._by_speaker = by_speaker
        self._steps: dict[tuple[Scene, tuple[Entity, ...]], list[Step]] = {}
        self._flats: dict[tuple[Scene, str | None], Flat] = {}
        for item, reference in references_in(items):
            self._count(reference.description, (item.scene.target,), item)

    def flat(self, item: Item) -> Flat:
        if not self._depth:
            return Flat(item.scene, {})
        speaker = item.speaker if self._by_speaker and self._offered[item.speaker,] else None
        if (key := (item.scene, speaker)) not in self._flats:
            self._flats[key] = self._flatten(*key)
        return self._flats[key]

    def _count(self, said: Description, path: tuple[Entity, ...], item: Item) -> None:
        for relation, landmark in said.landmarks if len(path) <= self._depth else ():
            steps = self._options(item.scene, path)
            meant = [
                step
                for step in steps
                if step.relation == relation and is_true_of(landmark, step.landmark, item.scene)
            ]
            for counts, some in (
                (self._offered, steps if meant else []),
                (self._chosen, meant[:1]),
            ):
                for step in some:
                    counts.update([*step.kinds, (item.speaker,), (item.speaker, step.relation)])
            if meant:
                self._count(landmark, (*path, meant[0].landmark), item)

    def _options(self, scene: Scene, path: tuple[Entity, ...]) -> list[Step]:
        if (scene, path) not in self._steps:
            self._steps[scene, path] = list(self._find_options(scene, path))
        return self._steps[scene, path]

    def _find_options(self, scene: Scene, path: tuple[Entity, ...]) -> Iterator[Step]:
        entity = path[-1]
        look = without_location(entity.properties)
        twins = [other for other in scene.entities if other != entity and look <= other.properties]
        for name in usable_relations(scene, self.relations, of_grid=False):
            for other in (one for one in landmarks_for(entity, name, scene) if one not in path):
                its_look = without_location(other.properties)
                whole = Description(landmarks=(Landmark(name, Description(its_look)),))
                suffices = not any(is_true_of(whole, twin, scene) for twin in twins)
                general = (len(path), suffices, name, other.value(TYPE))
                kinds = (general[:2], general[:3], general, (*general, scene.id, its_look))
                yield Step(name, other, suffices, kinds)

    def _weight(self, step: Step, speaker: str | None) -> float:
        rate = 0.5 if step.suffices else 0.1
        for kind in (*step.kinds, *([(speaker, step.relation)] if speaker else [])):
            rate = (self._chosen[kind] + PRIOR_CHOICES * rate) / (
                self._offered[kind] + PRIOR_CHOICES
            )
        return rate

    def _flatten(self, scene: Scene, speaker: str | None) -> Flat:
        path, agreement, so_far = (scene.target,), {}, 1.0
        # For each distractor: its properties, and what a listener could take its landmark to be.
        others = [(set(one.properties), [one]) for one in scene.distractors]
        while len(path) <= self._depth and (steps := self._options(scene, path)):
            weights = [self._weight(step, speaker) for step in steps]
            chances = [(step, w / sum(weights)) for step, w in zip(steps, weights, strict=True)]
            best, before, after = steps[weights.index(max(weights))], len(path) - 1, len(path)
            link = Property(DEEPER * before + LINK, best.relation)
            agreement[link] = so_far * sum(p for one, p in chances if one.relation == best.relation)
            for stated in best.landmark.properties:
                share = sum(p for one, p in chances if stated in one.landmark.properties)
                agreement[_deeper(stated, after)] = so_far * share
            so_far *= sum(p for one, p in chances if one.landmark == best.landmark)
            for properties, reached in others:
                reached[:] = {far for one in reached for far in related(one, best.relation, scene)}
                properties.update([link] * bool(reached))
                properties.update(_deeper(p, after) for one in reached for p in one.properties)
            path = (*path, best.landmark)
        target = Entity(scene.target.id, scene.target.properties.union(agreement))
        distractors = tuple(Entity("", frozenset(properties)) for properties, _ in others)
        return Flat(replace(scene, target=target, distractors=distractors), agreement)


def _deeper(stated: Property, depth: int) -> Property:
    return Property(DEEPER * depth + stated.name, stated.value)


def _height(description: Description) -> int:
    return max((1 + _height(one) for _, one in description.landmarks), default=0)
