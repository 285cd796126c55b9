"""Masks, read from COCO's packed run lengths without unpacking them into pixels.

A server judges presses with these, so they need no NumPy, and cost little for any size of picture.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from ...errors import InputError

Span = tuple[int, int, int]  # a column, the first row in it, and the row after the last
MOST_BITS = 35  # of one run's length


def run_lengths(packed: str) -> list[int]:
    """Lengths of background and of mask in turn, down each column from the left.

    A letter holds five bits, the lowest first, and a sixth that says whether more follow. Numbers
    are signed, and from the fourth on they are differences from the run of the same kind before.
    """
    runs: list[int] = []
    value = bits = 0
    for code in packed.encode():
        value |= ((code - 48) & 31) << bits
        bits += 5
        if not 48 <= code < 112 or bits > MOST_BITS:
            raise InputError("a mask's run lengths are damaged.")
        if not (code - 48) & 32:
            value -= (value >> (bits - 1)) << bits
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = bits = 0
    return runs


def require_filling(runs: list[int], width: int, height: int) -> None:
    if sum(runs) != width * height or min(runs) < 0:
        raise InputError(f"a mask's run lengths do not fill {width} by {height} pixels.")


@lru_cache(maxsize=64)
def spans_of(packed: str, width: int, height: int) -> list[Span]:
    """The mask's pixels, in order."""
    runs = run_lengths(packed)
    require_filling(runs, width, height)
    spans, end = [], 0
    for gap, length in zip(runs[::2], runs[1::2], strict=False):
        start, end = end + gap, end + gap + length
        while start < end:
            column, top = divmod(start, height)
            spans.append((column, top, min(height, top + end - start)))
            start += height - top
    return spans


def outline_of(spans: Iterable[Span]) -> str:
    """The edge of a mask, as an SVG path of loose strokes."""
    strokes, corners = [], defaultdict[int, list[int]](list)
    for column, top, bottom in spans:
        strokes.append(f"M{column} {top}h1M{column} {bottom}h1")
        corners[column] += top, bottom
        corners[column + 1] += top, bottom
    for x, rows in corners.items():
        rows.sort()  # between each pair, only one of the two columns is filled
        strokes += [f"M{x} {a}V{b}" for a, b in zip(rows[::2], rows[1::2], strict=True) if a < b]
    return "".join(strokes)
