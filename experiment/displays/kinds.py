"""Every kind of display by name. A new one takes a line here, and one in run.js."""

from ...frozen.design import Design
from ...generation.scene import Scene
from .base import DisplayKind
from .grid import Grid
from .photograph import PhotographWithRegions

DISPLAYS: dict[str, DisplayKind] = {
    "photograph": PhotographWithRegions(),
    "grid": Grid(),
}


def kind_for(scene: Scene) -> DisplayKind:
    """The first that suits it."""
    return next(kind for kind in DISPLAYS.values() if kind.suits(scene))


def screen_needs(design: Design) -> dict[str, int]:
    """What the screen must have room for. The consent page and the trials go by the same figures,
    and one scale serves everyone's trials."""
    needs = DISPLAYS[design.display_kind].screen_needs(design.displays)
    return needs | {"longestPhrase": design.longest_phrase}
