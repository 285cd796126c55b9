"""The graph-based algorithm of Krahmer et al. (2003), and three ways to learn its costs."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import count
from math import log2

from ..scene import (
    AttributeSet,
    Description,
    Item,
    Property,
    alphabetical,
    alphabetically,
    without_location,
)
from ..search import first_cheapest_set
from .base import System, type_of
from .preferences import Edge, cluster_costs, mention_rates, relation_rates, usable_relations
from .subgraphs import SubgraphSearch

RAREST_RATE = Fraction(1, 1024)


class Graph(System):
    """The cheapest distinguishing subgraph under given costs. Type is added afterwards.

    Free properties are tried in `order`, and kept when they rule out a remaining distractor.
    Among equally cheap subgraphs, the one with the earliest properties wins. A relation is given
    by its name. What has no cost costs `default_cost`. With `relational`, the grid yields
    "next to" relations in place of coordinates.
    """

    name = "graph"

    def __init__(
        self,
        costs: Mapping[Edge, int] | None = None,
        order: Sequence[Edge] = (),
        *,
        default_cost: int = 1,
        relational: bool = False,
    ) -> None:
        self.default_cost, self.relational = default_cost, relational
        self._prefer(costs or {}, order)

    def _prefer(self, costs: Mapping[Edge, int], order: Sequence[Edge]) -> None:
        if self.default_cost < 1 or min(costs.values(), default=0) < 0:
            raise ValueError("Costs cannot be negative, and the default cost must be at least 1.")
        self.costs, self.order = dict(costs), list(order)
        # What the order leaves out comes last.
        self._ranks = defaultdict[Edge, int](partial(int, len(order)), zip(order, count()))
        self._relations = [edge for edge in costs if isinstance(edge, str)]

    def describe(self, item: Item) -> Description:
        relations = usable_relations(item.scene, self._relations, of_grid=self.relational)
        if not relations:  # the only edges are the target's own properties
            target = item.scene.target.properties
            chosen = first_cheapest_set(item.scene, self._price(target))
            return Description(chosen | type_of(target))
        relation_costs = {name: self.costs.get(name, self.default_cost) for name in relations}
        return SubgraphSearch(
            item.scene, self._price, relation_costs, self._ranks.__getitem__
        ).run()

    def _price(self, properties: AttributeSet) -> dict[Property, int]:
        usable = without_location(properties) if self.relational else properties
        ordered = sorted(alphabetically(usable), key=self._ranks.__getitem__)
        return {p: self.costs.get(p, self.default_cost) for p in ordered}


class TrainedGraph(Graph):
    """Graph with its order and costs from how often each property and relation is mentioned."""

    def __init__(
        self,
        pricing: Callable[[Mapping[Edge, Fraction]], Mapping[Edge, int]],
        *,
        default_cost: int,
        relational: bool = False,
    ) -> None:
        super().__init__(default_cost=default_cost, relational=relational)
        self.pricing = pricing

    def train(self, items: Sequence[Item]) -> None:
        rates: dict[Edge, Fraction] = {**mention_rates(items), **relation_rates(items)}
        # What was never mentioned stays out of the order, to follow it alphabetically together
        # with what was never seen.
        mentioned = (edge for edge in rates if rates[edge])
        order = sorted(mentioned, key=lambda edge: (-rates[edge], _alphabetical(edge)))
        self._prefer(self.pricing(rates), order)


def k_means_graph(k: int = 2, *, relational: bool = False) -> TrainedGraph:
    """Graph as in Koolen et al. (2012): k clusters of properties, costing 0 to k - 1."""
    if k < 2:
        raise ValueError("k-means needs at least two clusters.")
    return TrainedGraph(
        lambda rates: cluster_costs(rates, k), default_cost=k - 1, relational=relational
    )


def frequency_graph(*, free_properties: bool = False) -> TrainedGraph:
    """GRAPH-SC, or GRAPH-FP: the same, but the upper of two clusters of properties is free."""

    def pricing(rates: Mapping[Edge, Fraction]) -> dict[Edge, int]:
        clusters = cluster_costs(rates) if free_properties else {}
        return {p: 0 if clusters.get(p) == 0 else _surprisal(rate) for p, rate in rates.items()}

    return TrainedGraph(pricing, default_cost=_surprisal(RAREST_RATE))


def _alphabetical(edge: Edge) -> tuple[bool, tuple[str, str]]:
    """Properties before relations."""
    return (True, (edge, "")) if isinstance(edge, str) else (False, alphabetical(edge))


def _surprisal(rate: Fraction) -> int:
    """-log2 of the rate, in hundredths of a bit. It is at least 1, so that nothing is free."""
    return max(1, round(-100 * log2(max(rate, RAREST_RATE))))
