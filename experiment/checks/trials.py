"""What is risky in the phrases and scenes that participants would get."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from operator import ne

from ...frozen.design import Design, Trial
from ...frozen.factors import cell_name, noun_for
from ..design.places import names_a_place
from ..displays.kinds import DISPLAYS
from .concerns import Concern, grouped

MOST_SHARED = 0.5  # of two systems' phrases
MOST_SIGHTINGS = 2  # of one scene by one person
READING_MS_PER_LETTER = 55  # about 200 words a minute
SEARCH_MS = 2000  # to find the thing and move to it
MOST_QUOTED = 120  # letters


def check_trials(design: Design) -> Iterator[Concern]:
    if not design.is_describing:
        yield from _phrases(design)
        yield from _identical_systems(design)
        yield from _repeated_scenes(design)
    yield from _displays(design)
    summary = "No Latin squares fit these numbers. The mixed models allow for what is uneven."
    yield from grouped("warning", "uneven", summary, design.unevenness)


def is_false(trial: Trial) -> bool:
    return trial.fits is not None and trial.target not in trial.fits


def is_ambiguous(trial: Trial) -> bool:
    return trial.fits is not None and any(thing != trial.target for thing in trial.fits)


def _phrases(design: Design) -> Iterator[Concern]:
    procedure = design.procedure
    to_read = procedure.timeout_ms - SEARCH_MS * (procedure.kind == "single")
    tests: list[tuple[str, str, Callable[[Trial], bool]]] = [
        ("false", "False of the target", is_false),
        ("ambiguous", "True of a distractor, so people have to guess", is_ambiguous),
        (
            "positions",
            "Naming a position, where pictures are placed at random",
            lambda trial: design.display_of(trial).is_shuffled and _names_a_place(trial),
        ),
        (
            "unsaid",
            "Leaving out what annotators marked `other` or `unknown`, so saying less than the "
            "speaker did",
            lambda trial: bool(trial.unsaid),
        ),
        (
            "unchecked",
            "Given as words alone, so that nobody has checked what they fit",
            lambda trial: (
                trial.fits is None
                and trial.role == "main"
                and trial.is_shown
                and not design.photographs  # which have no attributes to check against
            ),
        ),
        (
            "long",
            f"Too long to read or hear within the time-out of {procedure.timeout_ms / 1000:g} s "
            "(procedure.timeout_ms)",
            lambda trial: (
                (trial.prompt.sound_ms or trial.prompt.letters * READING_MS_PER_LETTER) > to_read
            ),
        ),
        (
            "empty outputs",
            "Empty, so not shown, and counted as that system's failure",
            lambda trial: not trial.is_shown,
        ),
    ]
    for topic, fault, has_fault in tests:
        found = list(filter(has_fault, design.trials))
        counts = Counter(one.cell for one in found)
        first = {one.cell: _quoted(one) for one in reversed(found)}
        yield from grouped(
            "warning",
            topic,
            f"{fault}: {len(found):,} of {len(design.trials):,} phrases.",
            (f"{system} has {n}, such as {first[system]}" for system, n in counts.most_common()),
        )


def _quoted(trial: Trial) -> str:
    cut = "..." * (len(trial.phrase) > MOST_QUOTED)
    return f'"{trial.phrase[:MOST_QUOTED]}{cut}" ({trial.item})' if trial.phrase else trial.item


def _names_a_place(trial: Trial) -> bool:
    return names_a_place((pair.partition("=")[0] for pair in trial.attributes), trial.phrase)


def _identical_systems(design: Design) -> Iterator[Concern]:
    """Of the cells that one factor sets apart, those whose items look and read the same."""
    said = defaultdict[tuple[str, ...], dict[str, object]](dict)
    for trial in (trial for trial in design.trials if trial.role == "main"):
        prompt = (trial.prompt.kind, trial.prompt.sound or trial.phrase.casefold())
        said[tuple(trial.levels.values())][trial.item] = (trial.display, trial.target, prompt)
    shared = Counter(
        {
            (a, b): len(said[a].items() & said[b].items())
            for a, b in combinations(said, 2)
            if sum(map(ne, a, b, strict=True)) == 1
        }
    )
    noun = noun_for(design.compared)
    yield from grouped(
        "warning",
        "identical",
        f"These {noun}s say the same on most items, so a study can hardly tell them apart.",
        (
            f"{cell_name(a)} and {cell_name(b)}: {same} of {len(said[a])} items"
            for (a, b), same in shared.most_common()
            if same > MOST_SHARED * len(said[a])
        ),
    )
    if len(said) < 2:
        yield Concern("warning", "identical", f"With one {noun}, there is nothing to compare.")


def _repeated_scenes(design: Design) -> Iterator[Concern]:
    most: Counter[str] = Counter()
    for shown, extras in zip(design.lists, design.extras, strict=True):
        trials = (design.trials[at] for at in (*shown, *extras))
        met = (trial for trial in trials if trial.is_shown and trial.role != "filler")
        most |= Counter(design.display_of(trial).scene for trial in met)
    allowed, summary = MOST_SIGHTINGS, "these scenes many times, and may learn their targets."
    if design.counts.fillers:
        summary += f" Against that, each has {design.counts.fillers} fillers."
    if DISPLAYS[design.display_kind].seen_once:
        allowed, summary = 1, "these pictures more than once. Fewer trials a person avoid that."
    yield from grouped(
        "warning",
        "repeated",
        f"One person would see {summary}",
        (f"{scene}: {n} times" for scene, n in most.most_common() if n > allowed),
    )


def _displays(design: Design) -> Iterator[Concern]:
    kind, cases = DISPLAYS[design.display_kind], defaultdict[str, list[str]](list)
    # A filler that we made has words that fit its target alone, and is nobody's to mend.
    own = (t for t in design.trials if not (t.role == "filler" and t.fits == [t.target]))
    for item, place, target in dict.fromkeys((t.item, t.display, t.target) for t in own):
        for topic, details in kind.risks(design.displays[place], target):
            cases[topic].append(f"{item}: {details}" if details else item)
    for topic, summary in kind.cautions.items():
        yield from grouped("warning", topic, summary, cases[topic])
