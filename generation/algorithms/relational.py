"""The Incremental Algorithm with relations."""

from collections import Counter
from collections.abc import Sequence

from ..meaning import is_true_of, landmarks_for, related
from ..scene import Description, Entity, Item, Landmark, Scene, without_location
from ..search import Budget
from .base import System, type_of
from .preferences import attribute_counts, relation_counts, usable_relations
from .subgraphs import MOST_LANDMARK_DEPTH


class RelationalIncremental(System):
    """Attributes and relations in one order of frequency. Each is kept if it rules out a remaining
    distractor. The grid yields "next to" in place of coordinates."""

    def __init__(self) -> None:
        self._attributes, self._relations = Counter[str](), Counter[str]()

    def train(self, items: Sequence[Item]) -> None:
        self._attributes = attribute_counts(items)
        self._relations = relation_counts(items)

    @property
    def order(self) -> list[str]:
        return [name for name, _ in self._in_order([*self._attributes], [*self._relations])]

    def describe(self, item: Item) -> Description:
        scene = item.scene
        return self._describe([scene.target], scene.distractors, scene, Budget(scene))

    def _describe(
        self, path: Sequence[Entity], rivals: Sequence[Entity], scene: Scene, budget: Budget
    ) -> Description:
        """The last entity of `path`, set apart from as many of its `rivals` as can be."""
        entity, said = path[-1], Description()
        properties = {p.name: p for p in without_location(entity.properties)}
        relations = usable_relations(scene, self._relations, of_grid=True)
        for name, is_relation in self._in_order([*properties], relations):
            if not is_relation:
                options = [Description(frozenset([properties[name]]))]
            elif rivals and len(path) <= MOST_LANDMARK_DEPTH:
                options = self._by_relation(name, path, rivals, scene, budget)
            else:
                continue
            for option in options:
                budget.spend(len(rivals))
                left = [rival for rival in rivals if is_true_of(option, rival, scene)]
                if len(left) < len(rivals):
                    rivals = left
                    said = Description(
                        said.attributes | option.attributes, said.landmarks + option.landmarks
                    )
        return Description(said.attributes | type_of(entity.properties), said.landmarks)

    def _by_relation(
        self,
        name: str,
        path: Sequence[Entity],
        rivals: Sequence[Entity],
        scene: Scene,
        budget: Budget,
    ) -> list[Description]:
        """A landmark has to differ only from those that the rivals have the same relation to."""
        others = {other.id: other for rival in rivals for other in related(rival, name, scene)}
        budget.spend(len(rivals) * len(scene.entities))
        return [
            Description(landmarks=(Landmark(name, said),))
            for landmark in landmarks_for(path[-1], name, scene)
            if landmark not in path
            for apart in [[other for other in others.values() if other != landmark]]
            for said in [self._describe([*path, landmark], apart, scene, budget)]
        ]

    def _in_order(self, attributes: list[str], relations: list[str]) -> list[tuple[str, bool]]:
        """Each name, and whether it is a relation's. Among equals, attributes come first."""
        ranked = [(-self._attributes[name], False, name.casefold(), name) for name in attributes]
        ranked += [(-self._relations[name], True, name.casefold(), name) for name in relations]
        return [(name, is_relation) for _, is_relation, _, name in sorted(ranked)]
