"""A grid of pictures, one for each entity."""

import random
from collections.abc import Sequence
from typing import Any

from ...errors import InputError
from ...frozen.display import SHUFFLED, Display, Thing
from ...generation.scene import Item, Scene
from .base import DisplayKind, label_of
from .workbench import Workbench

LEAST_CELL_PX = 56  # five columns fit a phone of 320 px
LAPTOP_PX = (1000, 460)  # grids with many cells are allowed smaller ones, or none could show them


class Grid(DisplayKind):
    def suits(self, scene: Scene) -> bool:
        return True

    def build(self, items: Sequence[Item], bench: Workbench) -> dict[str, Display]:
        pictures = bench.pictures_of(items)
        return {item.id: _display(item, pictures[item.id], bench.seed) for item in items}

    def in_browser(self, display: Display) -> dict[str, Any]:
        cells = [[int(one.box[0]) + 1, int(one.box[1]) + 1, one.picture] for one in display.things]
        return {"columns": display.width, "rows": display.height, "cells": cells}

    def screen_needs(self, displays: Sequence[Display]) -> dict[str, int]:
        across = max(4, *(display.width for display in displays))
        down = max(2, *(display.height for display in displays))
        least = min(LEAST_CELL_PX, LAPTOP_PX[0] // across, LAPTOP_PX[1] // down)
        return {"width": across * least, "height": down * least, "across": across, "down": down}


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


def _places(item: str, scene: Scene, rng: random.Random) -> list[tuple[int, int]]:
    """Each entity's (column, row): its own where known, and otherwise a free one."""
    cells, columns, rows = [entity.cell for entity in scene.entities], scene.columns, scene.rows
    taken = sorted((x - 1) * rows + y - 1 for x, y in filter(None, cells))
    if (
        len(set(taken)) < len(taken)
        or not all(1 <= x <= columns and 1 <= y <= rows for x, y in filter(None, cells))
        or len(cells) > columns * rows
    ):
        raise InputError(
            f"Item {item}: its entities do not each have a cell of the {columns} by {rows} grid."
        )

    def free_cell(number: int) -> tuple[int, int]:
        """Counted down each column in turn. Listing them would be slow in a large grid."""
        for other in taken:
            number += other <= number
        return number // rows + 1, number % rows + 1

    free = map(free_cell, rng.sample(range(columns * rows - len(taken)), len(cells) - len(taken)))
    return [cell or next(free) for cell in cells]
