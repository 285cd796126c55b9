"""What a model gets to see of a display."""

from dataclasses import dataclass, field
from functools import cached_property

from ...frozen.base import short_hash
from ...frozen.display import Display

CELL_PX, LONGEST_SIDE = 200, 1600


def own_scale(display: Display) -> int:
    """Pixels to a unit of its frame, at full size."""
    return CELL_PX if display.is_in_cells else 1


@dataclass(frozen=True)
class ModelView:
    """A describer's has its `marked` thing. A listener's has nothing of the target."""

    display: Display = field(compare=False)
    marked: int | None = field(default=None, compare=False)
    key: str = field(init=False)  # stands for the picture, which is drawn only when it is sent

    def __post_init__(self) -> None:
        things = self.display.things
        mark = None if self.marked is None else (things[self.marked].box, things[self.marked].mask)
        tiles = [(thing.box, thing.picture) for thing in things if thing.picture]
        object.__setattr__(
            self, "key", short_hash(repr((self.size, self.display.backdrop, tiles, mark)))
        )

    @property
    def is_numbered(self) -> bool:
        """A listener answers with a picture's number, but points in a photograph."""
        return self.marked is None and not self.display.backdrop

    @cached_property
    def scale(self) -> float:
        """Pixels to a unit of the display's frame."""
        longest = max(self.display.width, self.display.height)
        return min(own_scale(self.display), LONGEST_SIDE / longest)

    @property
    def size(self) -> tuple[int, int]:
        width, height = (round(n * self.scale) for n in (self.display.width, self.display.height))
        return max(1, width), max(1, height)
