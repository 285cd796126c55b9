"""What a description is true of."""

from .scene import Description, Entity, Scene

NEXT_TO = "next-to"

# Where the other entity stands, in (columns, rows) from the one that holds the relation.
GRID_RELATIONS = {
    NEXT_TO: ((-1, 0), (1, 0)),
    "left-of": ((1, 0),),
    "right-of": ((-1, 0),),
    "above": ((0, 1),),
    "below": ((0, -1),),
}


def related(entity: Entity, relation: str, scene: Scene) -> list[Entity]:
    """The entities that `entity` has `relation` to: as stated, or as neighbours in the grid."""
    stated = {edge.to for edge in entity.relations if edge.name == relation}
    cell = entity.cell
    steps = GRID_RELATIONS.get(relation, ())
    cells = {(cell[0] + across, cell[1] + down) for across, down in steps} if cell else set()
    return [
        other for other in scene.entities if other.id in stated or (cells and other.cell in cells)
    ]


def is_true_of(description: Description, entity: Entity, scene: Scene) -> bool:
    """Whether everything said holds of `entity`. Placeholders such as `other` say nothing."""
    return all(p.is_placeholder for p in description.attributes - entity.properties) and all(
        any(is_true_of(landmark, other, scene) for other in related(entity, relation, scene))
        for relation, landmark in description.landmarks
    )


def fitting_entities(description: Description, scene: Scene) -> list[Entity]:
    """The entities that a listener could take the description to mean."""
    return [entity for entity in scene.entities if is_true_of(description, entity, scene)]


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
    if not is_distinguishable(scene):
        return "no distinguishing description exists"
    return f"also fits {len(fitting) - 1} of the distractors"
