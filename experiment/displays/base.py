"""What a kind of display has to do. Its browser module is static/participant/displays/NAME.js."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from ...files.finding import MediaFolder
from ...files.pictures.picture import Picture
from ...files.sounds import Sound
from ...frozen.base import short_hash
from ...frozen.display import Display
from ...generation.scene import Entity, Item, Scene, without_location

Press = int | tuple[float, float]  # an index of the display's things, or a point in its frame


class RefusedError(Exception):
    """A response that no participant's browser could have sent. Nothing is stored."""


class Hit(NamedTuple):
    thing: int | None  # None where there is nothing
    distance: float | None = None  # from the target, if the press was a point


class Workbench:
    """What displays are made with. It collects the pictures that they show, and recordings."""

    def __init__(self, folder: MediaFolder | None, seed: int, *, varies: bool = True) -> None:
        self.folder, self.seed = folder, seed
        self.varies = varies  # whether a scene that comes again is drawn differently
        self.pictures: dict[str, bytes] = {}

    def keep(self, picture: Picture | Sound) -> str:
        """Returns the name under which it will be served."""
        name = short_hash(picture.data) + picture.suffix
        self.pictures[name] = picture.data
        return name


class DisplayKind(ABC):
    instruction = "step_pick"  # the message that tells participants how to answer
    seen_once = False  # whether a design keeps people from meeting a scene again
    cautions: ClassVar[Mapping[str, str]] = {}  # what `check` says about each topic of `risks`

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

    @abstractmethod
    def hit(self, display: Display, target: int, press: Press) -> Hit:
        """What a press fell on. Raises `RefusedError` if it is impossible on this display."""

    @abstractmethod
    def press_on(self, display: Display, thing: int, draw: Callable[[], float]) -> Press:
        """A simulated press. `draw` gives random numbers from 0 to 1."""

    def chance(self, display: Display, target: int) -> float:
        """How often a blind guess is right."""
        return 1 / len(display.things)

    def risks(self, display: Display, target: int) -> Iterator[tuple[str, str]]:
        """Topics of `cautions` that apply to an item, each with any details."""
        return (
            (topic, words) for topic, words in display.remarks.items() if topic in self.cautions
        )


def label_of(entity: Entity) -> str:
    return ", ".join(map(str, sorted(without_location(entity.properties))))
