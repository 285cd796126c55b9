"""Argument types and progress display that several commands share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.progress import Progress as Bars

from ..progress import Progress
lazy from .own_systems import import_system

PATH = click.Path(path_type=Path)
SEED = click.IntRange(0, 2**31 - 1)
FOLDER = click.argument("folder", metavar="DIR", type=PATH)
SPLIT = click.option(
    "--split", default="", show_default=False, help="Only this split of the corpus, such as testA."
)


def comma_list(_ctx: click.Context, _param: click.Parameter, text: str | None) -> list[str] | None:
    """Option callback: "a, b" becomes ["a", "b"]."""
    return None if text is None else [part.strip() for part in text.split(",") if part.strip()]


def system_list(ctx: click.Context, param: click.Parameter, text: str | None) -> list[Any] | None:
    """Option callback: names, and for each `module:Class` the researcher's own system."""
    names = comma_list(ctx, param, text)
    return names and [import_system(name) if ":" in name else name for name in names]


def name_values(
    ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]
) -> dict[str, str]:
    """Option callback: "a=1, b=2" becomes a dict. The option may be repeated."""
    pairs: dict[str, str] = {}
    for pair in comma_list(ctx, param, ",".join(texts)) or []:
        name, equals, value = map(str.strip, pair.partition("="))
        if not name or not equals:
            hint = ", with decimal points" if pair[0].isdigit() else ""
            raise click.BadParameter(f"write '{pair}' as {param.metavar}{hint}")
        if pairs.setdefault(name, value) != value:
            raise click.BadParameter(f"'{name}' is given twice.")
    return pairs


def conditions(
    _ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]
) -> dict[str, list[str]]:
    """Option callback: the values given for each name. A value may hold commas."""
    values: dict[str, list[str]] = {}
    for text in (part for given in texts for part in re.split(",(?=[^,=]+=)", given)):
        name, equals, value = map(str.strip, text.partition("="))
        if not name or not equals:
            raise click.BadParameter(f"write '{text}' as {param.metavar}")
        values.setdefault(name, []).append(value)
    return values


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Yield a `progress(done, total)` callback that draws a bar on a terminal's standard error."""
    console = Console(stderr=True)
    with Bars(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
