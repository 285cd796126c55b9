"""A model seen in perspective from a little above, shaded, and painted from back to front."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import combinations
from math import cos, hypot, radians, sin
from statistics import fmean

from .markup import SIDE, group, path, shade
from .solids import Part, Plate, Point, Solid, Wire

type Spot = tuple[float, float]

DISTANCE = 420  # from the eye to the model, which is about 100 units tall or wide
AIM = 45  # the height that the eye looks at
LIGHT = (-0.22, 0.84, 0.5)  # as the viewer stands: from above, the front and slightly the left
GRID = 4  # steps a pixel: coordinates are whole numbers, which keeps files small
OUTLINE = 5  # in grid steps
INK = -0.62  # the shade of outlines and wires


@dataclass(frozen=True, slots=True)
class View:
    """A model turned on its spot, in degrees."""

    turn: float  # 0 faces the viewer, and 90 the viewer's right
    tilt: float  # how far the viewer looks down

    def turned(self, point: Point, sign: int = 1) -> Point:
        x, y, z = point
        angle = radians(sign * self.turn)
        return x * cos(angle) + z * sin(angle), y, z * cos(angle) - x * sin(angle)

    @property
    def eye(self) -> Point:
        """Where the viewer is, in the model's own space."""
        tilt = radians(self.tilt)
        return self.turned((0, AIM + DISTANCE * sin(tilt), DISTANCE * cos(tilt)), -1)

    def spot(self, point: Point) -> Spot:
        x, y, z = self.turned(point)
        tilt = radians(self.tilt)
        up = (y - AIM) * cos(tilt) - z * sin(tilt)
        nearness = DISTANCE / (DISTANCE - (y - AIM) * sin(tilt) - z * cos(tilt))
        return x * nearness, -up * nearness

    def bounds(self, parts: Iterable[Part]) -> tuple[Spot, float]:
        """Return the middle of the model's image, and its longer side."""
        xs, ys = zip(*(self.spot(point) for part in parts for point in _points(part)), strict=True)
        middle = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2
        return middle, max(max(xs) - min(xs), max(ys) - min(ys))


def paint(parts: Sequence[Part], view: View, colour: str, scale: float) -> str:
    """Return a model's image as SVG, centred, at `scale` pixels a unit."""
    middle, _ = view.bounds(parts)

    def trace(spots: Iterable[Spot]) -> str:
        steps = (
            round(GRID * (SIDE / 2 + (spot[axis] - middle[axis]) * scale))
            for spot in spots
            for axis in (0, 1)
        )
        return "M" + " ".join(map(str, steps))

    def traced(rings: Iterable[Sequence[Point]], end: str = "Z") -> str:
        return "".join(trace(map(view.spot, ring)) + end for ring in rings)

    elements = []
    for part in _back_to_front(parts, view.eye):
        if isinstance(part, Wire):
            elements.append(path(traced(part.rings, ""), stroke_width=OUTLINE * part.weight))
        elif isinstance(part, Plate):
            fill, width = shade(colour, part.tint), OUTLINE * part.weight
            elements.append(path(traced(part.rings), fill=fill, stroke_width=width))
        else:
            # The faces cover the inner half of the silhouette's stroke, and leave an outline.
            tinted = shade(colour, part.tint)
            silhouette = trace(_hull(map(view.spot, _points(part)))) + "Z"
            elements.append(path(silhouette, fill=tinted, stroke_width=2 * OUTLINE))
            faces = _lit_faces(part, view).items()
            shaded = (path(traced(rings), fill=shade(tinted, light)) for light, rings in faces)
            elements.append(group(*shaded, stroke="none"))
    return group(
        *elements, transform=f"scale({1 / GRID})", stroke=shade(colour, INK), stroke_width=OUTLINE
    )


def _points(part: Part) -> list[Point]:
    return [point for ring in part.rings for point in ring]


def _back_to_front(parts: Sequence[Part], eye: Point) -> list[Part]:
    """Order parts by the planes between their bounding boxes, which must not overlap.

    Of two parts, the one on the eye's side of every such plane may hide the other.
    """
    boxes = [[(min(c), max(c)) for c in zip(*_points(part), strict=True)] for part in parts]
    hides: dict[int, list[int]] = {index: [] for index in range(len(parts))}
    for a, b in combinations(hides, 2):
        a_is_nearer = set()
        for (a_low, a_high), (b_low, b_high), at in zip(boxes[a], boxes[b], eye, strict=True):
            if a_high <= b_low:
                a_is_nearer |= {at < a_high, at < b_low}
            elif b_high <= a_low:
                a_is_nearer |= {at > a_low, at > b_high}
        if a_is_nearer == {True}:
            hides[a].append(b)
        elif a_is_nearer == {False}:
            hides[b].append(a)
    return [parts[index] for index in TopologicalSorter(hides).static_order()]


def _lit_faces(solid: Solid, view: View) -> dict[float, list[Sequence[Point]]]:
    """Return the faces that the viewer sees, by how much lighter or darker they look."""
    first, last = solid.rings
    sides = [(first[i - 1], first[i], last[i], last[i - 1]) for i in range(len(first))]
    centre = _mean(_points(solid))
    faces: dict[float, list[Sequence[Point]]] = {}
    for face in (first, last, *sides):
        normal = _outward_normal(face, centre)
        if _dot(normal, _minus(view.eye, face[0])) > 0:
            light = 0.5 * (_dot(view.turned(normal), LIGHT) - 0.55)
            faces.setdefault(round(max(light, -0.36) * 16) / 16, []).append(face)
    return faces


def _outward_normal(face: Sequence[Point], centre: Point) -> Point:
    middle = _mean(face)
    (a, b, c), (d, e, f) = _minus(face[0], middle), _minus(face[1], middle)
    x, y, z = b * f - c * e, c * d - a * f, a * e - b * d
    length = hypot(x, y, z) * (1 if _dot((x, y, z), _minus(middle, centre)) > 0 else -1)
    return x / length, y / length, z / length


def _hull(spots: Iterable[Spot]) -> list[Spot]:
    """Return the corners of the convex hull, by Andrew's monotone chain."""

    def half(ordered: Iterable[Spot]) -> list[Spot]:
        chain: list[Spot] = []
        for x, y in ordered:
            while len(chain) > 1:
                (x0, y0), (x1, y1) = chain[-2:]
                if (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0):
                    break
                chain.pop()
            chain.append((x, y))
        return chain[:-1]

    ordered = sorted(spots)
    return half(ordered) + half(reversed(ordered))


def _mean(points: Sequence[Point]) -> Point:
    x, y, z = map(fmean, zip(*points, strict=True))
    return x, y, z


def _minus(a: Point, b: Point) -> Point:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
