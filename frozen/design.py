"""The design as it is frozen at launch: everything that participants see, and how it is scored."""

import unicodedata
from functools import cached_property
from math import prod
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from .base import FORMAT, Frozen
from .display import Display
from .factors import Factor, cell_name, cells_between_people, compared, noun_for, unevenness

Role = Literal["practice", "main", "catch", "filler"]
MOST_GROUPS = 12
DESCRIBE = "describe"  # the task of speakers
INSTRUCTIONS = "instructions"  # the factor whose levels each have a text
TYPED_LETTERS = 70  # the room that a speaker's field takes
NO_SYSTEM = "(no system)"  # the source of practice, catch and filler phrases


class Prompt(Frozen):
    """What starts the clock."""

    kind: Literal["phrase", "recording", "mark"] = "phrase"  # a mark is on the target
    text: str  # empty where a system gave no output, or a recording has no transcript
    sound: str = ""  # a recording's name among the pictures. Empty until it has been supplied
    sound_ms: float | None = None

    @property
    def written(self) -> str:
        """What is on the screen."""
        return self.text if self.kind == "phrase" else ""

    @property
    def letters(self) -> int:
        """Its length on the screen, where a Chinese character takes the room of two letters."""
        if self.kind == "mark":
            return TYPED_LETTERS
        wide = 0 if self.written.isascii() else sum(map(_is_wide, self.written))
        return len(self.written) + wide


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
    def cell(self) -> str:
        """Its system, or its level of each factor."""
        return cell_name(self.levels.values()) if self.role == "main" else NO_SYSTEM

    @property
    def phrase(self) -> str:
        return self.prompt.text

    @property
    def is_shown(self) -> bool:
        """An empty output fails without being shown: a lucky guess must not count for it."""
        return bool(self.prompt.text or self.prompt.sound) or self.prompt.kind == "mark"


class Procedure(Frozen):
    task: str = "identify"
    kind: Literal["single", "two-phase"]
    fixation_ms: int
    timeout_ms: int
    bell: bool
    break_every: int = 0
    practice_feedback: bool = True
    other_answers: bool = False  # "several match" and "I cannot find it"
    scene_lead_ms: int = 0  # below 0, the phrase comes first


class Rating(Frozen):
    """A scale from 1 to `points`, with words for its ends."""

    name: str
    text: str
    points: int
    low: str
    high: str


class Question(Frozen):
    name: str
    text: str
    choices: list[str]


class Exchange(Frozen):
    """How a model was asked for a phrase, and what it replied."""

    system: str
    item: str
    model: str  # as its server named it
    saw_picture: bool
    prompt: str
    reply: str
    ending: str  # empty, or refused or cut_off


class Counts(Frozen):
    lists: int
    trials: int  # main ones, on each list
    practice: int
    catch: int
    fillers: int = 0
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
    unconfirmed_references: int = 0  # annotations in the corpus that nobody had checked
    factors: list[Factor]
    counts: Counts
    procedure: Procedure
    colour_check: bool = False  # the first archives lack these two
    plausible_only: bool = False
    ratings: list[Rating] = Field(default_factory=list)  # asked after each trial
    exclusions: dict[str, bool | float | str]  # the fields of `ExclusionRules`
    texts: dict[str, str]  # consent, instructions and debrief, as Markdown
    displays: list[Display] = Field(min_length=1)
    trials: list[Trial]
    exchanges: list[Exchange] = Field(default_factory=list)  # where systems are models

    @model_validator(mode="after")
    def _has_its_targets(self) -> Self:
        sizes = dict(enumerate(len(display.things) for display in self.displays))
        if any(trial.target >= sizes.get(trial.display, 0) for trial in self.trials):
            raise ValueError("a trial's target is on no display")
        return self

    @property
    def systems(self) -> list[str]:
        return next((one.levels for one in self.factors if one.name == "system"), [])

    @property
    def compared(self) -> tuple[str, ...]:
        return compared(self.factors)

    @property
    def is_describing(self) -> bool:
        return self.procedure.task == DESCRIBE

    @property
    def groups(self) -> list[str]:
        """The names of those that have instructions of their own."""
        levels = (level for one in self.factors if one.name == INSTRUCTIONS for level in one.levels)
        return [level for level in levels if f"{INSTRUCTIONS}-{level}" in self.texts]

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
        cells = prod(len(one.levels) for one in self.factors if one.kind == "within")
        size = (cells, len(self.main_items), counts.trials, counts.lists)
        groups, noun = len(cells_between_people(self.factors)), noun_for(self.compared)
        return [] if counts.is_latin else unevenness(*size, groups, noun)

    @property
    def summary(self) -> str:
        counts, cells = self.counts, prod(len(one.levels) for one in self.factors)
        fillers = f" and {counts.fillers} fillers" if counts.fillers else ""
        return (
            f"{cells} {noun_for(self.compared)}{'s' * (cells > 1)}, {len(self.main_items)} items, "
            f"{counts.lists} lists of {counts.trials} trials{fillers}"
        )

    @cached_property
    def is_spoken(self) -> bool:
        """Whether any trial is."""
        return any(trial.prompt.kind == "recording" for trial in self.trials)

    @cached_property
    def photographs(self) -> set[str]:
        return {display.backdrop for display in self.displays if display.backdrop}

    @cached_property
    def longest_phrase(self) -> int:
        return max(1, *(trial.prompt.letters for trial in self.trials))

    @cached_property
    def own_columns(self) -> list[str]:
        """The names of the researcher's columns, which follow ours in the trial table."""
        return list(dict.fromkeys(name for trial in self.trials for name in trial.columns))

    @cached_property
    def item_properties(self) -> list[str]:
        """The trial table's columns, factors aside, that put the main items into a few groups."""
        main = [trial for trial in self.trials if trial.role == "main"]
        rows = [{"domain": self.display_of(trial).domain} | trial.columns for trial in main]
        found = []
        for name in ("domain", *self.own_columns):
            pairs = {(trial.item, row.get(name)) for trial, row in zip(main, rows, strict=True)}
            values = {value for _, value in pairs}
            if (
                len(pairs) == len(self.main_items)
                and all(values)
                and 1 < len(values) <= MOST_GROUPS
            ):
                found.append(name)
        return [name for name in found if name not in self.compared]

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

    questions: list[Question]
    messages: dict[str, str]  # the pages' own words
    picture_sizes: dict[str, int]  # of recordings too
    lexicons: dict[str, str] = Field(default_factory=dict)  # by file name, for speakers' words
    # These two hold indexes of `trials`, and so does a run's plan.
    lists: list[list[int]]
    extras: list[list[int]]  # each list's practice trials in order, its catch trials and fillers

    def instructions_for(self, list_number: int) -> list[str]:
        """Everyone's, and those of this list's group."""
        level = self.trials[self.lists[list_number - 1][0]].levels.get(INSTRUCTIONS)
        names = (INSTRUCTIONS, f"{INSTRUCTIONS}-{level}")
        return [self.texts[name] for name in names if name in self.texts]


def marked_as_model(name: str) -> str:
    return f"{name.removesuffix(' (model)')} (model)"


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F")
