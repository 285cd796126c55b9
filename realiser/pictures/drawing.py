"""Which entities we can draw, and their drawings."""

from collections.abc import Collection, Mapping
from random import Random

from ...errors import InputError
from ...files.pictures.picture import Picture
from ...generation.scene import LOCATION, Entity
from . import furniture, people
from .markup import document


def can_draw(entity: Entity) -> bool:
    """Tell whether a drawing would show all that is true of the entity, its position aside."""
    values = _values(entity)
    return _fits(values, furniture.VALUES) or _fits(values, people.VALUES)


def draw(entity: Entity, variant: int = 0) -> Picture:
    """Draw a piece of furniture or a person as a square SVG, the same every time.

    Each `variant` differs in what no description mentions: a person's looks, or the exact angle
    and shade of furniture.
    """
    values = _values(entity)
    if _fits(values, furniture.VALUES):
        pose = Random(f"{values}{variant}").random() * len(furniture.POSES) if variant else 0
        content = furniture.draw_furniture(
            values["type"], values["colour"], values["orientation"], values["size"], int(pose)
        )
    elif _fits(values, people.VALUES):
        # With the values in the seed, an id that targets tend to have gives them no common look.
        seed = repr((entity.id, entity.picture, sorted(values.items())))
        looks = people.looks_from(f"{seed}{variant or ''}")
        content = people.draw_person(values, looks)
    else:
        listed = ", ".join(f"{name}={value}" for name, value in sorted(values.items()))
        raise InputError(
            f"Entity {entity.id} ({listed}) needs a picture file: refexp draws only "
            "furniture and people with the attributes and values of TUNA."
        )
    return Picture(document(content).encode(), ".svg")


def _values(entity: Entity) -> dict[str, str]:
    return {name: value for name, value in sorted(entity.properties) if name not in LOCATION}


def _fits(values: Mapping[str, str], known: Mapping[str, Collection[str]]) -> bool:
    return values.keys() == known.keys() and all(values[name] in known[name] for name in known)
