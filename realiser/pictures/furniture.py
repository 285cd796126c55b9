"""The four kinds of furniture as models in space, each with a front that is unlike its back.

No two parts of a model may have overlapping bounding boxes: these decide what hides what.
"""

from collections.abc import Iterator
from functools import cache
from math import sin

from .markup import SIDE, shade
from .projection import View, paint
from .solids import (
    Part,
    Plate,
    Point,
    Solid,
    Wire,
    arc,
    arch,
    box,
    circle,
    pair,
    placed,
    prism,
    rectangle,
    taper,
)

COLOURS = {"red": "#dc2420", "green": "#22a338", "blue": "#2160e0", "grey": "#8e8e8e"}
# Sides stop short of a full profile, so that the front of a desk or a fan stays in sight. Backs
# are a little off centre: seen squarely, a sofa or a desk is only a slab.
VIEWS = {
    "front": View(turn=0, tilt=24),
    "back": View(turn=166, tilt=22),
    "left": View(turn=-65, tilt=19),
    "right": View(turn=65, tilt=19),
}
# Changes of turn, tilt and tint, too small to change what a thing is called.
POSES = ((0, 0, 0), (-6, 6, 0.08), (6, -5, -0.1), (5, 7, -0.06), (-5, -6, 0.06), (0, 10, -0.12))
SIZES = {"large": 0.94, "small": 0.94 * 0.55}  # as a share of the picture's side

PALE, CUSHION, DEEP = 0.72, 0.14, -0.4  # tints of an object's own colour
FAN_HEIGHT = 66  # of its axle


def _chair() -> Iterator[Part]:
    for x in pair(20, 26):
        yield box(x, (0, 40), (17, 23), -0.1)
        yield box(x, (0, 40), (-25, -19), -0.1)
        yield box(x, (45, 84), (-25, -19), -0.06)
        yield box(x, (14, 18), (-19, 17), -0.1)
    yield box((-26, 26), (40, 45), (-25, 25))
    yield prism(arch((-17, 25), (45, 52), 6), "x", (-25, 25), CUSHION)
    for x in pair(4, 12):
        yield box(x, (45, 84), (-24, -21), -0.16)
    yield prism(arch((-26, 26), (84, 100), 8), "z", (-25, -19), -0.06)


def _sofa() -> Iterator[Part]:
    # The arms stand out beside the back, so that it is still a sofa from behind.
    yield box((-43, 43), (8, 20), (-18, 25), -0.08)
    yield prism(arch((-43, 43), (8, 60), 10), "z", (-28, -18), -0.1)
    for x in pair(43, 58):
        yield prism(arch(x, (8, 41), 7), "z", (-26, 27))
    for x in pair(47, 54):
        for z in pair(18, 25):
            yield box(x, (0, 8), z, DEEP)
    for x in pair(0, 43):
        yield prism(arch((-18, 28), (20, 31), 5), "x", x, CUSHION)
        yield prism(arch(x, (31, 63), 10), "z", (-18, -9), CUSHION)


def _desk() -> Iterator[Part]:
    # The pigeonholes and the drawers show the direction when the desk is seen from the side.
    for left, right in pair(23, 54):
        yield box((left, right), (0, 55), (-25, 25), -0.06)
        for y in (4, 21, 38):
            yield box((left + 3, right - 3), (y, y + 14), (25, 28), CUSHION)
            handle = rectangle((left + 9, right - 9), (y + 5, y + 9))
            yield Plate([placed(handle, "z", 29)], 0.9)
    yield box((-23, 23), (13, 55), (-25, -23), -0.14)
    yield box((-59, 59), (55, 60), (-27, 29))
    yield box((-42, 42), (60, 76), (-27, -15))
    holes = [rectangle((x, x + 24), (62, 73)) for x in (-39, -12, 15)]
    yield Plate([placed(hole, "z", -15) for hole in holes], DEEP)
    yield Plate([placed(rectangle((-13, 13), (-2, 24)), "y", 60)], 0.92)
    lines = [[(-8, z), (8, z)] for z in (5, 11, 17)]
    yield Wire([placed(line, "y", 60.5) for line in lines], 0.6)


def _fan() -> Iterator[Part]:
    height, radius = FAN_HEIGHT, 36

    def ring(size: float, z: float, corners: int = 14) -> list[Point]:
        return placed(circle(0, height, size, corners), "z", z)

    def guard(rim: float, bulge: float) -> Wire:
        bend = ring(radius * 0.7, rim + 0.6 * bulge)
        spokes = zip(ring(radius, rim), bend, ring(7, rim + bulge), strict=True)
        return Wire(list(spokes), 0.5)

    yield taper(circle(0, -9, 26), circle(0, -9, 23), "y", (0, 6))
    for x in (-10, 0, 10):
        yield box((x - 3, x + 3), (6, 8), (1, 8), PALE)
    yield box((-4.5, 4.5), (6, height - 17), (-22, -14), -0.1)
    yield Solid((ring(14, -37), ring(17, -8)), -0.2)
    vents = [[(-w, height + y), (w, height + y)] for w, y in ((6, -8), (9, -3), (9, 3), (6, 8))]
    yield Wire([placed(vent, "z", -37) for vent in vents], 1.6)
    yield guard(-1, -6)
    petal = [(5, -40), (16, -36), (25, -31), (30, -20), (32, -4), (31, 12), (27, 23), (17, 26)]
    blades = [
        [arc(0, height, reach, [turn + degrees])[0] for reach, degrees in petal]
        for turn in (45, 135, 225, 315)
    ]
    # A pale disc between two copies of the blades hides the clutter on the fan's far side.
    yield Plate([ring(radius, 0, 28)], 0.9, weight=2.4)
    for z in (-0.5, 0.5):
        yield Plate([placed(blade, "z", z) for blade in blades], 0.05)
    yield guard(1, 9)
    yield Solid((ring(9, 10), ring(7, 13)), PALE)


def _breeze() -> Wire:
    """Return wavy lines of air, without which a small fan's direction is easy to misread."""
    waves = [
        [(z, FAN_HEIGHT + rise * (1 + z / 70) + 2 * sin(z / 3)) for z in range(22, 59, 3)]
        for rise in (-13, 0, 13)
    ]
    return Wire([placed(wave, "x", 0) for wave in waves], 1.8)


MODELS = {"chair": _chair, "sofa": _sofa, "desk": _desk, "fan": _fan}
VALUES = {"type": MODELS, "colour": COLOURS, "orientation": VIEWS, "size": SIZES}


@cache
def draw_furniture(kind: str, colour: str, orientation: str, size: str, pose: int = 0) -> str:
    turn, tilt, tint = POSES[pose]
    usual = VIEWS[orientation]
    parts, view = list(MODELS[kind]()), View(usual.turn + turn, usual.tilt + tilt)
    if kind == "fan" and orientation in ("left", "right"):
        parts.append(_breeze())
    _, extent = view.bounds(parts)
    return paint(parts, view, shade(COLOURS[colour], tint), SIDE * SIZES[size] / extent)
