"""Commands that make a study and run it."""

from pathlib import Path
from typing import Any

import click

from .. import experiment
from .models import SEES, leave_to_ask, model_options, say_failures, take_model
from .options import FOLDER, PATH, SPLIT, comma_list, progress_bar, system_list
from .serving import PORT

SEED = click.IntRange(0, 2**31 - 1)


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
@click.option(
    "--corpus", default="builtin", metavar="PATH", help="TUNA, COCO, RefCOCO, or your own."
)
@SPLIT
@click.option(
    "--task",
    type=click.Choice(["identify", "describe"], case_sensitive=False),
    default="identify",
    help="Whether people pick what is described, or type descriptions.",
)
@click.option(
    "--instructions",
    callback=comma_list,
    metavar="A,B",
    help="Groups of people with instructions of their own, such as location,no-location.",
)
@click.option("--language", default="en", help="The language of phrases and pages.")
@click.option("--systems", callback=system_list, metavar="A,B", help="[default: the paper's 15]")
@click.option(
    "--outputs", type=PATH, multiple=True, help="Outside systems' output: a file or folder."
)
@click.option("--pictures", default="", metavar="PATH", help="A folder of the corpus's pictures.")
@click.option("--translation", default="", metavar="FILE", help="Page texts in another language.")
@click.option("--sheet", default="", metavar="FILE", help="Your own items, factors and phrases.")
@click.option("--recordings", default="", metavar="PATH", help="A folder of spoken phrases.")
@click.option(
    "--factors",
    callback=comma_list,
    metavar="A,B",
    help="Also cross language, modality, or properties of items such as domain.",
)
@click.option(
    "--between-people", callback=comma_list, metavar="A,B", help="Give each person one level."
)
@click.option("--participants", type=click.IntRange(1), help="Fit every item to this many people.")
@click.option("--trials", type=click.IntRange(1, 2000), help="With that, main trials for each.")
@click.option("--seed", default=1, type=SEED, help="Decides every random choice.")
@model_options
@SEES
def init(folder: Path, concurrency: int, **options: Any) -> None:
    """Write a study folder."""
    if model := take_model(options):
        with leave_to_ask(concurrency) as asking:
            study = experiment.create_study(folder, models=[model], asking=asking, **options)
    else:
        with progress_bar("Describing items") as progress:
            study = experiment.create_study(folder, progress=progress, **options)
    with study:
        design = experiment.prepare(study).design
    click.echo(f"Wrote {folder}: {design.summary}.")
    for factor in design.factors if design.compared != ("system",) else ():
        if len(factor.levels) > 1:
            click.echo(f"  {factor.summary}")
    for sentence in design.unevenness:
        click.echo(sentence)
    say_failures(design)
    click.echo(f"Edit study.toml and the texts there, then run `refexp check {folder}`.")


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
