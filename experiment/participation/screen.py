"""How much screen the trials need. The consent page and the trial page go by the same figures."""

from ..design.frozen import Design

LEAST_CELL_PX = 56  # five columns fit a phone of 320 px
LAPTOP_PX = (1000, 460)  # grids with many cells are allowed smaller ones, or none could show them


def screen_needs(design: Design) -> dict[str, int]:
    """The design's extent, with the stage's size in cells and the least size of a cell."""
    extent = design.extent
    across, down = max(4, extent["columns"]), max(2, extent["rows"])
    least = min(LEAST_CELL_PX, LAPTOP_PX[0] // across, LAPTOP_PX[1] // down)
    return extent | {"across": across, "down": down, "least": least}
