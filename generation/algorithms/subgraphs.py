"""The search for the cheapest distinguishing subgraph of a scene, relations included.

A subgraph that a phrase can express is a tree: the target's properties, and landmarks that are
such trees themselves. Each tree fits some set of entities, and of trees that fit the same set only
the cheapest matters. Those make a landmark one more property, with a cost and a set of distractors
that it rules out, so the search for properties finishes the job.

Sets of entities are integers: bit 0 is the target, and bit i + 1 is distractor i.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from math import inf
from typing import NamedTuple

from ..meaning import landmarks_for, related
from ..scene import Description, Landmark, Property, Scene
from ..search import Budget, first_cheapest_cover, union
from .base import type_of
from .preferences import Edge

MOST_LANDMARK_DEPTH = 3  # "the fan next to the chair above the desk below the sofa"


class Part(NamedTuple):
    """Some edges at one entity, and the entities that they fit."""

    cost: int
    size: int
    fits: int
    edges: tuple[Property | Landmark, ...]


class SubgraphSearch:
    """`price` gives the properties that may be used of an entity, in search order, with costs.
    A relation comes before those of a later `rank`."""

    def __init__(
        self,
        scene: Scene,
        price: Callable[[frozenset[Property]], Mapping[Property, int]],
        relation_costs: Mapping[str, int],
        rank: Callable[[Edge], int],
    ) -> None:
        self._rank = rank
        self._scene, self._price, self._relation_costs = scene, price, relation_costs
        self._entities = scene.entities
        self._everyone = (1 << len(self._entities)) - 1
        self._budget = Budget(scene)
        self._held_back = False  # whether the ceiling kept any tree out of this round
        index = {entity.id: at for at, entity in enumerate(self._entities)}
        # By relation and entity: the landmarks to try, and all that a listener might take for one.
        self._links, self._reach = (
            {
                name: [[index[other.id] for other in find(e, name, scene)] for e in self._entities]
                for name in relation_costs
            }
            for find in (landmarks_for, related)
        )

    def run(self) -> Description:
        """The cheapest tree. If none distinguishes, the cheapest that rules out the most."""
        best, left, cost = [], self._everyone, inf
        # Round by round, dearer landmarks are let in, until none could improve on the best.
        for ceiling in count(1, max(1, min(self._relation_costs.values(), default=1))):
            self._held_back = False
            parts = sorted(self._edges((0,), ceiling), key=self._place)
            masks = [self._everyone & ~part.fits for part in parts]
            costs = [part.cost for part in parts]
            chosen = first_cheapest_cover(union(masks), masks, costs, self._budget)
            found = self._everyone & ~union(masks), sum(costs[at] for at in chosen)
            if found < (left, cost):
                (left, cost), best = found, _said_once([parts[at] for at in chosen])
            if not self._held_back or (left == 1 and cost <= ceiling):
                break
        return self._describe(0, best)

    def _place(self, part: Part) -> int:
        edge = part.edges[0]
        return self._rank(edge.relation if isinstance(edge, Landmark) else edge)

    def _edges(self, path: tuple[int, ...], ceiling: int) -> Iterator[Part]:
        """Single edges at the end of `path`: properties, then landmarks not yet on the path."""
        at = path[-1]
        for candidate, cost in self._price(self._entities[at].properties).items():
            fits = sum(1 << i for i, e in enumerate(self._entities) if candidate in e.properties)
            yield Part(cost, 1, fits, (candidate,))
        landmarks: dict[int, Part] = {}
        for name, links in self._links.items() if len(path) <= MOST_LANDMARK_DEPTH else ():
            cost = self._relation_costs[name]
            neighbours = [sum(1 << other for other in others) for others in self._reach[name]]
            for other in (other for other in links[at] if other not in path):
                for tree in self._trees((*path, other), ceiling - cost):
                    self._budget.spend(len(links))
                    fits = sum(1 << i for i, near in enumerate(neighbours) if near & tree.fits)
                    edge = Landmark(name, self._describe(other, tree.edges))
                    _keep_best(landmarks, Part(cost + tree.cost, tree.size + 1, fits, (edge,)))
        yield from sorted(landmarks.values(), key=lambda part: (part.cost, part.size))

    def _trees(self, path: tuple[int, ...], ceiling: int) -> list[Part]:
        """For each set of entities that a tree below `ceiling` fits, the cheapest such tree."""
        if ceiling <= 0:
            self._held_back = True
            return []
        trees = {self._everyone: Part(0, 0, self._everyone, ())}
        for edge in self._edges(path, ceiling):
            self._budget.spend(len(trees))
            for tree in list(trees.values()):
                cost, fits = tree.cost + edge.cost, tree.fits & edge.fits
                if cost < ceiling:
                    _keep_best(
                        trees, Part(cost, tree.size + edge.size, fits, tree.edges + edge.edges)
                    )
                elif fits not in trees:
                    self._held_back = True
        return list(trees.values())

    def _describe(self, at: int, edges: Sequence[Property | Landmark]) -> Description:
        """Every entity that is mentioned gets its type, which can only rule out more."""
        properties = frozenset(edge for edge in edges if isinstance(edge, Property))
        return Description(
            properties | type_of(self._entities[at].properties),
            tuple(edge for edge in edges if isinstance(edge, Landmark)),
        )


def _said_once(parts: Sequence[Part]) -> list[Property | Landmark]:
    """A free "on the book" may have been taken before the "on the red book" that implies it."""

    def is_implied(part: Part, by: Part) -> bool:
        one, other = part.edges[0], by.edges[0]
        are_landmarks = isinstance(one, Landmark) and isinstance(other, Landmark)
        return are_landmarks and one[0] == other[0] and part.fits & by.fits == by.fits != part.fits

    return [part.edges[0] for part in parts if not any(is_implied(part, by) for by in parts)]


def _keep_best(parts: dict[int, Part], new: Part) -> None:
    old = parts.get(new.fits)
    if old is None or (new.cost, new.size) < (old.cost, old.size):
        parts[new.fits] = new
