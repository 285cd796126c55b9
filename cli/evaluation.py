"""Commands that score systems against a corpus, with no participants."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..generation.scene import Corpus
from .options import PATH, comma_list, progress_bar, system_list
lazy from ..analysis.reports.wording import provenance
lazy from ..experiment.design.outside import PRACTICE
lazy from ..experiment.offline.curves import learning_curves
lazy from ..experiment.offline.evaluate import evaluate as write_evaluation
lazy from ..experiment.offline.remarks import informed, origins
lazy from ..generation.algorithms.registry import CHALLENGE_SYSTEMS, CLASSIC_SYSTEMS
lazy from ..generation.corpora.loading import load_corpus
lazy from ..generation.filters import Filters
lazy from ..generation.outputs import read_system_outputs
lazy from ..generation.scoring.text import TextScores

SPLITS = ("items", "speakers", "scenes")


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """The folder, the seed, and the fields of `Filters`."""
    keep = partial(click.option, default="", show_default=False, callback=comma_list)
    options = [
        click.option("--out", type=PATH, required=True, help="The folder to write."),
        click.option("--seed", default=1, help="Seeds the split and the training samples."),
        keep("--condition", "conditions", help="Keep only these conditions, such as -LOC."),
        keep("--modality", "modalities", help="Keep only these modalities, such as written."),
        keep("--domain", "domains", help="Keep only these domains, such as furniture."),
        keep("--corpus-split", "splits", help="Keep only these of its splits, such as testA."),
        click.option(
            "--location/--no-location", default=True, help="Keep or drop grid coordinates."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("source", metavar="CORPUS")
@click.option(
    "--systems",
    callback=system_list,
    help="Such as ia,graph,learned, or module:Class.  [default: the classic and the 2007 systems]",
)
@click.option("--outputs", type=PATH, multiple=True, help="A file of outside systems' outputs.")
@click.option("--order", callback=comma_list, help="Fix the preference order of ia.")
@click.option(
    "--split",
    type=click.Choice([*SPLITS, "holdout"], case_sensitive=False),
    default="items",
    help="What cross-validation keeps whole, or holdout for 60/20/20.",
)
@click.option("--folds", type=int, help="[default: 5, or each of up to 20 scenes]")
@click.option("--test", metavar="CORPUS", help="Test on this corpus, instead of a split.")
@_shared_options
def evaluate(
    source: str,
    systems: list[Any] | None,
    outputs: tuple[Path, ...],
    order: list[str] | None,
    split: str,
    folds: int | None,
    test: str | None,
    out: Path,
    seed: int,
    **filters: Any,
) -> None:
    """Score systems against a corpus: scores.csv and a report.

    No system describes an item that it was trained on.
    """
    corpus, tested = load_corpus(source), load_corpus(test) if test else None
    listed = (system for path in outputs for system in read_system_outputs(path, tested or corpus))
    outside = [system for system in listed if system.name.casefold() != PRACTICE]
    if systems is None:
        systems = [] if outside else [*CLASSIC_SYSTEMS, *CHALLENGE_SYSTEMS]
    with progress_bar("Scoring") as progress:
        means = write_evaluation(
            corpus,
            [*systems, *outside],
            out,
            split=split,
            folds=folds,
            test=tested,
            order=order,
            seed=seed,
            filters=Filters(**filters),
            progress=progress,
        )
    scores = ["dice", "unseen_scene_dice", "exact", "unique", "minimal", "minimal_without_type"]
    in_words = means[[*TextScores._fields]].dropna(axis="columns", how="all")
    shown = means[["system", *scores]].join(in_words)
    click.echo(shown.to_string(index=False, float_format="{:.4f}".format, na_rep="-"))
    _conclude(out, list(means["system"]), corpus, tested)


def _sizes(ctx: click.Context, param: click.Parameter, text: str) -> list[int]:
    return [click.INT(part, param, ctx) for part in comma_list(ctx, param, text) or ()]


@click.command()
@click.argument("sources", metavar="CORPUS...", nargs=-1, required=True)
@click.option("--systems", default="ia,graph", callback=system_list, help="Systems that learn.")
@click.option(
    "--sizes",
    default="1,5,10,20,30,40,50",
    callback=_sizes,
    help="Numbers of training descriptions. The whole set is always added.",
)
@click.option("--samples", default=5, type=click.IntRange(1, 1000), help="Sets of each size.")
@click.option(
    "--split",
    type=click.Choice(SPLITS, case_sensitive=False),
    default="items",
    help="What is held out for the test.",
)
@click.option("--test", metavar="CORPUS", multiple=True, help="A test set: one for each corpus.")
@_shared_options
def curves(
    sources: tuple[str, ...],
    systems: list[Any],
    sizes: list[int],
    samples: int,
    split: str,
    test: tuple[str, ...],
    out: Path,
    seed: int,
    **filters: Any,
) -> None:
    """Find out how many descriptions systems need to learn from."""
    corpora, tests = ([load_corpus(path) for path in paths] for paths in (sources, test))
    with progress_bar("Training") as progress:
        means = learning_curves(
            corpora,
            out,
            systems=systems,
            sizes=sizes,
            samples=samples,
            split=split,
            tests=tests,
            seed=seed,
            filters=Filters(**filters),
            progress=progress,
        )
    _conclude(out, list(means["system"].unique()), *corpora, *tests)


def _conclude(out: Path, systems: list[str], *corpora: Corpus | None) -> None:
    for caution in provenance(origins(*corpora), informed(systems)):
        click.echo(caution)
    click.echo(f"Report: {out / 'report.html'}")


COMMANDS: list[click.Command] = [evaluate, curves]
