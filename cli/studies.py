"""Commands that make a study and run it."""

from pathlib import Path

import click

from .. import experiment
from .creation import init
from .options import FOLDER, PATH, SEED, progress_bar
from .serving import PORT


@click.command()
@click.argument("folder", metavar="[DIR]", type=PATH, default="demo")
@click.option("--no-serve", is_flag=True, help="Stop after writing the report.")
@PORT
def demo(folder: Path, no_serve: bool, port: int) -> None:
    """Build, simulate and serve a study on built-in scenes."""
    click.echo(
        "Building the 2007 paper's study on synthetic scenes, with simulated participants..."
    )
    page = experiment.demo(folder)
    click.echo(f"Simulated trials: {folder / 'trials.csv'}")
    click.echo(f"Report to open:   {page.resolve().as_uri()}")
    if not no_serve:
        experiment.serve(folder, port=port, announce=click.echo)


@click.command()
@FOLDER
@click.option("--participants", type=click.IntRange(1), help="[default: as the design needs]")
@click.option("--seed", type=SEED, help="[default: the study's]")
def simulate(folder: Path, participants: int | None, seed: int | None) -> None:
    """Rehearse with simulated participants, kept apart from people."""
    with progress_bar("Simulating") as progress:
        count = experiment.simulate(folder, participants=participants, seed=seed, progress=progress)
    click.echo(f"Stored {count} simulated participants. They take no place on any list.")


@click.command()
@FOLDER
def launch(folder: Path) -> None:
    """Freeze the design and take participants, or reopen."""
    design = experiment.launch(folder)
    click.echo(f"The study is open, with {len(design.lists)} lists. Its design is frozen.")


@click.command()
@FOLDER
def pause(folder: Path) -> None:
    """Ask newcomers to come back later."""
    experiment.pause(folder)
    click.echo("Paused. People who have started can finish; `refexp launch` reopens the study.")


@click.command()
@FOLDER
def close(folder: Path) -> None:
    """Tell newcomers that the study is over."""
    experiment.close(folder)
    click.echo("Closed. People who have started can finish.")


@click.command()
@FOLDER
@click.option("--repeats", default=1, type=click.IntRange(1), help="How many to add.")
def extend(folder: Path, repeats: int) -> None:
    """Add repeats of the lists."""
    click.echo(f"The study now needs {experiment.extend(folder, repeats)} participants in all.")


@click.command()
@FOLDER
@click.option("--count", default=40, type=click.IntRange(1, 10_000), help="How many to make.")
def codes(folder: Path, count: int) -> None:
    """Make lab codes, and admit only people who have one."""
    click.echo("\n".join(experiment.make_codes(folder, count)))


@click.command()
@FOLDER
def consent(folder: Path) -> None:
    """Publish an edited consent.md as a new version."""
    click.echo(f"Newcomers now get version {experiment.publish_consent(folder)}.")


COMMANDS = [demo, init, simulate, launch, pause, close, extend, codes, consent]
