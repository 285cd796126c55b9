"""Commands on a corpus: look inside it, describe its items, and annotate its texts."""

import json
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from .models import SEES, leave_to_ask, model_options, take_model
from .options import PATH, SPLIT, comma_list, progress_bar, system_list
lazy from .. import experiment, realiser
lazy from ..experiment.offline.generate import generate as write_descriptions
lazy from ..experiment.offline.model_outputs import model_system
lazy from ..experiment.study.folder import is_study
lazy from ..generation.corpora.inventory import count_with_examples, take_inventory
lazy from ..generation.corpora.loading import load_corpus


@click.command()
@click.argument("path")
@SPLIT
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def corpus(path: str, split: str, as_json: bool) -> None:
    """Show what a corpus holds, and its oddities.

    PATH is TUNA, COCO, RefCOCO, parquet, a sheet of regions, own materials, a zip of one of these,
    or "builtin".
    """
    found = take_inventory(load_corpus(path, split=split))
    if as_json:
        click.echo(json.dumps(asdict(found), indent=2))
        return
    click.echo(f"Corpus: {found.name}\nItems: {found.items}\nScenes: {found.scenes}")
    click.echo(f"Speakers: {found.speakers}{' (synthetic)' if found.synthetic else ''}")
    click.echo(f"Language: {found.language or 'not stated'}")
    click.echo(f"Pictures: {found.pictures or 'none found'}")
    click.echo(f"Plural trials skipped: {found.skipped_plurals}")
    for name, domain in found.domains.items():
        click.echo(f"\n{name}\n  Items: {domain.items}\n  Scenes: {domain.scenes}")
        click.echo(f"  References: {domain.references}")
        facets = {"Conditions": domain.conditions, "Modalities": domain.modalities}
        for kind, counts in (facets | {"Splits": domain.splits}).items():
            if counts:
                click.echo(f"  {kind}: {', '.join(f'{key} ({n})' for key, n in counts.items())}")
        for attribute, values in domain.attributes.items():
            click.echo(f"  {attribute} = {', '.join(values)}")
    if found.oddities:
        click.echo("\n  ".join(["\nOddities:", *found.oddities]))


@click.command()
@click.argument("source", metavar="CORPUS")
@click.option("--systems", callback=system_list, help="Such as ia,graph, or module:Class.")
@click.option("--out", type=PATH, required=True, help="The file to write: .csv or .xml.")
@click.option("--language", help="The language of the phrases.  [default: the corpus's]")
@SPLIT
@click.option("--train", metavar="CORPUS", help="Train on this corpus instead.")
@click.option("--order", callback=comma_list, help="Fix the preference order of ia.")
@click.option("--seed", default=1, help="Seeds the folds and the training samples.")
@model_options
@SEES
def generate(
    source: str,
    systems: list[Any] | None,
    out: Path,
    language: str | None,
    split: str,
    train: str | None,
    order: list[str] | None,
    seed: int,
    concurrency: int,
    **options: Any,
) -> None:
    """Write each system's attribute set and phrase for every item.

    No system describes an item that it was trained on.
    """
    if not (model := take_model(options)) and systems is None:
        raise click.UsageError("Name --systems, or a --model.")
    items, systems = load_corpus(source, split=split), systems or []
    training = load_corpus(train) if train else items
    if model:
        with leave_to_ask(concurrency) as asking:
            systems.append(
                model_system(items, model, out.parent, language=language, seed=seed, asking=asking)
            )
    with progress_bar("Describing") as progress:
        results = write_descriptions(
            items,
            systems,
            out,
            language=language,
            training=training,
            order=order,
            seed=seed,
            progress=progress,
        )
    click.echo(f"Wrote {len(results)} descriptions to {out}.")
    if training.synthetic:
        click.echo("The references that systems learn from or repeat are synthetic.")
    if unconfirmed := training.unconfirmed:
        click.echo(f"They rest on {unconfirmed:,} annotation(s) that nobody has confirmed.")
    teachers = training.items if train or len(items.items) > 1 else ()  # no item teaches itself
    taught = {item.scene.domain for item in teachers if item.annotated}
    for domain in sorted({item.scene.domain for item in items.items} - taught):
        click.echo(f"There are no references to train on for {domain}, so no system learned there.")
    noted = defaultdict[str, list[str]](list)
    for row in results:
        if row.note:
            noted[row.note].append(f"{row.system} on {row.item}")
    for note, cases in noted.items():
        click.echo(f"Note, {note.rstrip('.')}: {count_with_examples(cases)}.")


@click.command()
@click.argument("source", metavar="CORPUS")
@click.option("--out", type=PATH, required=True, help="The .csv file. What it confirms is kept.")
@click.option("--train", metavar="CORPUS", help="Learn from this corpus's annotations instead.")
def annotate(source: str, out: Path, train: str | None) -> None:
    """Propose the attributes that each text mentions.

    CORPUS may also be a study in which people describe. No proposal rests on its own item's
    annotation.
    """
    training = load_corpus(train) if train else None
    with progress_bar("Annotating") as progress:
        if is_study(Path(source)):
            rows = experiment.annotate_study(source, out, training=training, progress=progress)
        else:
            rows = realiser.annotate(load_corpus(source), out, training=training, progress=progress)
    confirmed = sum(row.is_confirmed for row in rows)
    click.echo(f"Wrote {out}: {len(rows) - confirmed:,} proposals, and {confirmed:,} confirmed.")
    click.echo("To confirm one, put yes under 'confirmed', or correct its attributes.")


COMMANDS: list[click.Command] = [corpus, generate, annotate]
