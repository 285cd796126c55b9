"""A design as a picture: lists down, items across, and a colour for each cell."""

from collections.abc import Sequence
from colorsys import hls_to_rgb
from typing import NamedTuple

from ....frozen.factors import Factor, cell_name, crossing, rotated_cells
from ...design.factors import Levels
from ...design.latin import Numbers, make_lists

MOST_CELLS = 30_000  # past this, a cell is smaller than a pixel or two
# Paul Tol's muted scheme, which stays distinct to colour-blind readers.
COLOURS = (
    *("#332288", "#88ccee", "#ddcc77", "#117733", "#cc6677"),
    *("#44aa99", "#aa4499", "#999933", "#882255"),
)


class Patch(NamedTuple):
    cell: str
    colour: str
    path: str  # SVG, in units of one cell


class Square(NamedTuple):
    columns: int
    rows: int
    patches: list[Patch]


def draw_square(
    numbers: Numbers, factors: Sequence[Factor], seed: int, strata: Sequence[Levels]
) -> Square | None:
    """Such lists as these numbers give, with the items of a list side by side where they can be.
    None if too large. `strata` are each item's levels of the factors between items."""
    if numbers.lists * numbers.trials > MOST_CELLS:
        return None
    between, rotated = crossing([f for f in factors if f.kind == "items"]), rotated_cells(factors)
    strata = sorted(strata, key=lambda levels: cell_name(levels.values()))
    groups = [(cell_name(levels.values()), "") for levels in strata]
    named = [one.name for one in factors if len(one.levels) > 1] or [factors[0].name]
    cells = {cell_name(map(cell.get, named)): list[str]() for cell in crossing(factors)}
    columns: dict[tuple[int, int], int] = {}
    for row, pairs in enumerate(make_lists(numbers, seed, groups, stratified=len(between) > 1)):
        # In squares, an item that pads another block has a column there too.
        block = row // (numbers.systems * numbers.groups) if numbers.duplicates else 0
        for item, cell in pairs:
            column = columns.setdefault((block, item), len(columns))
            name = cell_name(map({**strata[item], **rotated[cell]}.get, named))
            cells[name].append(f"M{column}.06 {row}.06h.88v.88h-.88z")
    patches = [
        Patch(name, _colour(at, len(cells)), "".join(cells[name])) for at, name in enumerate(cells)
    ]
    return Square(len(columns), numbers.lists, patches)


def _colour(at: int, systems: int) -> str:
    if systems <= len(COLOURS):
        return COLOURS[at]
    shade = hls_to_rgb((0.6 + at / systems) % 1, (0.38, 0.78, 0.58)[at % 3], 0.45)
    return "#" + bytes(round(255 * part) for part in shade).hex()
