"""What a kind of display has to do. Its browser module is static/participant/displays/NAME.js."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from ...frozen.display import Display
from ...generation.scene import Entity, Item, Scene, without_location
from .workbench import Workbench

Press = int | tuple[float, float]  # an index of the display's things, or a point in its frame


class RefusedError(Exception):
    """A response that no participant's browser could have sent. Nothing is stored."""


class Hit(NamedTuple):
    thing: int | None  # None where there is nothing
    distance: float | None = None  # from the target, if the press was a point


class DisplayKind(ABC):
    """The defaults suit a display on which people choose one of the things' own pictures."""

    instruction = "step_pick"  # the message that tells participants how to answer
    seen_once = False  # whether a design keeps people from meeting a scene again
    cautions: ClassVar[Mapping[str, str]] = {  # what `check` says about each topic of `risks`
        "twins": "A distractor looks like the target in these items, so only a position tells "
        "them apart."
    }

    @abstractmethod
    def suits(self, scene: Scene) -> bool:
        """Whether this is the way to show the scene."""

    @abstractmethod
    def build(self, items: Sequence[Item], bench: Workbench) -> dict[str, Display]:
        """Each item's display, by its id. Raises `InputError` with every problem."""

    @abstractmethod
    def in_browser(self, display: Display) -> dict[str, Any]:
        """All that the browser learns of it, which must not give the target away."""

    @abstractmethod
    def screen_needs(self, displays: Sequence[Display]) -> dict[str, int]:
        """The least `width` and `height` in CSS pixels, and what else its module sizes it by."""

    def hit(self, display: Display, target: int, press: Press) -> Hit:
        """What a press fell on. Raises `RefusedError` if it is impossible on this display."""
        if not isinstance(press, int) or press >= len(display.things):
            raise RefusedError("There is no such picture.")
        return Hit(press)

    def press_on(self, display: Display, thing: int, draw: Callable[[], float]) -> Press:
        """A simulated press. `draw` gives random numbers from 0 to 1."""
        return thing

    def chance(self, display: Display, target: int) -> float:
        """How often a blind guess is right."""
        return 1 / len(display.things)

    def risks(self, display: Display, target: int) -> Iterator[tuple[str, str]]:
        """Topics of `cautions` that apply to an item, each with any details."""
        own = display.things[target]
        if any(
            other.picture == own.picture or (other.label and other.label == own.label)
            for other in display.things
            if other is not own
        ):
            yield "twins", ""


def label_of(entity: Entity) -> str:
    return ", ".join(map(str, sorted(without_location(entity.properties))))
