"""Commands on single phrases."""

from pathlib import Path

import click

from ..generation.spelling import parse_grid
from .options import PATH
lazy from ..realiser import phrases


def _grid(_ctx: click.Context, _param: click.Parameter, text: str) -> tuple[int, int]:
    if grid := parse_grid(text):
        return grid
    raise click.BadParameter("write columns, x, rows, as in 5x3.")


@click.command()
@click.argument("attributes", nargs=-1, required=True, metavar="NAME=VALUE...")
@click.option("--language", default="en", help="en, nl, or the language of a lexicon file.")
@click.option("--lexicon", "lexicons", type=PATH, multiple=True, help="A file of further words.")
@click.option("--grid", default="5x3", callback=_grid, help="Columns x rows, for position words.")
def realise(
    attributes: tuple[str, ...], language: str, lexicons: tuple[Path, ...], grid: tuple[int, int]
) -> None:
    """Print the phrase for a set of attributes, such as type=chair colour=red."""
    click.echo(phrases.realise("; ".join(attributes), language, lexicons, grid))


COMMANDS: list[click.Command] = [realise]
