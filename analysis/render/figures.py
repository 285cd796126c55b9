"""One look for all figures, and the same bytes for the same data."""

import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

# Okabe and Ito's palette, which stays distinct under every common colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, VERMILION = COLOURS[:2]
PALE_BLUE, INK, GREY, RULE = "#BBD9EB", "#1C2430", "#5B6675", "#E3E7EC"
WIDTH = 6.8  # inches: the text width of a two-column paper
MARK_HEIGHT = 0.2

STYLE: dict[Any, Any] = {
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 8.5,
    "text.color": INK,
    "text.parse_math": False,  # a system's name may hold a dollar sign
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # placing it automatically measures every tick again
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": INK,
    "ytick.color": INK,
    "xtick.bottom": False,
    "ytick.left": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "refexp",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}

_drawing = threading.Lock()  # matplotlib's settings belong to the whole process


@dataclass(frozen=True)
class Plot:
    """`draw` fills an empty Figure, `height` inches high; it is called under the house style."""

    name: str
    caption: str
    draw: Callable[[Figure], object]
    height: float = 3.4


def write_plots(plots: Sequence[Plot], folder: Path, mark: str = "") -> None:
    """Write NAME.svg and NAME.pdf. A `mark` is printed in the top right corner of each."""
    folder.mkdir(parents=True, exist_ok=True)
    with _drawing, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        for plot in plots:
            figure = _laid_out(plot, mark)
            figure.savefig(folder / f"{plot.name}.svg", metadata={"Date": None})
            figure.savefig(folder / f"{plot.name}.pdf", metadata={"CreationDate": None})


def _laid_out(plot: Plot, mark: str) -> Figure:
    height = plot.height + (MARK_HEIGHT if mark else 0)
    layout = ConstrainedLayoutEngine(rect=(0, 0, 1, plot.height / height))
    figure = Figure(figsize=(WIDTH, height), layout=layout)
    plot.draw(figure)
    if mark:
        top = 1 - 0.04 / height
        figure.text(0.995, top, mark, ha="right", va="top", size=7.5, color=VERMILION)
    # A ligature makes a PDF embed the font a second time, which is its slowest step.
    for text in figure.findobj(Text):
        text.set_fontfeatures(["-liga"])
    # Laid out once here; an engine left in place would draw each format twice.
    layout.execute(figure)
    figure.set_layout_engine(None)
    return figure
