"""The figures of the evaluation and curves reports."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..render.charts import label_rows, labelled_scatter, means_with_letters
from ..render.figures import BLUE, COLOURS, GREY, PALE_BLUE, VERMILION
from ..stats.curves import PANEL, in_size_order

LABELS = {"dice": "Dice", "exact": "Accuracy"}
PANEL_HEIGHT = 2.4


def dice_means(figure: Figure, means: pd.DataFrame) -> None:
    axes = figure.subplots()
    means_with_letters(axes, means)
    axes.set_xlabel("Dice")


def seen_and_unseen(figure: Figure, systems: pd.DataFrame) -> None:
    axes = figure.subplots()
    rows = label_rows(axes, systems["system"])
    usual, unseen = systems["dice"], systems["unseen_scene_dice"]
    axes.hlines(rows, usual, unseen, color=PALE_BLUE, linewidth=2)
    axes.plot(usual, rows, "o", color=BLUE, label="usual split")
    axes.plot(unseen, rows, "D", color=VERMILION, fillstyle="none", label="unseen scenes")
    axes.set_xlabel("Dice")
    figure.legend(loc="outside lower center", ncols=2)


def minimality_and_dice(figure: Figure, systems: pd.DataFrame) -> None:
    axes = _scatter(figure, systems, "minimal_without_type", "dice")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    low, high = np.clip(axes.get_xlim(), -0.001, 1.001)  # the margins pass 0% and 100%
    axes.set_xticks([tick for tick in axes.get_xticks() if low <= tick <= high])
    axes.set(xlabel="Minimal descriptions, not counting type", ylabel="Dice")


def development_and_test(figure: Figure, systems: pd.DataFrame) -> None:
    axes = _scatter(figure, systems, "development_dice", "dice")
    axes.set(xlabel="Dice on the development set", ylabel="Dice on the test set")


def _scatter(figure: Figure, systems: pd.DataFrame, x: str, y: str) -> Axes:
    axes, known = figure.subplots(), systems.dropna(subset=[x, y])
    labelled_scatter(axes, known[x], known[y], known["system"])
    return axes


def panel_grid(means: pd.DataFrame) -> tuple[int, int]:
    """The rows and columns that `learning_curves` draws."""
    panels = means.groupby(PANEL).ngroups
    return (panels + 1) // 2, min(panels, 2)


def learning_curves(figure: Figure, means: pd.DataFrame, measure: str) -> None:
    """A panel per corpus and domain, from the rows of `curve_means`."""
    grid = figure.subplots(*panel_grid(means), sharey=True, squeeze=False)
    panels = list(means.groupby(PANEL, sort=False))
    for axes, ((corpus, domain), panel) in zip(grid.flat, panels, strict=False):
        _draw_curves(axes, panel, measure)
        axes.set(title=f"{corpus}, {domain}", xlabel="Training descriptions")
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    for axes in grid[:, 0]:
        axes.set_ylabel(LABELS[measure])
        if measure == "exact":
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)


def _draw_curves(axes: Axes, panel: pd.DataFrame, measure: str) -> None:
    sizes = in_size_order(panel["size"].dropna())
    places = np.arange(len(sizes))
    curves = panel.dropna(subset="size").groupby("system", sort=False)
    for (system, rows), colour, marker in zip(curves, cycle(COLOURS), cycle("osD^v")):
        rows = rows.set_index("size").loc[sizes]
        low, high = rows[f"{measure}_low"], rows[f"{measure}_high"]
        axes.fill_between(places, low, high, color=colour, alpha=0.12, linewidth=0)
        axes.plot(places, rows[measure], marker=marker, color=colour, label=str(system))
    baselines = panel.loc[panel["size"].isna(), ["system", measure]].to_numpy()
    for (system, level), dashes in zip(baselines, cycle(["--", ":"])):
        axes.axhline(level, color=GREY, linewidth=1, linestyle=dashes, label=system)
    axes.set_xticks(places, sizes)
