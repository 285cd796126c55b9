"""What model listeners answered, as rows of the documented table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...analysis.columns import LISTENER_COLUMNS, NO_ANSWER, factor_column
from ...frozen.base import short_hash
from ...frozen.design import Design
from ..storage.designs import read_design
from ..storage.listeners import read_answers
from .folder import Study


class Tally(NamedTuple):
    listener: str
    cell: str
    phrases: int
    right: int
    unanswered: int  # unreadable, refused or cut off


def trial_keys(design: Design) -> dict[int, str]:
    """By the index of each main trial. An answer holds for as long as its trial is the same."""
    displays = [
        short_hash(repr((d.width, d.height, d.pictures, [(t.id, t.box, t.mask) for t in d.things])))
        for d in design.displays
    ]
    return {
        at: short_hash(repr((one.item, one.cell, one.phrase, one.target, displays[one.display])))
        for at, one in enumerate(design.trials)
        if one.role == "main"
    }


def answer_columns(design: Design) -> list[str]:
    return list(
        dict.fromkeys([*LISTENER_COLUMNS, *(factor_column(f.name) for f in design.factors)])
    )


def answer_rows(study: Study) -> Iterator[dict[str, Any]]:
    """Each has `answer_columns`, and its `cell`."""
    if not (listeners := read_answers(study.db)):
        return
    design = read_design(study.db)
    keys, blank = trial_keys(design), dict.fromkeys(answer_columns(design))
    for answers in listeners.values():
        for at, key in keys.items():
            if (stored := answers.get(key)) is None:
                continue
            trial = design.trials[at]
            things = design.display_of(trial).things
            yield {
                **blank,
                **stored,
                **{factor_column(name): level for name, level in trial.levels.items()},
                "item": trial.item,
                "cell": trial.cell,
                "correct": int(stored["outcome"] == "correct"),
                "chosen": None if stored["choice"] is None else things[stored["choice"]].id,
                "target": things[trial.target].id,
                "phrase": trial.phrase,
                "is_model": 1,
            }


def tallies(study: Study) -> list[Tally]:
    if not (listeners := read_answers(study.db)):
        return []
    design = read_design(study.db)
    keys = trial_keys(design)
    return [
        tally
        for name, answers in listeners.items()
        for tally in tallies_of(name, {at: answers.get(key) for at, key in keys.items()}, design)
    ]


def tallies_of(
    listener: str, answers: Mapping[int, Mapping[str, Any] | None], design: Design
) -> list[Tally]:
    """One for each cell. `answers` are by the index of their trial."""
    outcomes = defaultdict[str, Counter[str]](Counter)
    for at in sorted(answers):
        if answer := answers[at]:
            outcomes[design.trials[at].cell][answer["outcome"]] += 1
    return [
        Tally(listener, cell, found.total(), found["correct"], sum(found[n] for n in NO_ANSWER))
        for cell, found in outcomes.items()
    ]
