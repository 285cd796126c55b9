"""Commands and options for language and vision models."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from .. import experiment
from ..progress import Progress
from .options import FOLDER, PATH, progress_bar
lazy from ..experiment.llm.describer import failures
lazy from ..experiment.settings.studyfile import parse_model

CONCURRENCY = click.option(
    "--concurrency", default=8, type=click.IntRange(1, 256), help="Calls to a model at once."
)
SEES = click.option(
    "--sees",
    type=click.Choice(["picture", "attributes"], case_sensitive=False),
    help="What the model gets of a scene.  [default: picture]",
)


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        CONCURRENCY,
        click.option("--prompt", help="Your own words for the model's task."),
        click.option("--address", metavar="URL", help="Its server, such as http://HOST:PORT/v1."),
        click.option("--model", metavar="NAME", help="A language or vision model."),
    ):
        command = option(command)
    return command


def take_model(options: dict[str, Any]) -> Any:
    """The model that a command's options name, if any. They are taken out of `options`."""
    given = {name: options.pop(name, None) for name in ("model", "address", "prompt", "sees")}
    if not (given := {name: value for name, value in given.items() if value is not None}):
        return None
    if not {"model", "address"} <= given.keys():
        raise click.UsageError("A model needs both --model and --address.")
    return parse_model(given)


@contextmanager
def leave_to_ask(concurrency: int) -> Iterator[Any]:
    """At a terminal the user agrees to the number of calls, and then sees their progress."""
    with ExitStack() as stack:
        bars: list[Progress] = []

        def announce(sentence: str) -> None:
            click.echo(sentence)
            if sys.stdin.isatty():
                click.confirm("Make them?", default=True, abort=True)
            bars.append(stack.enter_context(progress_bar("Asking")))

        yield experiment.Asking(announce, concurrency, progress=lambda *done: bars[-1](*done))


@click.command()
@FOLDER
@CONCURRENCY
def ask(folder: Path, concurrency: int) -> None:
    """Get the phrases that a study still lacks from its models."""
    with leave_to_ask(concurrency) as asking:
        design = experiment.prepare(folder, asking=asking).design
    click.echo(f"The study has all its phrases: {design.summary}.")
    say_failures(design)


def say_failures(design: Any) -> None:
    for sentence in failures(design):
        click.echo(sentence)


@click.command()
@FOLDER
@model_options
@click.option("--answers", type=PATH, metavar="FILE", help="Another program's answers instead.")
@click.option("--name", default="", help="The listener's name.  [default: the model's or file's]")
@click.option(
    "--units",
    type=click.Choice(["pixels", "fractions", "thousandths"], case_sensitive=False),
    default="pixels",
    help="Those of points and boxes.",
)
@click.option("--speakers-words", is_flag=True, help="Also send people's own descriptions.")
def listen(folder: Path, concurrency: int, **options: Any) -> None:
    """Have a model answer a study's trials, apart from people."""
    model = take_model(options)
    with leave_to_ask(concurrency) as asking:
        found, notes = experiment.listen(folder, model, asking=asking, **options)
    click.echo(f"Stored the answers of {found[0].listener}, marked as a model's.")
    width = max(len(one.cell) for one in found)
    for one in found:
        lost = f", {one.unanswered:,} unreadable, refused or cut off" if one.unanswered else ""
        click.echo(f"  {one.cell:{width}}  {one.right / one.phrases:6.1%} of {one.phrases:,}{lost}")
    for note in notes:
        click.echo(note)


COMMANDS = [ask, listen]
