"""A page of results, written as one HTML file that needs nothing else, beside its parts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from ... import __version__
from ...files.pictures.picture import data_url
from .figures import Plot, write_plots
from .tables import Table, write_tables

PACKAGE = Path(__file__).parents[2]
STATISTIC = re.compile(r"(?<![\w-])([FHprtzn])(?=\(\d| (?:=|&lt;|&gt;) )")


@dataclass(frozen=True)
class Note:
    """A caution that the reader must not miss, or the reason why a section is empty."""

    text: str


@dataclass(frozen=True)
class Custom:
    """A block with its own template under templates/, which receives `content`."""

    template: str
    content: Any


Block = str | Note | Table | Plot | Custom  # a str is a paragraph of plain text


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Finding:
    """A result in one plain sentence, and the numbers behind it."""

    claim: str
    evidence: str = ""


@dataclass(frozen=True)
class Page:
    """`mark`, such as "Simulated participants", is printed on the page and on all of its parts."""

    title: str
    subtitle: str
    findings: Sequence[Finding]
    sections: Sequence[Section]
    facts: Mapping[str, str] = field(default_factory=dict)  # label: a headline number
    signature: Mapping[str, object] = field(default_factory=dict)  # the version is added
    mark: str = ""
    warnings: Sequence[str] = ()  # shown above the findings


def write_page(page: Page, folder: Path) -> None:
    """Write report.html, tables/ and figures/ into `folder`, which comes from `output_folder`."""
    blocks = [block for section in page.sections for block in section.blocks]
    plots = [block for block in blocks if isinstance(block, Plot)]
    write_tables([b for b in blocks if isinstance(b, Table)], folder / "tables", page.mark)
    write_plots(plots, folder / "figures", page.mark)
    templates = Environment(
        loader=FileSystemLoader([PACKAGE / "templates", PACKAGE / "static"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(prose=_prose, kind=lambda block: type(block).__name__)
    html = templates.get_template("report/page.html").render(
        page=page,
        signature={"refexp": __version__, **page.signature},
        figures={
            plot.name: data_url(".svg", (folder / "figures" / f"{plot.name}.svg").read_bytes())
            for plot in plots
        },
    )
    (folder / "report.html").write_text(html, encoding="utf-8", newline="\n")


def _prose(words: str) -> Markup:
    """Escape text, set statistics in italics and `code` apart, and keep "p < .001" on one line."""
    html = STATISTIC.sub(r"<i>\1</i>", str(escape(words)))
    html = re.sub("`([^`]+)`", r"<code>\1</code>", html)
    html = re.sub(r"(?<=</i>)(\([\d.,]+), ", r"\1,&nbsp;", html)  # F(1, 12.9)
    return Markup(re.sub(r" (=|&lt;|&gt;) ", r"&nbsp;\1&nbsp;", html))
