"""What is risky in the phrases and scenes that participants would get."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations
from operator import eq

from ...generation.scene import LOCATION
from ..design.frozen import NO_SYSTEM, Design, Layout, Stimulus
from .concerns import Concern, grouped

MOST_SHARED = 0.5  # of two systems' phrases
MOST_SIGHTINGS = 2  # of one scene by one person
# For phrases from elsewhere. "Facing left" and "naar links" give a direction, not a place.
POSITION_WORDS = re.compile(
    r"\b((left|right)most|(?<!facing )(on|to|at|from) the (far )?(left|right)|top|bottom|middle"
    r"|corner|row|column|next to|above|below|(linker|rechter|boven|onder)(aan|ste|kolom|kant)?"
    r"|(?<!naar )(links|rechts)(boven|onder)?|midden|middelste|hoek|rij|kolom|naast)\b",
    re.IGNORECASE,
)


def check_stimuli(design: Design) -> Iterator[Concern]:
    yield from _phrases(design)
    yield from _identical_systems(design)
    yield from _repeated_scenes(design)
    yield from grouped(
        "warning",
        "twins",
        "A distractor looks like the target in these items, so only a position tells them apart.",
        (item for item, layout in design.layouts.items() if _has_twin(layout)),
    )


def is_false(stimulus: Stimulus, layout: Layout) -> bool:
    return stimulus.fits is not None and layout.target not in stimulus.fits


def is_ambiguous(stimulus: Stimulus, layout: Layout) -> bool:
    return stimulus.fits is not None and any(cell != layout.target for cell in stimulus.fits)


def _phrases(design: Design) -> Iterator[Concern]:
    tests: list[tuple[str, str, Callable[[Stimulus, Layout], bool]]] = [
        ("false", "False of the target", is_false),
        ("ambiguous", "True of a distractor, so people have to guess", is_ambiguous),
        ("positions", "Naming a position, where pictures are placed at random", _names_no_place),
        (
            "unsaid",
            "Leaving out what annotators marked `other` or `unknown`, so saying less than the "
            "speaker did",
            lambda stimulus, _: bool(stimulus.unsaid),
        ),
        (
            "unchecked",
            "Given as words alone, so that nobody has checked what they fit",
            lambda stimulus, _: stimulus.fits is None and stimulus.system != NO_SYSTEM,
        ),
    ]
    for topic, fault, has_fault in tests:
        found = [one for one in design.stimuli if has_fault(one, design.layouts[one.item])]
        counts = Counter(one.system for one in found)
        first = {one.system: one for one in reversed(found)}
        yield from grouped(
            "warning",
            topic,
            f"{fault}: {len(found):,} of {len(design.stimuli):,} phrases.",
            (
                f'{system} has {count}, such as "{first[system].phrase}" ({first[system].item})'
                for system, count in counts.most_common()
            ),
        )


def _names_no_place(stimulus: Stimulus, layout: Layout) -> bool:
    names = {pair.partition("=")[0] for pair in stimulus.attributes}
    return not layout.positioned and bool(
        names & LOCATION or POSITION_WORDS.search(stimulus.phrase)
    )


def _identical_systems(design: Design) -> Iterator[Concern]:
    said: dict[str, list[str]] = {system: [] for system in design.systems}
    for stimulus in design.stimuli:  # item by item, so the lists line up
        if stimulus.phase == "main":
            said[stimulus.system].append(stimulus.phrase.casefold())
    items = len(said[design.systems[0]])
    shared = Counter({(a, b): sum(map(eq, said[a], said[b])) for a, b in combinations(said, 2)})
    yield from grouped(
        "warning",
        "identical",
        "These systems say the same on most items, so a study can hardly tell them apart.",
        (
            f"{a} and {b}: {same} of {items} items"
            for (a, b), same in shared.most_common()
            if same > MOST_SHARED * items
        ),
    )
    if len(said) < 2:
        yield Concern("warning", "identical", "With one system, there is nothing to compare.")


def _repeated_scenes(design: Design) -> Iterator[Concern]:
    most: Counter[str] = Counter()
    for shown in design.lists:
        items = (design.stimuli[at].item for at in (*design.practice, *shown, *design.catch))
        most |= Counter(design.layouts[item].scene for item in items)
    yield from grouped(
        "warning",
        "repeated",
        "One person would see these scenes many times, and may learn their targets.",
        (f"{scene}: {n} times" for scene, n in most.most_common() if n > MOST_SIGHTINGS),
    )


def _has_twin(layout: Layout) -> bool:
    target = layout.cells[layout.target]
    return any(
        cell.picture == target.picture or (cell.label and cell.label == target.label)
        for at, cell in enumerate(layout.cells)
        if at != layout.target
    )
