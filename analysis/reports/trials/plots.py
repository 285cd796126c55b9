"""The report's figures. Each is drawn from a summary, so its cost does not grow with the trials."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...render.charts import label_rows, labelled_scatter, means_with_letters, rows_height
from ...render.figures import BLUE, COLOURS, INK, PALE_BLUE, VERMILION, Plot
from ...render.numbers import percent
from .measures import TIME, Measure

THOUSANDS = "{x:,g}"
TIME_AXIS = "Mean identification time (ms)"


def _round_ticks() -> MaxNLocator:
    return MaxNLocator(7, steps=[1, 2, 2.5, 5, 10])


def _percentage(share: float, _position: float) -> str:
    return f"{100 * share:zg}"


def measure_axis(axis: Axis, measure: Measure) -> None:
    axis.set_major_locator(_round_ticks())
    axis.set_major_formatter(_percentage if measure.format is percent else THOUSANDS)


def means_plot(name: str, caption: str, means: pd.DataFrame, measure: Measure, kind: str) -> Plot:
    """`kind` says on the axis what the means are, as a figure can lose its caption."""

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel=f"{measure.title} ({measure.unit}): {kind}")
        means_with_letters(axes, means)
        measure_axis(axes.xaxis, measure)

    return Plot(name, caption, draw, rows_height(len(means)))


def distribution_plot(trials: pd.DataFrame, measure: Measure, noun: str) -> Plot:
    logs = pd.Series(np.log(trials[measure.column])).dropna()
    groups = logs.groupby(trials["system"][logs.index], observed=True)
    systems = groups.median().sort_values(kind="stable").index
    samples = [logs[groups.groups[name]] for name in systems]
    marks = np.exp([sample.quantile([0.05, 0.25, 0.5, 0.75, 0.95]) for sample in samples]).T
    # A few stray times must not squeeze everything else into a corner.
    low, high = logs.quantile([0.001, 0.999]) + np.array([-0.15, 0.15])
    edges = np.linspace(low, high, 121)
    centres = np.exp((edges[1:] + edges[:-1]) / 2)

    def outline(row: int, values: pd.Series) -> np.ndarray:
        # A histogram blurred by Silverman's bandwidth: a kernel density in constant time.
        bandwidth = max(1.06 * values.std(ddof=0) * len(values) ** -0.2, edges[1] - edges[0])
        kernel = np.exp(-0.5 * (np.log(centres[:, None] / centres) / bandwidth) ** 2)
        density = kernel @ np.histogram(values, edges)[0]
        half = 0.44 * density / max(density.max(), 1e-9)
        return np.column_stack([[*centres, *centres[::-1]], [*(row + half), *(row - half)[::-1]]])

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel=f"{measure.title} (ms, logarithmic scale)")
        axes.set(xscale="log", xlim=np.exp([low, high]))
        rows = label_rows(axes, systems)
        shapes = [outline(row, sample) for row, sample in enumerate(samples)]
        axes.add_collection(PolyCollection(shapes, color=PALE_BLUE, linewidth=0), autolim=False)
        axes.hlines(rows, marks[0], marks[4], color=BLUE, linewidth=0.8)
        axes.hlines(rows, marks[1], marks[3], color=BLUE, linewidth=3.5)
        axes.plot(marks[2], rows, "o", color="white", markeredgecolor=INK, markersize=4)
        steps = (1, 2, 5) if high - low > 3 else (1, 1.5, 2, 3, 5, 7)
        ticks = [step * 10**power for power in range(9) for step in steps]
        axes.minorticks_off()
        axes.set_xticks([tick for tick in ticks if low <= np.log(tick) <= high])
        axes.xaxis.set_major_formatter(THOUSANDS)

    caption = (
        f"The observed distribution of {measure.noun} for each {noun}. Dots are medians; thick "
        "lines hold the middle 50% of the trials, and thin lines the middle 90%."
    )
    return Plot(f"{measure.column}_distribution", caption, draw, rows_height(len(systems)) * 1.15)


def against_time_plot(name: str, caption: str, systems: pd.DataFrame, x: str, label: str) -> Plot:
    """Each system's mean time against its mean of column `x`."""
    known = systems.dropna(subset=[x, TIME.column])

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel=label, ylabel=TIME_AXIS)
        labelled_scatter(axes, known[x], known[TIME.column], known["system"])
        axes.xaxis.set_major_locator(_round_ticks())
        axes.yaxis.set_major_locator(_round_ticks())
        axes.yaxis.set_major_formatter(THOUSANDS)
        if x == "success":
            axes.xaxis.set_major_formatter(_percentage)
        axes.set_xticks([t for t in axes.get_xticks() if _possible(t, *axes.get_xlim())])

    return Plot(name, caption, draw, 3.8)


def _possible(share: float, low: float, high: float) -> bool:
    return max(low, 0) - 1e-9 <= share <= min(high, 1) + 1e-9


def practice_plot(blocks: pd.DataFrame) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel="Trial", ylabel=TIME_AXIS)
        middle = (blocks["first"] + blocks["last"]) / 2
        axes.fill_between(middle, blocks["low"], blocks["high"], color=PALE_BLUE, lw=0, alpha=0.6)
        axes.plot(middle, blocks["mean"], "o-", color=BLUE)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(_round_ticks())
        axes.yaxis.set_major_formatter(THOUSANDS)

    caption = (
        "Observed identification time over a session, with a 95% interval across participants."
    )
    return Plot("practice", caption, draw, 2.6)


def failures_plot(systems: pd.Series, shares: Mapping[str, pd.Series], noun: str) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel="Trials (%)")
        _stacked(axes, systems, shares, (VERMILION, BLUE, COLOURS[4], PALE_BLUE, "#555555"))
        axes.set_xlim(left=0)

    caption = f"Each {noun}'s failures by kind, as observed."
    return Plot("failures", caption, draw, rows_height(len(systems)) + 0.2)


def _stacked(
    axes: Axes, names: pd.Series, parts: Mapping[str, pd.Series], colours: Sequence[str]
) -> None:
    """A bar for each name, made of its shares."""
    rows, left = label_rows(axes, names), np.zeros(len(names))
    for (label, share), colour in zip(parts.items(), colours, strict=False):
        right = left + share.to_numpy()
        axes.hlines(rows, left, right, color=colour, linewidth=9, label=label)
        left = right
    axes.xaxis.set_major_locator(_round_ticks())
    axes.xaxis.set_major_formatter(_percentage)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=5, borderaxespad=0, handlelength=1)


def clicks_plot(items: pd.DataFrame) -> Plot:
    """What was chosen on each of `items`: the target, its strongest rival, or something else."""
    parts = {"The target": 1 - items["error"]}
    if "rival_share" in items:
        parts["The most chosen distractor"] = items["rival_share"]
        parts["Other answers"] = items["error"] - items["rival_share"]
    else:
        parts["Another answer"] = items["error"]

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel="Answers (%)", xlim=(0, 1))
        _stacked(axes, items["item"], parts, (PALE_BLUE, VERMILION, COLOURS[4]))

    caption = "What was chosen on the hardest items."
    return Plot("hardest_items", caption, draw, rows_height(len(items)) + 0.2)
