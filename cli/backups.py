"""Commands that keep a study's database safe."""

from pathlib import Path

import click

from .. import experiment
from .options import FOLDER, PATH


@click.command()
@FOLDER
@click.option("--out", type=PATH, help="A new file.  [default: DIR/backups/study-DATE.db]")
def backup(folder: Path, out: Path | None) -> None:
    """Copy the database consistently, also during collection."""
    click.echo(f"Wrote {experiment.backup(folder, out)}")


COMMANDS = [backup]
