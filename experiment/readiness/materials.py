"""What is risky in the corpus and the other files that a design is built from."""

from collections.abc import Iterator
from contextlib import suppress

from ...errors import InputError
from ...files.guesses import guessed_readings
from ..design.easy import HOW_TO_SUPPLY, plain_trials
from ..design.frozen import Design
from ..design.materials import Materials, load_materials
from ..design.sources import source_paths
from ..study import Study
from ..translation import TEXT_NAMES
from .concerns import Concern, grouped


def check_materials(study: Study, design: Design) -> Iterator[Concern]:
    if design.synthetic_references:
        yield Concern(
            "warning",
            "synthetic",
            "This corpus's references are synthetic. What systems learn from them, and any Dice "
            "score, reflects a program and not people.",
        )
    try:
        materials = load_materials(study.settings, study.folder)
    except InputError:
        return  # a launched study does without its corpus
    yield from _training(materials, design)
    yield from grouped(
        "warning",
        "unlisted",
        f"{len(materials.unlisted):,} item(s) are left out for everyone, because the outside "
        "systems say nothing about them.",
        (item.id for item in materials.unlisted),
    )
    if not (design.practice or materials.practice) and not any(
        plain_trials(materials, materials.usable, design.language)
    ):
        yield Concern(
            "warning",
            "practice",
            "There are no practice trials, and no phrases for them can be made from the "
            f"attributes and the lexicon. {HOW_TO_SUPPLY}",
        )


def check_encodings(study: Study) -> Iterator[Concern]:
    paths = [study.file, *(study.folder / f"{name}.md" for name in TEXT_NAMES)]
    with suppress(InputError):  # a study file that cannot be read is reported elsewhere
        paths += source_paths(study).values()
    yield from grouped(
        "warning",
        "encoding",
        "These files are not Unicode, so their encoding was guessed. If a letter is wrong, save "
        "the file as UTF-8 or as an xlsx workbook.",
        (reading for path in paths for reading in guessed_readings(path)),
    )


def _training(materials: Materials, design: Design) -> Iterator[Concern]:
    taught = {item.scene.domain for item in materials.corpus.items if item.references}
    untaught = sorted({layout.domain for layout in design.layouts.values()} - taught)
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
