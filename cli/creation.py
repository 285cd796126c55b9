"""`refexp init`, which at a terminal starts by asking what the study is to find out."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from .. import experiment
from ..experiment.settings.kinds import DESCRIPTIONS, KINDS, QUESTION, StudyKind
from .models import SEES, leave_to_ask, model_options, say_failures, take_model
from .options import FOLDER, PATH, SEED, SPLIT, comma_list, progress_bar, system_list
lazy from ..experiment.study.creation import require_no_study

SAY_NOTHING_OF_KIND = ("folder", "language", "translation", "participants", "trials", "seed")
OF_MODELS = ("model", "address", "prompt", "sees", "concurrency")


class GroupedByKind(click.Command):
    """Its help has each option under the first kind of study that needs it."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {
            param.name: record
            for param in self.get_params(ctx)
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx))
        }
        needed = {kind.answer: _options_of(kind) & records.keys() for kind in KINDS.values()}
        common = records.keys() - set().union(*needed.values())
        listed = set()
        for heading, names in {"Any study": common, **needed}.items():
            with formatter.section(heading):
                formatter.write_dl([records[n] for n in records if n in names - listed])
                if earlier := [records[n][0].split()[0] for n in records if n in names & listed]:
                    formatter.write_text(f"Also {', '.join(earlier)}.")
            listed |= names


def _options_of(kind: StudyKind) -> set[str]:
    names = {setting.rpartition(".")[2] for setting in kind.needs}
    return names.union(OF_MODELS) if "models" in names else names


@click.command(cls=GroupedByKind)
@FOLDER
@click.option(
    "--corpus", default="builtin", metavar="PATH", help="TUNA, COCO, RefCOCO, or your own."
)
@click.option("--language", default="en", help="The language of phrases and pages.")
@click.option(
    "--translation",
    default="",
    show_default=False,
    metavar="FILE",
    help="Page texts in another language.",
)
@click.option("--participants", type=click.IntRange(1), help="Fit every item to this many people.")
@click.option("--trials", type=click.IntRange(1, 2000), help="With that, main trials for each.")
@click.option("--seed", default=1, type=SEED, help="Decides every random choice.")
@click.option("--systems", callback=system_list, metavar="A,B", help="[default: the paper's 15]")
@click.option(
    "--outputs", type=PATH, multiple=True, help="Outside systems' output: a file or folder."
)
@click.option(
    "--pictures",
    default="",
    show_default=False,
    metavar="PATH",
    help="A folder of the corpus's pictures.",
)
@model_options
@SEES
@SPLIT
@click.option(
    "--sheet",
    default="",
    show_default=False,
    metavar="FILE",
    help="Your own items, factors and phrases.",
)
@click.option(
    "--recordings",
    default="",
    show_default=False,
    metavar="PATH",
    help="A folder of spoken phrases.",
)
@click.option(
    "--factors",
    callback=comma_list,
    metavar="A,B",
    help="Also cross language, modality, or properties of items such as domain.",
)
@click.option(
    "--between-people", callback=comma_list, metavar="A,B", help="Give each person one level."
)
@click.option(
    "--task",
    type=click.Choice(["identify", "describe"], case_sensitive=False),
    default="identify",
    metavar="TASK",
    help="describe: people type descriptions.",
)
@click.option(
    "--instructions",
    callback=comma_list,
    metavar="A,B",
    help="Groups of people with instructions of their own, such as location,no-location.",
)
@click.pass_context
def init(ctx: click.Context, **options: Any) -> None:
    """Write a study folder.

    At a terminal it asks what you want to find out, unless the options say so.
    """
    given = {n for n in options if ctx.get_parameter_source(n) is not ParameterSource.DEFAULT}
    if given.issubset(SAY_NOTHING_OF_KIND) and is_at_terminal():
        require_no_study(options["folder"])
        arguments = _interview(options)
        click.echo(f"\nAs options: {shlex.join(arguments)}")
        answered = ctx.command.make_context("init", [*arguments, "DIR"], ctx.parent).params
        options |= {name: answered[name] for name in answered.keys() - SAY_NOTHING_OF_KIND}
    _create(**options)


def is_at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _interview(defaults: dict[str, Any]) -> list[str]:
    """The options that the researcher's answers come to."""
    kinds = list(KINDS.values())
    click.echo(f"{QUESTION}\n")
    for number, kind in enumerate(kinds, 1):
        click.echo(f"  {number}. {kind.answer}\n     {kind.about}")
    kind = kinds[click.prompt("\nNumber", default=1, type=click.IntRange(1, len(kinds))) - 1]
    if kind.example and click.confirm(f"Use the example ({kind.example_about})?", default=True):
        answers = {name: str(file) for name, file in kind.example.items()}
    else:
        answers = {name: _answer(name, kind, defaults) for name in kind.asks}
    if kind is DESCRIPTIONS:
        answers["task"] = "describe"
    return [part for name, text in answers.items() if text for part in (f"--{name}", text)]


def _answer(option: str, kind: StudyKind, defaults: dict[str, Any]) -> str:
    default = None if option == kind.made_by else defaults[option] or ""

    def existing(typed: str) -> str:
        """A file that is dragged into a terminal comes in quotes, or with its spaces escaped."""
        plain = typed.strip().strip("'\"")
        for name in (plain, plain.replace("\\ ", " ")):
            if name == default or Path(name := os.path.expanduser(name)).exists():  # noqa: PTH111
                return name
        raise click.BadParameter(f"there is no file or folder {plain}.")

    read = str.strip if option in ("systems", "instructions") else existing
    return click.prompt(kind.asks[option], default, show_default=bool(default), value_proc=read)


def _create(folder: Path, concurrency: int, **options: Any) -> None:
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
