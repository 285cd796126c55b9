"""One photograph, in which people press on the thing itself. Regions never leave the server."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import sqrt
from typing import Any, ClassVar
from warnings import catch_warnings

from ...errors import InputError
from ...frozen.display import MOST_SIDE, Display, Thing
from ...generation.scene import Entity, Item, Scene
from .base import DisplayKind, Hit, Press, RefusedError, label_of
from .workbench import Workbench
lazy from ...files.pictures.masks import mask_of_picture, mask_of_segmentation
lazy from ...files.pictures.photographs import ShownPhotograph, checked_photograph

# These two are shares of the picture's longer side.
TOLERANCE = 0.01
SMALLEST_TARGET = 0.02  # the side of a square of its area: 13 pixels of 640
LARGEST_TARGET = 0.9  # of the picture's area
OVERHANG_PX = 2  # rounding leaves many a box a little over the edge
LEAST_PX = {"width": 300, "height": 170}  # a small phone has this, held either way
THREADS = 3  # each may hold a photograph of several hundred megabytes


class PhotographWithRegions(DisplayKind):
    instruction = "step_point"
    seen_once = True
    cautions: ClassVar[Mapping[str, str]] = {
        "outside": "These items' photographs have regions that reach outside them. Look at Scenes: "
        "a box is x, y, width and height in pixels, and not two corners.",
        "small": f"These targets are too small to hit: under {SMALLEST_TARGET:.0%} of the "
        "picture's longer side across. Leave them out of the corpus or the outputs.",
        "large": "These targets fill nearly all of their pictures, so any press is right. In a "
        "mask picture, the background must be black or transparent.",
        "turned": "These items' photographs carry an EXIF rotation. Look at Scenes to see that the "
        "regions lie on their things.",
    }

    def suits(self, scene: Scene) -> bool:
        return scene.photograph is not None

    def build(self, items: Sequence[Item], bench: Workbench) -> dict[str, Display]:
        if bench.folder is None:
            raise InputError("The photographs were not found. Name their folder with --pictures.")
        by_file = defaultdict[str, list[Item]](list)
        for item in items:
            by_file[item.scene.photograph.file if item.scene.photograph else ""].append(item)
        displays, problems = {}, []

        def prepared(photograph: tuple[str, bytes]) -> tuple[str, ShownPhotograph | InputError]:
            file, data = photograph
            stated = by_file[file][0].scene.photograph
            try:
                return file, checked_photograph(file, data, stated and stated.size)
            except InputError as error:
                return file, error

        # Pillow lets other threads run. Each swaps the warning filters, so those are restored here.
        with catch_warnings(action="ignore"), ThreadPoolExecutor(THREADS) as pool:
            for file, shown in pool.map(prepared, bench.folder.read(by_file), buffersize=THREADS):
                try:
                    if isinstance(shown, InputError):
                        raise shown
                    display = _display(by_file[file], file, shown, bench)
                    displays |= {item.id: display for item in by_file[file]}
                except InputError as error:
                    problems += error.problems
        if problems:
            raise InputError(*problems)
        return displays

    def in_browser(self, display: Display) -> dict[str, Any]:
        return {"picture": display.backdrop, "width": display.width, "height": display.height}

    def screen_needs(self, displays: Sequence[Display]) -> dict[str, int]:
        return LEAST_PX

    def hit(self, display: Display, target: int, press: Press) -> Hit:
        """The target, on it or near it, whatever else is there. Otherwise the smallest region
        under the press: a cup rather than its table."""
        if isinstance(press, int) or press[0] > display.width or press[1] > display.height:
            raise RefusedError("There is no such point in the picture.")
        distance = round(display.distance(target, *press), 2)
        if distance <= display.tolerance:
            return Hit(target, distance)
        under = [at for at in range(len(display.things)) if display.covers(at, *press)]
        return Hit(min(under, key=display.area, default=None), distance)

    def press_on(self, display: Display, thing: int, draw: Callable[[], float]) -> Press:
        left, top, width, height = display.things[thing].box
        if spans := display.spans(thing):
            left, top, bottom = spans[int(draw() * len(spans))]
            width, height = 1, bottom - top
        return round(left + draw() * width, 1), round(top + draw() * height, 1)

    def chance(self, display: Display, target: int) -> float:
        return min(1, display.area(target) / (display.width * display.height))

    def risks(self, display: Display, target: int) -> Iterator[tuple[str, str]]:
        yield from display.remarks.items()
        across = sqrt(display.area(target))
        if across < SMALLEST_TARGET * max(display.width, display.height):
            yield "small", f"{across:.0f} pixels across, in {display.width} by {display.height}"
        elif self.chance(display, target) > LARGEST_TARGET:
            yield "large", ""


def _display(items: Sequence[Item], file: str, shown: ShownPhotograph, bench: Workbench) -> Display:
    """The one display of these items, which share the photograph `file`."""
    scene = items[0].scene
    width, height = shown.size
    if max(shown.size) > MOST_SIDE:
        raise InputError(f"{file}: it is over {MOST_SIDE:,} pixels wide or high.")
    entities = sorted(scene.entities, key=lambda entity: entity.id)
    things = [one for entity in entities if (one := _thing(entity, file, shown.size, bench))]
    if lost := [item for item in items if all(one.id != item.scene.target.id for one in things)]:
        raise InputError(
            *(
                f"Item {item.id}: its region is empty, or lies outside {file}, which is {width} by "
                f"{height} pixels."
                for item in lost
            )
        )
    outside = ", ".join(entity.id for entity in entities if _overhangs(entity, width, height))
    remarks = {"outside": outside and f"{outside} over the edge", "turned": shown.turned}
    return Display(
        kind="photograph",
        scene=scene.id,
        domain=scene.domain,
        width=width,
        height=height,
        things=things,
        backdrop=bench.keep(shown.picture),
        tolerance=round(TOLERANCE * max(width, height), 2),
        remarks={topic: words for topic, words in remarks.items() if words},
    )


def _thing(entity: Entity, file: str, size: tuple[int, int], bench: Workbench) -> Thing | None:
    """The part of an entity's region that is in the picture: its mask, or else its box."""
    assert entity.region and bench.folder
    region, mask = entity.region, None
    try:
        if region.mask_picture:
            [(name, data)] = bench.folder.read([region.mask_picture])
            mask = mask_of_picture(name, data, size)
        elif region.segmentation is not None:
            mask = mask_of_segmentation(region.segmentation, size)
    except InputError as error:
        raise InputError(f"{file}, region {entity.id}: {error}") from None
    if mask:
        return Thing(id=entity.id, label=label_of(entity), box=mask.box, mask=mask.packed)
    x, y, width, height = region.box or (0, 0, 0, 0)
    left, top, right, bottom = (
        max(x, 0),
        max(y, 0),
        min(x + width, size[0]),
        min(y + height, size[1]),
    )
    if left >= right or top >= bottom:
        return None
    return Thing(id=entity.id, label=label_of(entity), box=(left, top, right - left, bottom - top))


def _overhangs(entity: Entity, width: int, height: int) -> bool:
    x, y, across, down = (entity.region and entity.region.box) or (0, 0, 0, 0)
    return max(-x, -y, x + across - width, y + down - height) > OVERHANG_PX
