"""Commands that keep a study's data safe."""

from pathlib import Path

import click

from .. import experiment
from ..errors import InputError
from .options import FOLDER, PATH
from .serving import ALL, FOLDERS, folders_inside


@click.command()
@FOLDERS
@ALL
@click.option("--out", type=PATH, help="A new file.  [default: DIR/backups/study-DATE.db]")
@click.option("--keep", type=click.IntRange(1), help="Keep only so many in DIR/backups.")
def backup(folders: tuple[Path, ...], inside: bool, out: Path | None, keep: int | None) -> None:
    """Copy a study's data and work, also during collection, and check the copy."""
    if out and (inside or folders[1:]):
        raise click.UsageError("--out names one file, so it takes one study.")
    problems = []
    for folder in folders_inside(folders) if inside else folders:
        try:
            click.echo(f"Wrote and checked {experiment.backup(folder, out, keep=keep)}")
        except (InputError, OSError) as error:  # the other studies still need theirs
            problems.append(str(error))
    if problems:
        raise InputError(*problems)


@click.command()
@FOLDER
@click.argument("file", metavar="BACKUP", type=PATH)
def restore(folder: Path, file: Path) -> None:
    """Go back to a backup, without those who have withdrawn since.

    DIR may be a new folder, which then gets the whole study.
    """
    restored = experiment.restore(folder, file)
    click.echo(f"Restored {file}. The study now holds {restored.responses:,} response(s).")
    if restored.withdrawn:
        click.echo(f"Left out: {restored.withdrawn} who withdrew after the backup was made.")
    if restored.files:
        named = ", ".join(dict.fromkeys(name.partition("/")[0] for name in restored.files))
        click.echo(f"Put back {len(restored.files):,} missing file(s): {named}.")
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
