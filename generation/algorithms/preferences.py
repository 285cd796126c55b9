"""What speakers prefer, counted in their references, and costs that follow from the counts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate, chain

from ..meaning import NEXT_TO, landmarks_for, stated_relations
from ..scene import LOOKS_KEPT, AttributeSet, Item, Property, Reference, Scene

type Edge = Property | str  # of a scene's graph: a property, or the name of a relation


def usable_relations(scene: Scene, heard: Iterable[str], *, of_grid: bool) -> list[str]:
    """Those that the scene states or that speakers were `heard` to use, and perhaps "next to"."""
    return sorted(stated_relations(scene).union(heard, [NEXT_TO] * of_grid))


def references_in(items: Iterable[Item]) -> Iterator[tuple[Item, Reference]]:
    return ((item, reference) for item in items for reference in item.references)


@lru_cache(maxsize=LOOKS_KEPT)
def names_in(properties: AttributeSet) -> frozenset[str]:
    return frozenset(p.name for p in properties)


def attribute_counts(items: Iterable[Item]) -> Counter[str]:
    """In how many references each attribute occurs, whatever its value."""
    said = [names_in(one.attributes) for item in items for one in item.references]
    return Counter(chain.from_iterable(said))


def relation_counts(items: Iterable[Item]) -> Counter[str]:
    """In how many references the target is given each relation."""
    said = [one.landmarks for item in items for one in item.references if one.landmarks]
    return Counter(name for landmarks in said for name in dict(landmarks))


def by_frequency(names: Iterable[str], counts: Counter[str]) -> list[str]:
    """Most frequent first, and alphabetical among equals."""
    return sorted(names, key=lambda name: (-counts[name], name.casefold()))


def mention_rates(items: Iterable[Item]) -> dict[Property, Fraction]:
    """For each property, the share of references to a target with it that mention it."""
    pairs = [(i.scene.target.properties, one.attributes) for i in items for one in i.references]
    present = Counter(chain.from_iterable(true for true, _ in pairs))
    mentioned = Counter(chain.from_iterable(said & true for true, said in pairs))
    return {p: Fraction(mentioned[p], count) for p, count in present.items()}


def relation_rates(items: Sequence[Item]) -> dict[str, Fraction]:
    """The same for each relation that some reference gives its target."""
    mentioned = relation_counts(items)
    scenes = Counter(item.scene for item, _ in references_in(items)) if mentioned else {}
    present = {
        name: sum(n for scene, n in scenes.items() if landmarks_for(scene.target, name, scene))
        for name in mentioned
    }
    return {name: Fraction(n, max(n, present[name])) for name, n in mentioned.items()}


def cluster_costs(rates: Mapping[Edge, Fraction], k: int = 2) -> dict[Edge, int]:
    """Costs from 0 (the most frequent cluster) to k - 1. What was never said costs the most."""
    clusters = k_means(list(rates.values()), k)
    rank = {rate: cost for cost, cluster in enumerate(reversed(clusters)) for rate in cluster}
    return {p: rank[rate] if rate else k - 1 for p, rate in rates.items()}


def k_means(values: Sequence[Fraction], k: int) -> list[list[Fraction]]:
    """The distinct values in at most k ascending clusters, with the least squared error.

    On a line the best clusters are intervals, so dynamic programming finds them exactly: there is
    no random start, and with fractions no rounding decides a tie.
    """
    weights = Counter(values)
    points = sorted(weights)
    sizes = [0, *accumulate(weights[point] for point in points)]
    totals = [Fraction(0), *accumulate(weights[point] * point for point in points)]

    def gain(start: int, end: int) -> Fraction:
        # The squared error is a constant minus the sum of this over the clusters.
        return (totals[end] - totals[start]) ** 2 / (sizes[end] - sizes[start])

    @cache
    def best(end: int, clusters: int) -> tuple[Fraction, tuple[int, ...]]:
        if clusters == 1:
            return gain(0, end), (0,)
        splits = ((start, best(start, clusters - 1)) for start in range(clusters - 1, end))
        return max((won + gain(start, end), (*starts, start)) for start, (won, starts) in splits)

    if not points:
        return []
    starts = best(len(points), min(k, len(points)))[1]
    return [points[start:end] for start, end in zip(starts, (*starts[1:], None), strict=True)]
