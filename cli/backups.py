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


@click.command()
@FOLDER
@click.argument("file", metavar="BACKUP", type=PATH)
def restore(folder: Path, file: Path) -> None:
    """Go back to a backup, without those who have withdrawn since."""
    restored = experiment.restore(folder, file)
    click.echo(f"Restored {file}. The study now holds {restored.responses:,} response(s).")
    if restored.withdrawn:
        click.echo(f"Left out: {restored.withdrawn} who withdrew after the backup was made.")
    if restored.earlier:
        click.echo(f"What it held until now is in {restored.earlier}, recruiter ids included.")
    if restored.restart:
        click.echo("If a server is running on this study, stop it and start it again.")


@click.command()
@FOLDER
def adopt(folder: Path) -> None:
    """Let a moved or copied folder write to its PostgreSQL study."""
    experiment.adopt(folder)
    click.echo(f"{folder} can now serve and change the study in its database.")


COMMANDS = [backup, restore, adopt]
