"""The design as it is frozen at launch: everything that participants see, and how it is scored."""

import hashlib
import random
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

from ...analysis.rules import ExclusionRules
from ..settings import Procedure, Question
from .ordering import spread_shuffle

Phase = Literal["practice", "main", "catch"]
NO_SYSTEM = "(no system)"  # the source of practice and catch phrases


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Cell(Frozen):
    entity: str
    column: int
    row: int
    picture: str  # the hash of its content, so the name gives nothing away
    label: str


class Layout(Frozen):
    """An item on the screen. Cells are in reading order, which says nothing of the target."""

    scene: str
    domain: str
    columns: int
    rows: int
    cells: list[Cell]
    target: int  # an index of `cells`
    positioned: bool  # False if the corpus gave no positions and we chose them


class Stimulus(Frozen):
    """One system's description of one item. Scores are None where they cannot be known."""

    phase: Phase
    item: str
    system: str
    phrase: str
    attributes: list[str]  # as name=value
    unsaid: list[str]  # annotators' placeholders, which the phrase leaves out
    fits: list[int] | None  # the cells that the phrase is true of
    dice: float | None
    masi: float | None
    unique: bool | None
    minimal: bool | None


class Design(Frozen):
    name: str
    seed: int
    language: str
    corpus: str
    synthetic_references: bool
    systems: list[str]
    duplicated_items: int
    procedure: Procedure
    colour_check: bool
    questions: list[Question]
    exclusions: ExclusionRules
    texts: dict[str, str]  # consent, instructions and debrief, as Markdown
    messages: dict[str, str]  # the pages' own words
    picture_sizes: dict[str, int]
    layouts: dict[str, Layout]  # by item
    stimuli: list[Stimulus]
    lists: list[list[int]]  # these three hold indexes of `stimuli`
    practice: list[int]
    catch: list[int]
    plausible_only: bool = False  # a design that was frozen without this rule keeps counting all

    @cached_property
    def trials(self) -> int:
        """Main trials for each participant."""
        return len(self.lists[0])

    @cached_property
    def extent(self) -> dict[str, int]:
        """What the screen must have room for, so that one scale serves everyone's trials."""
        return {
            "columns": max(layout.columns for layout in self.layouts.values()),
            "rows": max(layout.rows for layout in self.layouts.values()),
            "longestPhrase": max(len(stimulus.phrase) for stimulus in self.stimuli),
        }

    @cached_property
    def stimuli_by_item(self) -> dict[str, list[int]]:
        """Indexes of `stimuli`."""
        found: dict[str, list[int]] = {}
        for at, stimulus in enumerate(self.stimuli):
            found.setdefault(stimulus.item, []).append(at)
        return found

    def plan(self, list_number: int, participant: str) -> list[int]:
        """One participant's stimuli in order: practice, then their list with the catch trials."""
        shown = self.lists[list_number - 1] + self.catch
        scenes = [self.layouts[self.stimuli[index].item].scene for index in shown]
        order = spread_shuffle(scenes, random.Random(f"order:{self.seed}:{participant}"))
        return self.practice + [shown[at] for at in order]


def short_hash(content: str | bytes) -> str:
    data = content.encode() if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]
