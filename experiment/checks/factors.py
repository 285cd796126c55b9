"""What would keep a design's factors from being tested, or its phrases from being heard."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from ...files.sounds import name_for
from ...frozen.design import Design, Trial
from ...frozen.factors import cells_between_people, noun_for
from .concerns import Concern, Level, grouped


def check_factors(design: Design, repeats: int) -> Iterator[Concern]:
    """Cells that are empty, and factors that are confounded with each other, stop the building."""
    groups = len(cells_between_people(design.factors))
    if groups > 1 and len(design.lists) * repeats < 2 * groups:
        names = " and ".join(one.name for one in design.factors if one.kind == "people")
        summary = (
            f"A group of people has only one person, so {names} is confounded with who takes "
            "part. Ask for more participants or repeats."
        )
        yield Concern("warning", "confounded", summary)
    units: dict[str, Callable[[Trial], str]] = {
        "item": lambda trial: trial.item,
        "scene": lambda trial: design.display_of(trial).scene,
    }
    cases = {}
    for unit, name_of in units.items():
        found = defaultdict[tuple[str, str], set[str]](set)
        for trial in (trial for trial in design.trials if trial.role == "main"):
            for level in trial.levels.items():
                found[level].add(name_of(trial))
        every = set().union(*found.values())
        for (factor, level), names in found.items():
            if len(names) == 1 < len(every):
                cases.setdefault(
                    (factor, level), f"{factor} = {level}: only the {unit} {min(names)}"
                )
    noun = noun_for(design.compared)
    summary = f"These {noun}s are confounded with a single item or scene, whose quirks they share."
    yield from grouped("warning", "confounded", summary, cases.values())


def check_recordings(design: Design, lacking_is: Level = "error") -> Iterator[Concern]:
    prompts = (trial.prompt for trial in design.trials if trial.prompt.kind == "recording")
    lacking = {name_for(one.text): one.text for one in prompts if not one.sound}
    yield from grouped(
        lacking_is,
        "unrecorded",
        f"Nobody can take part until these {len(lacking):,} phrase(s) have a recording, under "
        "these names, among the study's recordings. Any usual format will do.",
        (f"{name}.wav: {words}" for name, words in sorted(lacking.items())),
    )
    main, others = (
        {trial.prompt.kind for trial in design.trials if (trial.role == "main") == is_main}
        for is_main in (True, False)
    )
    if main == {"recording"} and "phrase" in others:
        summary = (
            "Every main trial is spoken, but some practice, catch or filler trials are written. "
            "Give them rows of their own in the sheet, with recordings."
        )
        yield Concern("warning", "written", summary)
