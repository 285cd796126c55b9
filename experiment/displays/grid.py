"""A grid of pictures, one for each entity."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar

from ...errors import InputError
from ...files.finding import MediaFolder
from ...frozen.display import Display, Thing
from ...generation.scene import Entity, Item, Scene, without_location
from ...realiser.pictures import Picture, can_draw, checked_picture, draw
from .base import DisplayKind, Hit, Press, RefusedError, Workbench, label_of

SHUFFLED = "shuffled"  # the remark on a scene for which the corpus gave no positions
MOST_VARIANTS = 50
LEAST_CELL_PX = 56  # five columns fit a phone of 320 px
LAPTOP_PX = (1000, 460)  # grids with many cells are allowed smaller ones, or none could show them


class Grid(DisplayKind):
    cautions: ClassVar[Mapping[str, str]] = {
        "twins": "A distractor looks like the target in these items, so only a position tells "
        "them apart."
    }

    def suits(self, scene: Scene) -> bool:
        return True

    def build(self, items: Sequence[Item], bench: Workbench) -> dict[str, Display]:
        looks = {_look(entity): item for item in items for entity in item.scene.entities}
        own = _read(looks, bench.folder) if bench.folder else _require_drawable(looks)
        name = cache(lambda look, turn: bench.keep(own[look] if own else draw(look, turn)))
        displays, met = {}, Counter[str]()
        for item in items:
            # A scene that comes again is drawn differently, so that it is harder to recognise.
            turn = met[item.scene.id] % MOST_VARIANTS if bench.varies and not own else 0
            met[item.scene.id] += 1
            names = {entity.id: name(_look(entity), turn) for entity in item.scene.entities}
            displays[item.id] = _display(item, names, bench.seed)
        return displays

    def in_browser(self, display: Display) -> dict[str, Any]:
        cells = [[int(one.box[0]) + 1, int(one.box[1]) + 1, one.picture] for one in display.things]
        return {"columns": display.width, "rows": display.height, "cells": cells}

    def screen_needs(self, displays: Sequence[Display]) -> dict[str, int]:
        across = max(4, *(display.width for display in displays))
        down = max(2, *(display.height for display in displays))
        least = min(LEAST_CELL_PX, LAPTOP_PX[0] // across, LAPTOP_PX[1] // down)
        return {"width": across * least, "height": down * least, "across": across, "down": down}

    def hit(self, display: Display, target: int, press: Press) -> Hit:
        if not isinstance(press, int) or press >= len(display.things):
            raise RefusedError("There is no such picture.")
        return Hit(press)

    def press_on(self, display: Display, thing: int, draw: Callable[[], float]) -> Press:
        return thing

    def risks(self, display: Display, target: int) -> Iterator[tuple[str, str]]:
        own = display.things[target]
        if any(
            other.picture == own.picture or (other.label and other.label == own.label)
            for other in display.things
            if other is not own
        ):
            yield "twins", ""


def _display(item: Item, names: dict[str, str], seed: int) -> Display:
    scene = item.scene
    places = _places(item.id, scene, random.Random(f"cells:{seed}:{item.id}"))
    in_reading_order = sorted(zip(places, scene.entities, strict=True), key=lambda p: p[0][::-1])
    return Display(
        kind="grid",
        scene=scene.id,
        domain=scene.domain,
        width=scene.columns,
        height=scene.rows,
        things=[
            Thing(id=e.id, label=label_of(e), box=(x - 1, y - 1, 1, 1), picture=names[e.id])
            for (x, y), e in in_reading_order
        ],
        remarks={} if scene.is_laid_out else {SHUFFLED: "placed at random"},
    )


def _look(entity: Entity) -> Entity:
    """An entity apart from where it stands, so that each picture is made once."""
    return replace(entity, properties=without_location(entity.properties), relations=frozenset())


def _require_drawable(looks: dict[Entity, Item]) -> None:
    if problems := [
        f"Item {item.id}, entity {look.id}: there is no picture for it, and only furniture and "
        "people can be drawn. Name a folder of pictures in the study file."
        for look, item in looks.items()
        if not can_draw(look)
    ]:
        raise InputError(*problems)


def _read(looks: dict[Entity, Item], folder: MediaFolder) -> dict[Entity, Picture]:
    problems = [
        f"Item {item.id}, entity {look.id}: the corpus names no picture for it."
        for look, item in looks.items()
        if not look.picture
    ]
    checked = {}
    for name, data in folder.read({look.picture for look in looks if look.picture}):
        try:
            checked[name] = checked_picture(name, data)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return {look: checked[look.picture or ""] for look in looks}


def _places(item: str, scene: Scene, rng: random.Random) -> list[tuple[int, int]]:
    """Each entity's (column, row): its own where known, and otherwise a free one."""
    known = [entity.cell for entity in scene.entities if entity.cell]
    grid = {(c + 1, r + 1) for c in range(scene.columns) for r in range(scene.rows)}
    if (
        len(set(known)) < len(known)
        or not grid.issuperset(known)
        or len(scene.entities) > len(grid)
    ):
        raise InputError(
            f"Item {item}: its entities do not each have a cell of the "
            f"{scene.columns} by {scene.rows} grid."
        )
    free = iter(rng.sample(sorted(grid.difference(known)), len(scene.entities) - len(known)))
    return [entity.cell or next(free) for entity in scene.entities]
