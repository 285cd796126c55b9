"""What is risky in the corpus and the other files that a design is built from."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ...errors import InputError
from ...files.guesses import guessed_readings
from ...frozen.design import Design
from ..design.easy import HOW_TO_SUPPLY, plain_trials
from ..design.materials import Materials
from .concerns import Concern, grouped


def check_materials(read: Callable[[], Materials], design: Design) -> Iterator[Concern]:
    if design.is_describing:
        return  # its corpus is still to be made
    if design.synthetic_references:
        yield Concern(
            "warning",
            "synthetic",
            "This corpus's references are synthetic. What systems learn from them, and any Dice "
            "score, reflects a program and not people.",
        )
    if design.unconfirmed_references:
        yield Concern(
            "warning",
            "unconfirmed",
            f"{design.unconfirmed_references:,} of this corpus's annotations were proposed by a "
            "program, and nobody has confirmed them. What systems learn, and Dice, rest on them.",
        )
    try:
        materials = read()
    except InputError:
        return  # a launched study does without its corpus
    yield from _training(materials, design)
    unlisted = [item.id for item in materials.unlisted if item.id not in design.trials_by_item]
    yield from grouped(
        "warning",
        "unlisted",
        f"{len(unlisted):,} item(s) are left out for everyone, because the outside "
        "systems say nothing about them.",
        unlisted,
    )
    candidates = materials.corpus.items if materials.display.seen_once else materials.usable
    if not (design.counts.practice or materials.practice) and not any(
        plain_trials(materials, candidates, design.language)
    ):
        yield Concern(
            "warning",
            "practice",
            "There are no practice trials, and no phrases for them can be made from the "
            f"attributes, the lexicon or the references. {HOW_TO_SUPPLY}",
        )


def check_encodings(paths: Iterable[Path]) -> Iterator[Concern]:
    yield from grouped(
        "warning",
        "encoding",
        "These files are not Unicode, so their encoding was guessed. If a letter is wrong, save "
        "the file as UTF-8 or as an xlsx workbook.",
        (reading for path in paths for reading in guessed_readings(path)),
    )


def _training(materials: Materials, design: Design) -> Iterator[Concern]:
    taught = {item.scene.domain for item in materials.corpus.items if item.annotated}
    untaught = sorted({display.domain for display in design.displays} - taught)
    yield from grouped(
        "warning",
        "untrained",
        f"There are no references to train on in {', '.join(untaught)}, so these systems fall "
        "back on an arbitrary order of attributes.",
        (
            system.name
            for system in materials.systems
            if system.learns and untaught and not (system.pools_domains and taught)
        ),
    )
