"""Attribute sets and phrases for every item of a corpus, as a spreadsheet or challenge XML."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...files.output import write_csv
from ...generation.algorithms.registry import SystemLike
from ...generation.describing import describe_items
from ...generation.meaning import shortcoming
from ...generation.notation import format_description
from ...generation.outputs import XML_ROOT, write_challenge_xml
from ...generation.scene import Corpus, Description, Scene
from ...progress import Progress
from ...realiser.phrases import Realiser, sayable

COLUMNS = ("system", "item", "domain", "scene", "attributes", "phrase", "note", "synthetic")


class Generated(NamedTuple):
    """`note` says why the description does not identify its target, or why it has no phrase."""

    system: str
    item: str
    description: Description
    note: str


def generate(
    corpus: Corpus,
    systems: Iterable[SystemLike],
    out: Path | str,
    *,
    language: str | None = None,
    training: Corpus | None = None,
    order: Sequence[str] | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> list[Generated]:
    """Describe every item, and write `out`, a .csv or .xml file. Returns what it holds.

    Systems train on `training`, by default the corpus itself, but never on the item at hand.
    """
    out = Path(out)
    _check_destination(out)
    training = training or corpus
    described = describe_items(
        training, systems, corpus.items, seed=seed, order=order, progress=progress
    )
    needs_words = any(description.phrase is None for description in described.values())
    realiser = Realiser.load(language or corpus.language, corpus.lexicons) if needs_words else None
    scenes = {item.id: item.scene for item in corpus.items}
    results = [
        Generated(system, item, *_put_in_words(described[system, item], scene, realiser))
        for system in dict.fromkeys(system for system, _ in described)
        for item, scene in scenes.items()
    ]
    if out.suffix.lower() == ".xml":
        write_challenge_xml(out, ((row.system, row.item, row.description) for row in results))
    else:
        origin = (training.synthetic, bool(training.unconfirmed))
        rows = ((*_cells(row, scenes[row.item]), *origin) for row in results)
        write_csv(out, (*COLUMNS, "unconfirmed"), rows)
    return results


def _check_destination(out: Path) -> None:
    """A slip of the hand must not replace a corpus file or a table of trials."""
    opening = {".csv": ",".join(COLUMNS), ".xml": f"<{XML_ROOT}>"}.get(out.suffix.lower())
    if opening is None:
        raise InputError(f"{out}: the name must end in .csv or .xml.")
    if out.is_file():
        with out.open("rb") as file:
            start = file.read(200)
        if start and opening.encode() not in start:
            raise InputError(
                f"{out}: exists, and `generate` did not write it. Choose another name."
            )


def _put_in_words(
    description: Description, scene: Scene, realiser: Realiser | None
) -> tuple[Description, str]:
    note = shortcoming(description, scene)
    if description.phrase is not None or description.failed or realiser is None:
        return description, note
    try:
        return replace(description, phrase=realiser.realise(sayable(description), scene)), note
    except InputError as error:
        # The attribute set is still worth having, as in a domain that has no lexicon.
        return description, "; ".join(filter(None, [note, f"no phrase: {error.problems[0]}"]))


def _cells(row: Generated, scene: Scene) -> tuple[object, ...]:
    attributes, phrase = format_description(row.description), row.description.phrase
    return row.system, row.item, scene.domain, scene.id, attributes, phrase, row.note
