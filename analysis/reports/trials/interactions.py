"""The section on a mixed model of several factors, with a plot of each interaction."""

from itertools import cycle, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....frozen.factors import cell_name
from ...mixed.result import Effects
from ...render.charts import short_label
from ...render.figures import COLOURS, Plot
from ...render.numbers import text
from ...render.page import Block, Note, Section
from .findings import simple_effects, term_in_words
from .measures import Measure
from .models import (
    basis,
    contrast_columns,
    fit_tables,
    mean_columns,
    means_caption,
    measure_table,
)
from .plots import measure_axis
from .verdicts import Verdict

MOST_PANELS, MOST_LINES, MOST_UPRIGHT = 4, 14, 60  # the last in letters along an axis
TITLE_POINTS = 7.5
TERM = {"term": ("Term", text)}


def factorial_section(verdict: Verdict, effects: Effects, right_only: bool) -> Section:
    measure, model = verdict.measure, verdict.model
    tests = (f"{term_in_words(term)}, {part.test_clause}" for term, part in verdict.terms.items())
    blocks: list[Block] = [
        f"{basis(verdict, right_only)}, gave these Type III tests: {'; '.join(tests) or 'none'}. "
        "A main effect is an average over the other factors, so read it with their interaction. "
        "The tests are not adjusted for their number, and one that is not significant does not "
        "show that there is no effect."
    ]
    if model.status != "sound" or effects.is_uneven:
        blocks.append(Note(model.note))
    interactions = [term for term in verdict.terms if ":" in term]
    for number, term in enumerate(interactions, 1):
        name = f"{measure.column}_interaction" + f"_{number}" * (len(effects.levels) > 2)
        blocks += _plot(name, verdict, effects, term)
        blocks.append(" ".join(simple_effects(verdict.terms[term])))
    contrast, place = contrast_columns(measure), {"factor": ("Of", text), "at": ("Where", text)}
    tables = {
        "model_means": (means_caption(measure), model.means, mean_columns(measure)),
        "model_margins": (
            "The model's estimates for each term, averaged over the other factors.",
            effects.means,
            TERM | mean_columns(measure, "level"),
        ),
        "model_contrasts": (
            "Main effects: the pairs of each factor's levels, with Tukey's adjustment.",
            effects.contrasts,
            TERM | contrast,
        ),
        "simple_effects": (
            "Simple effects. Those of one interaction are one family, with Holm's adjustment of p "
            "and Bonferroni's of the intervals.",
            effects.simple,
            place | contrast,
        ),
    }
    blocks += [
        measure_table(name, caption, verdict, frame, shown)
        for name, (caption, frame, shown) in tables.items()
        if len(frame)
    ]
    return Section(measure.title, blocks + fit_tables(verdict))


def _plot(name: str, verdict: Verdict, effects: Effects, term: str) -> list[Plot]:
    """The factor with most levels goes across, the next has the lines, and the others panels."""
    factors, levels = term.split(":"), effects.levels
    across, lines, *others = sorted(factors, key=lambda factor: -len(levels[factor]))
    panels = list(product(*(levels[factor] for factor in others)))
    if len(panels) > MOST_PANELS or len(levels[lines]) > MOST_LINES:
        return []
    means = verdict.terms[term].means.set_index("system")

    def line(*chosen: str) -> pd.DataFrame:
        fixed = dict(zip((*others, lines), chosen, strict=True))
        cells = (cell_name(fixed.get(name, one) for name in factors) for one in levels[across])
        return means.reindex([*cells]).set_axis(levels[across])

    def draw(figure: Figure) -> None:
        row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for axes, panel in zip(row, panels, strict=True):
            series = {one: line(*panel, one) for one in levels[lines]}
            _lines(axes, series, len(panels), verdict.measure)
            titles = (short_label(f"{a} = {b}") for a, b in zip(others, panel, strict=True))
            axes.set_title("\n".join(titles), size=TITLE_POINTS)
            axes.set_xlabel(across)
        row[0].set_ylabel(f"{verdict.measure.title} ({verdict.measure.unit}):\nmodel estimate")
        names = map(short_label, levels[lines])
        figure.legend(row[0].containers, names, title=lines, loc="outside right center")

    caption = (
        f"{means_caption(verdict.measure)} The intervals include variation common to all cells, "
        f"so they can overlap where cells differ.{verdict.caveat}"
    )
    return [Plot(name, caption, draw, 3.2)]


def _lines(axes: Axes, series: dict[str, pd.DataFrame], panels: int, measure: Measure) -> None:
    names = [short_label(name) for name in next(iter(series.values())).index]
    places, shifts = np.arange(len(names)), np.linspace(-0.08, 0.08, len(series))
    styles = zip(cycle(COLOURS), cycle(["o-", "s--", "^:", "D-."]))
    for means, shift, (colour, style) in zip(series.values(), shifts, styles, strict=False):
        margins = means[["low", "high"]].sub(means["mean"], axis=0).abs().to_numpy().T
        axes.errorbar(places + shift, means["mean"], margins, fmt=style, color=colour, elinewidth=1)
    is_crowded = panels * len(names) * max(map(len, names)) > MOST_UPRIGHT
    slanted = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks(places, names, **slanted)
    axes.set_xlim(-0.5, len(names) - 0.5)
    axes.grid(False, axis="x")
    measure_axis(axes.yaxis, measure)
