"""What is on the screen. One description serves every kind of display, and all that draw one."""

from bisect import bisect_left
from math import hypot, inf

from pydantic import Field

from ..files.pictures.run_lengths import Span, outline_of, spans_of
from .base import Frozen

MOST_SIDE = 30_000
SHUFFLED = "shuffled"  # the remark on a display whose places are not the scene's own


class Thing(Frozen):
    """Something that can be chosen. Pictures are named by a hash, which gives nothing away."""

    id: str  # as the trial table's `chosen` and `target` give it
    label: str  # its attributes, for the experimenter
    box: tuple[float, float, float, float]  # left, top, width and height
    picture: str | None = None  # its own, which fills the box
    mask: str | None = None  # which of the box's pixels are its own, as COCO packs run lengths
    # These two are kept where people describe it, for the corpus that they make.
    attributes: dict[str, str] = Field(default_factory=dict)
    relations: list[tuple[str, str]] = Field(default_factory=list)  # each with another's id


class Display(Frozen):
    """Things in a frame, which is measured in a grid's cells or else in pixels."""

    kind: str  # a key of `experiment.displays.kinds.DISPLAYS`
    scene: str
    domain: str
    width: int = Field(ge=1, le=MOST_SIDE)
    height: int = Field(ge=1, le=MOST_SIDE)
    things: list[Thing]  # in an order that says nothing of the target
    backdrop: str | None = None  # a photograph that fills the frame
    tolerance: float = 0  # how near to the target a press still counts
    remarks: dict[str, str] = Field(default_factory=dict)  # from its making, by topic

    @property
    def pictures(self) -> list[str]:
        return [name for name in (self.backdrop, *(one.picture for one in self.things)) if name]

    @property
    def is_in_cells(self) -> bool:
        return not self.backdrop and all(one.box[2:] == (1, 1) for one in self.things)

    @property
    def is_shuffled(self) -> bool:
        """If so, nothing that a phrase says about places is there to be seen."""
        return SHUFFLED in self.remarks

    def spans(self, at: int) -> list[Span]:
        """The pixels of the thing `at`, if it has a mask."""
        mask = self.things[at].mask
        return spans_of(mask, self.width, self.height) if mask else []

    def area(self, at: int) -> float:
        _, _, width, height = self.things[at].box
        return sum(bottom - top for _, top, bottom in self.spans(at)) or width * height

    def covers(self, at: int, x: float, y: float) -> bool:
        left, top, width, height = self.things[at].box
        if not (left <= x < left + width and top <= y < top + height):
            return False
        if not (spans := self.spans(at)):
            return True
        column, top, bottom = spans[bisect_left(spans, (int(x), y, inf)) - 1]
        return column == int(x) and top <= y < bottom

    def distance(self, at: int, x: float, y: float) -> float:
        """From a point to the nearest part of a thing. 0 inside it."""
        if self.covers(at, x, y):
            return 0
        strips = [(column, top, 1, bottom - top) for column, top, bottom in self.spans(at)]
        return min(
            hypot(max(left - x, x - left - width, 0), max(top - y, y - top - height, 0))
            for left, top, width, height in strips or [self.things[at].box]
        )

    def outline(self, at: int) -> str:
        """A thing's edge, as an SVG path."""
        left, top, width, height = self.things[at].box
        return outline_of(self.spans(at)) or f"M{left:g} {top:g}h{width:g}v{height:g}h{-width:g}z"
