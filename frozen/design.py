"""The design as it is frozen at launch: everything that participants see, and how it is scored."""

import unicodedata
from functools import cached_property
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from .base import FORMAT, Frozen
from .display import Display

Role = Literal["practice", "main", "catch"]
NO_SYSTEM = "(no system)"  # the source of practice and catch phrases


class Prompt(Frozen):
    """What starts the clock."""

    kind: Literal["phrase"] = "phrase"
    text: str  # empty where a system gave no output

    @property
    def letters(self) -> int:
        """Its length on the screen, where a Chinese character takes the room of two letters."""
        wide = 0 if self.text.isascii() else sum(map(_is_wide, self.text))
        return len(self.text) + wide


class Trial(Frozen):
    """A display, a prompt and a task, in one cell of the design."""

    item: str
    role: Role
    task: str = "identify"  # a key of `experiment.tasks.kinds.TASKS`
    levels: dict[str, str]  # by factor
    display: NonNegativeInt  # an index of the design's displays
    prompt: Prompt
    target: NonNegativeInt  # an index of the display's things
    attributes: list[str] = Field(default_factory=list)  # what the prompt says, as name=value
    unsaid: list[str] = Field(default_factory=list)  # annotators' placeholders, which it leaves out
    fits: list[int] | None = None  # the things that it is true of, if that is known
    scores: dict[str, int | float] = Field(default_factory=dict)  # those that can be known
    columns: dict[str, str] = Field(default_factory=dict)  # the researcher's own

    @property
    def system(self) -> str:
        return self.levels.get("system", NO_SYSTEM)

    @property
    def phrase(self) -> str:
        return self.prompt.text

    @property
    def is_shown(self) -> bool:
        """An empty output fails without being shown: a lucky guess must not count for it."""
        return bool(self.prompt.text)


class Procedure(Frozen):
    kind: Literal["single", "two-phase"]
    fixation_ms: int
    timeout_ms: int
    bell: bool
    break_every: int = 0
    practice_feedback: bool = True
    other_answers: bool = False  # "several match" and "I cannot find it"


class Question(Frozen):
    name: str
    text: str
    choices: list[str]


class Counts(Frozen):
    lists: int
    trials: int  # main ones, on each list
    practice: int
    catch: int
    duplicated_items: int  # added to fill the last Latin square
    is_latin: bool = True  # if false, the lists are as even as the numbers allow


class Outline(Frozen):
    """As much of a design as a report needs, and as archives of every format hold."""

    format: str = FORMAT
    name: str
    seed: int
    language: str
    corpus: str
    synthetic_references: bool  # Dice was scored against a synthetic speaker
    systems: list[str]
    counts: Counts
    procedure: Procedure
    exclusions: dict[str, bool | float | str]  # the fields of `ExclusionRules`
    texts: dict[str, str]  # consent, instructions and debrief, as Markdown
    displays: list[Display] = Field(min_length=1)
    trials: list[Trial]

    @model_validator(mode="after")
    def _has_its_targets(self) -> Self:
        sizes = dict(enumerate(len(display.things) for display in self.displays))
        if any(trial.target >= sizes.get(trial.display, 0) for trial in self.trials):
            raise ValueError("a trial's target is on no display")
        return self

    @property
    def display_kind(self) -> str:
        """A corpus has one."""
        return self.displays[0].kind

    @property
    def main_items(self) -> set[str]:
        return {trial.item for trial in self.trials if trial.role == "main"}

    @property
    def unevenness(self) -> list[str]:
        counts = self.counts
        size = (len(self.systems), len(self.main_items), counts.trials, counts.lists)
        return [] if counts.is_latin else unevenness(*size)

    @cached_property
    def photographs(self) -> set[str]:
        return {display.backdrop for display in self.displays if display.backdrop}

    @cached_property
    def longest_phrase(self) -> int:
        return max(trial.prompt.letters for trial in self.trials)

    @cached_property
    def own_columns(self) -> list[str]:
        """The names of the researcher's columns, which follow ours in the trial table."""
        return list(dict.fromkeys(name for trial in self.trials for name in trial.columns))

    @cached_property
    def trials_by_item(self) -> dict[str, list[int]]:
        """Indexes of `trials`."""
        found: dict[str, list[int]] = {}
        for at, trial in enumerate(self.trials):
            found.setdefault(trial.item, []).append(at)
        return found

    def display_of(self, trial: Trial) -> Display:
        return self.displays[trial.display]


class Design(Outline):
    """With all else that collection needs."""

    colour_check: bool
    plausible_only: bool
    questions: list[Question]
    messages: dict[str, str]  # the pages' own words
    picture_sizes: dict[str, int]
    lists: list[list[int]]  # these three hold indexes of `trials`, and so does a run's plan
    practice: list[int]
    catch: list[int]


def unevenness(systems: int, items: int, trials: int, lists: int) -> list[str]:
    """Sentences on what is unequal in lists that are as even as these numbers allow."""
    total, found = trials * lists, []
    if trials < systems:
        found.append(f"Each person sees {trials} of the {systems} systems.")
    elif trials % systems:
        found.append(f"Each person sees each system {_either(trials, systems)} times.")
    if total < items * systems:
        found.append(f"Each item is shown with {_either(total, items)} of the {systems} systems.")
    elif total % (items * systems):
        people = _either(total, items * systems)
        found.append(f"Each system's phrase for an item is seen by {people} people a repeat.")
    return found


def _either(total: int, parts: int) -> str:
    return f"{total // parts}" + f" or {total // parts + 1}" * bool(total % parts)


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F")
