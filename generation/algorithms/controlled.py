"""Two describers that differ in one thing only: whether they say more than is needed."""

from collections.abc import Sequence
from functools import lru_cache

from ..domains import CARRIERS
from ..meaning import fitting_entities
from ..scene import LOCATION, TYPE, AttributeSet, Description, Item, Property, Scene
from ..search import first_cheapest_set
from ..spelling import fold_name
from .base import System

MINIMAL = "minimal"


class Minimal(System):
    """The type and as little else as will do, with the attribute `redundant` if one is named."""

    def __init__(self, redundant: str = "") -> None:
        self.redundant = redundant
        self.name = f"{MINIMAL}+{redundant}" if redundant else MINIMAL

    def describe(self, item: Item) -> Description:
        scene = item.scene
        if (said := _minimal(scene)) is None:
            said = scene.target.properties
        return Description(with_carriers(said | self._added(scene), [*scene.target.properties]))

    def can_describe(self, item: Item) -> bool:
        """Not if the attribute is lacking, or needed: the two would then say the same."""
        spare = redundant_attributes(item.scene)
        if spare is None or not self.redundant:
            return spare is not None
        return fold_name(self.redundant) in map(fold_name, spare)

    def _added(self, scene: Scene) -> AttributeSet:
        name = fold_name(self.redundant)
        return frozenset(one for one in scene.target.properties if fold_name(one.name) == name)


def redundant_attributes(scene: Scene) -> set[str] | None:
    """The names that the minimal description leaves out. None if there is no such description."""
    said = _minimal(scene)
    return None if said is None else {one.name for one in scene.target.properties - said}


@lru_cache(maxsize=1024)
def _minimal(scene: Scene) -> AttributeSet | None:
    known = scene.ruled_out_by
    return shortest_with_type(scene, [one for one in known if not one.is_placeholder])


def shortest_with_type(scene: Scene, known: Sequence[Property]) -> AttributeSet | None:
    """The fewest of the `known` properties that single out the target, if any do. A position is
    the last resort."""
    for places in (False, True) if all(entity.cell for entity in scene.entities) else (False,):
        allowed = [one for one in known if places or one.name not in LOCATION]
        if fitting_entities(Description(frozenset(allowed)), scene) == [scene.target]:
            noun = [one for one in allowed if one.name == TYPE]
            return with_carriers(
                first_cheapest_set(scene, dict.fromkeys(allowed, 1), noun), allowed
            )
    return None


def with_carriers(said: AttributeSet, known: Sequence[Property]) -> AttributeSet:
    """A bald man with a dark beard is not "dark-haired"."""
    for name, carriers in CARRIERS.items():
        if any(one.name == name for one in said) and said.isdisjoint(carriers):
            said = said.union([one for one in carriers if one in known][:1])
    return said
