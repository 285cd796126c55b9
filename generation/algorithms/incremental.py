"""Systems that walk a preference order: the Incremental Algorithm, DIT and NIL."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from ..scene import AttributeSet, Description, Item, Property, Scene
from .base import System, type_of
from .preferences import attribute_counts, by_frequency, names_in, references_in


def select_in_order(
    scene: Scene, order: Iterable[Property], given: AttributeSet = frozenset()
) -> AttributeSet:
    """Add each property that rules out a remaining distractor. Nothing is ever taken back."""
    masks, chosen, ruled_out = scene.ruled_out_by, [*given], 0
    for candidate in given:
        ruled_out |= masks[candidate]
    for candidate in order:
        if masks[candidate] & ~ruled_out:
            chosen.append(candidate)
            ruled_out |= masks[candidate]
    return frozenset(chosen)


def in_order(scene: Scene, names: Sequence[str]) -> list[Property]:
    """The target's properties in the order of `names`, then any others alphabetically."""
    return sorted(scene.ruled_out_by, key=_ranking(tuple(names)))


@lru_cache(maxsize=256)
def _ranking(names: tuple[str, ...]) -> Callable[[Property], int]:
    rank = {name: at for at, name in enumerate(names)}
    return cache(lambda candidate: rank.get(candidate.name, len(rank)))


def frequency_order(items: Sequence[Item]) -> list[str]:
    """The attributes of these items' targets, the most often mentioned first."""
    names = names_in(frozenset().union(*{item.scene.target.properties for item in items}))
    return by_frequency(names, attribute_counts(items))


class Incremental(System):
    """Dale and Reiter's algorithm as Koolen et al. (2012) train it. Type is added afterwards."""

    order: Sequence[str] = ()

    def train(self, items: Sequence[Item]) -> None:
        self.order = frequency_order(items)

    def describe(self, item: Item) -> Description:
        scene = item.scene
        chosen = select_in_order(scene, in_order(scene, self.order))
        return Description(chosen | type_of(scene.target.properties))


class FixedOrder(System):
    """The Incremental Algorithm with a given order. It uses no other attribute, except type."""

    name = "ia"

    def __init__(self, order: Sequence[str]) -> None:
        self.order = tuple(order)

    def describe(self, item: Item) -> Description:
        scene = item.scene
        listed = (p for p in in_order(scene, self.order) if p.name in self.order)
        return Description(select_in_order(scene, listed) | type_of(scene.target.properties))


class Dit(Incremental):
    """Type first, then attributes by their frequency in one domain or in all together."""

    def __init__(self, *, pools_domains: bool) -> None:
        self.pools_domains = pools_domains

    def describe(self, item: Item) -> Description:
        scene = item.scene
        head = type_of(scene.target.properties)
        return Description(select_in_order(scene, in_order(scene, self.order), head))


class Nil(System):
    """Attributes in the groups that speakers used them in, commonest group first."""

    order: Sequence[str] = ()

    def train(self, items: Sequence[Item]) -> None:
        groups = Counter(names_in(reference.attributes) for _, reference in references_in(items))
        counts = attribute_counts(items)
        ranked = sorted(groups, key=lambda group: (-groups[group], sorted(group)))
        names = (name for group in ranked for name in by_frequency(group, counts))
        self.order = list(dict.fromkeys(names))

    def describe(self, item: Item) -> Description:
        return Description(select_in_order(item.scene, in_order(item.scene, self.order)))
