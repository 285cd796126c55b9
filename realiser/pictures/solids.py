"""Simple shapes in space. x runs across a model, y up from the floor, and z to its front."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import cos, radians, sin
from typing import Literal

type Point = tuple[float, float, float]
type Span = tuple[float, float]
type Outline = Sequence[tuple[float, float]]
type Axis = Literal["x", "y", "z"]


@dataclass(frozen=True, slots=True)
class Solid:
    """A convex body between two rings of equally many points. `tint` lightens or darkens it."""

    rings: tuple[Sequence[Point], Sequence[Point]]
    tint: float = 0


@dataclass(frozen=True, slots=True)
class Plate:
    """Flat shapes without thickness, such as the blades of a fan. `weight` is their edge's."""

    rings: Sequence[Sequence[Point]]
    tint: float = 0
    weight: float = 1


@dataclass(frozen=True, slots=True)
class Wire:
    """Lines, `weight` times as thick as an outline."""

    rings: Sequence[Sequence[Point]]
    weight: float = 1


type Part = Solid | Plate | Wire


def placed(outline: Outline, axis: Axis, at: float) -> list[Point]:
    """Stand an outline across an axis. It holds (z, y) for x, (x, z) for y and (x, y) for z."""
    return [{"x": (at, v, u), "y": (u, at, v), "z": (u, v, at)}[axis] for u, v in outline]


def prism(outline: Outline, axis: Axis, span: Span, tint: float = 0) -> Solid:
    return taper(outline, outline, axis, span, tint)


def taper(first: Outline, last: Outline, axis: Axis, span: Span, tint: float = 0) -> Solid:
    return Solid((placed(first, axis, span[0]), placed(last, axis, span[1])), tint)


def box(x: Span, y: Span, z: Span, tint: float = 0) -> Solid:
    return prism(rectangle(x, y), "z", z, tint)


def rectangle(u: Span, v: Span) -> Outline:
    return [(u[0], v[0]), (u[1], v[0]), (u[1], v[1]), (u[0], v[1])]


def arch(u: Span, v: Span, radius: float) -> Outline:
    """Return a rectangle whose upper corners are round."""
    return [
        (u[0], v[0]),
        (u[1], v[0]),
        *arc(u[1] - radius, v[1] - radius, radius, range(0, 91, 30)),
        *arc(u[0] + radius, v[1] - radius, radius, range(90, 181, 30)),
    ]


def circle(u: float, v: float, radius: float, corners: int = 18) -> Outline:
    return arc(u, v, radius, (360 * corner / corners for corner in range(corners)))


def arc(u: float, v: float, radius: float, degrees: Iterable[float]) -> Outline:
    return [(u + radius * cos(radians(d)), v + radius * sin(radians(d))) for d in degrees]


def pair(inner: float, outer: float) -> tuple[Span, Span]:
    """Return a span and its mirror image, for the two arms or legs of a model."""
    return (-outer, -inner), (inner, outer)
