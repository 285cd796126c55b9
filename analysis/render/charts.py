"""Charts that several reports share."""

from collections.abc import Iterable
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .figures import BLUE, GREY, INK, PALE_BLUE, WIDTH

LONGEST_LABEL = 32
MOST_LETTERS = 20
LABEL_SIZE = 7.5  # points


def rows_height(rows: int) -> float:
    """The height in inches of a chart with a row per system."""
    return 0.75 + 0.2 * max(rows, 3)


def label_rows(axes: Axes, names: Iterable[object]) -> np.ndarray:
    """Name the rows from the top down, and return their heights."""
    labels = [short_label(name) for name in names]
    rows = np.arange(len(labels))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    # Plain text draws several times faster than ticks.
    axes.set_yticks([])
    for row, label in enumerate(labels):
        axes.text(-0.012, row, label, transform=axes.get_yaxis_transform(), ha="right", va="center")
    axes.spines["left"].set_visible(False)
    return rows


def means_with_letters(axes: Axes, means: pd.DataFrame) -> None:
    """A row per system, from the columns system, mean, low, high and (optionally) letters."""
    rows = label_rows(axes, means["system"])
    across = axes.get_yaxis_transform()
    axes.hlines(rows, 0, 1, transform=across, color=GREY, linewidth=0.3, linestyle=(0, (1, 6)))
    axes.hlines(rows, means["low"], means["high"], color=PALE_BLUE, linewidth=4)
    axes.plot(means["mean"], rows, "o", color=BLUE)
    for row, letters in enumerate(means.get("letters", ())):
        letters = letters if len(letters) <= MOST_LETTERS else "(see the table)"
        axes.text(1.015, row, letters, transform=across, va="center")


def labelled_scatter(axes: Axes, x: ArrayLike, y: ArrayLike, labels: Iterable[object]) -> None:
    """Named points. Each name goes to the nearest spot that covers no point and no other name."""
    points = np.column_stack([x, y]).astype(float)
    axes.plot(*points.T, "o", color=BLUE)
    axes.margins(0.12)
    # The layout is still to come, so work in points on an estimate of the axes' size.
    share = np.array(axes.get_position().size) / 0.775  # of the space that a lone axes takes
    size = 72 * (share * (WIDTH, axes.figure.bbox.height / axes.figure.dpi) - (0.75, 0.7))
    low, high = np.transpose([axes.get_xlim(), axes.get_ylim()])
    places = (points - low) / (high - low) * size
    taken = np.column_stack([places, np.full((len(places), 2), 3.5)])  # centres and half sizes
    ways = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)]
    steps = np.array([(gap, *way) for gap, way in product(range(4, 70, 8), ways)])
    for point, place, label in zip(points, places, map(short_label, labels), strict=True):
        half = np.array([0.32 * len(label), 0.6]) * LABEL_SIZE
        centres = place + steps[:, 1:] * (half + steps[:, :1])
        overlap = np.clip(half + taken[:, 2:] - np.abs(centres[:, None] - taken[:, :2]), 0, None)
        outside = ((centres < half) | (centres > size - half)).any(axis=1)
        best = int(np.argmin(overlap.prod(axis=2).sum(axis=1) + 1e3 * outside))
        taken = np.vstack([taken, [*centres[best], *half]])
        gap, right, up = steps[best]
        leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.4, "shrinkA": 0, "patchA": None}
        axes.annotate(
            label,
            tuple(point),
            (gap * right, gap * up),
            textcoords="offset points",
            ha=("center", "left", "right")[right],
            va=("center", "bottom", "top")[up],
            size=LABEL_SIZE,
            color=INK,
            arrowprops=leader | {"relpos": ((1 - right) / 2, (1 - up) / 2)} if gap > 4 else None,
        ).set_in_layout(False)


def short_label(name: object) -> str:
    label = " ".join(str(name).split())
    return label if len(label) <= LONGEST_LABEL else f"{label[:18]}…{label[-13:]}"
