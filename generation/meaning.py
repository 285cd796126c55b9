"""What a description is true of."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from .scene import LOOKS_KEPT, AttributeSet, Description, Entity, Scene

NEXT_TO = "next-to"


class Spatial(NamedTuple):
    converse: str
    steps: tuple[tuple[int, int], ...]  # in columns and rows, to the neighbours that it holds of

    @property
    def is_direction(self) -> bool:
        return len(self.steps) == 1


GRID_RELATIONS = {
    NEXT_TO: Spatial(NEXT_TO, ((-1, 0), (1, 0))),
    "left-of": Spatial("right-of", ((1, 0),)),
    "right-of": Spatial("left-of", ((-1, 0),)),
    "above": Spatial("below", ((0, 1),)),
    "below": Spatial("above", ((0, -1),)),
}


def landmarks_for(entity: Entity, relation: str, scene: Scene) -> list[Entity]:
    """What a speaker would relate `entity` to: as stated, or its neighbours in the grid."""
    stated = {edge.to for edge in entity.relations if edge.name == relation}
    cell = entity.cell if relation in GRID_RELATIONS else None
    cells = {(cell[0] + x, cell[1] + y) for x, y in GRID_RELATIONS[relation].steps} if cell else ()
    return [
        other for other in scene.entities if other.id in stated or (cells and other.cell in cells)
    ]


def related(entity: Entity, relation: str, scene: Scene) -> list[Entity]:
    """What a listener would take `entity` to have `relation` to. A direction holds at any
    distance: a fan is left of all that stands in a later column, or is listed as further right."""
    found = landmarks_for(entity, relation, scene)
    if relation not in GRID_RELATIONS or not GRID_RELATIONS[relation].is_direction:
        return found
    if entity.cell and scene.is_laid_out:
        return [other for other in scene.entities if lies_towards(entity, relation, other)]
    for near in found:  # it grows as it is walked
        beyond = landmarks_for(near, relation, scene)
        found += [other for other in beyond if other not in found and other.id != entity.id]
    return found


def lies_towards(entity: Entity, relation: str, other: Entity) -> bool:
    """Whether their cells, if they have any, allow a grid relation between them."""
    here, there = entity.cell, other.cell
    return not (here and there and GRID_RELATIONS[relation].is_direction) or any(
        (there[0] - here[0]) * x + (there[1] - here[1]) * y > 0
        for x, y in GRID_RELATIONS[relation].steps
    )


def stated_relations(scene: Scene) -> set[str]:
    return {edge.name for entity in scene.entities for edge in entity.relations}


def relations_in(descriptions: Iterable[Description]) -> set[str]:
    return {name for one in descriptions for part in one.parts for name, _ in part.landmarks}


def is_true_of(description: Description, entity: Entity, scene: Scene) -> bool:
    """Whether everything said holds of `entity`. Placeholders such as `other` say nothing."""
    return _claims(description.attributes) <= entity.properties and all(
        any(is_true_of(landmark, other, scene) for other in related(entity, relation, scene))
        for relation, landmark in description.landmarks
    )


def fitting_entities(description: Description, scene: Scene) -> list[Entity]:
    """The entities that a listener could take the description to mean."""
    claims = _claims(description.attributes)
    fitting = [entity for entity in scene.entities if claims <= entity.properties]
    if description.landmarks:
        return [entity for entity in fitting if is_true_of(description, entity, scene)]
    return fitting


@lru_cache(maxsize=LOOKS_KEPT)
def _claims(attributes: AttributeSet) -> AttributeSet:
    return frozenset(p for p in attributes if not p.is_placeholder)


def is_phrase_only(description: Description) -> bool:
    """Whether only the words are known, so that the meaning cannot be checked."""
    return description.phrase is not None and not (description.attributes or description.landmarks)


def is_distinguishable(scene: Scene) -> bool:
    """Whether any set of attributes fits the target alone."""
    return not any(scene.target.properties <= other.properties for other in scene.distractors)


def shortcoming(description: Description, scene: Scene) -> str:
    """Why a description does not identify the target. Empty if it does, or if nobody can tell."""
    if description.failed:
        return "the output is empty"
    if is_phrase_only(description):
        return ""
    fitting = fitting_entities(description, scene)
    if scene.target not in fitting:
        return "false of the target"
    if len(fitting) == 1:
        return ""
    if not is_distinguishable(scene) and not (description.landmarks or stated_relations(scene)):
        return "no distinguishing description exists"
    return f"also fits {len(fitting) - 1} of the distractors"
