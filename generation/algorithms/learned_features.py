"""What the decision to mention a property may depend on. Nothing here knows a domain."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..scene import TYPE, Property, Scene
from .learned_landmarks import DEEPER
from .learned_regression import Bools, Floats, Group

MOST_LEVELS = 40  # the commonest values, scenes and so on get a weight of their own
PROGRESS_COLUMNS, HELPS = 7, 2  # how many `progress_of` gives, and the place of one


@dataclass(frozen=True)
class Targets:
    """Targets in rows and their properties in columns, with None where an attribute is absent."""

    scenes: Sequence[Scene]
    properties: Sequence[Sequence[Property | None]]
    present: Bools  # target, column
    rules_out: Bools  # target, column, distractor

    @staticmethod
    def of(scenes: Sequence[Scene], properties: Sequence[Sequence[Property | None]]) -> Targets:
        present = np.array([[p is not None for p in row] for row in properties], bool, ndmin=2)
        most = max((len(scene.distractors) for scene in scenes), default=0)
        rules_out = np.zeros((*present.shape, most), bool)
        for at, (scene, row) in enumerate(zip(scenes, properties, strict=True)):
            lacking = [[p not in other.properties for p in row] for other in scene.distractors]
            rules_out[at].T[: len(lacking)] = lacking or False
        return Targets(scenes, properties, present, rules_out & present[:, :, None])

    @cached_property
    def still_possible(self) -> Bools:
        """By target, column and distractor: whether this column or a later one rules it out.
        There is one more column, after the last."""
        padded = np.pad(self.rules_out, ((0, 0), (0, 1), (0, 0)))
        return np.logical_or.accumulate(padded[:, ::-1], axis=1)[:, ::-1]

    def column(self, at: int) -> list[Property | None]:
        return [row[at] for row in self.properties]

    def rates(self, mentioned: Bools) -> Floats:
        """How often each column is mentioned where it is present, kept away from 0 and 1."""
        return (mentioned.sum(axis=0) + 0.5) / (self.present.sum(axis=0) + 1)

    def left_by(self, mentioned: Bools) -> Bools:
        """The distractors still to be ruled out, given mentions of the first columns."""
        ruled_out = np.vecmat(mentioned, self.rules_out[:, : mentioned.shape[1]])
        return self.still_possible[:, 0] & ~ruled_out


def properties_named(scene: Scene, names: Sequence[str]) -> list[Property | None]:
    by_name = {p.name: p for p in sorted(scene.target.properties)}
    return [by_name.get(name) for name in names]


class Levels:
    """Turns labels into a column of 0 and 1 for each label that recurred in training."""

    def __init__(self, labels: Iterable[Hashable]) -> None:
        common = Counter(label for label in labels if label is not None).most_common(MOST_LEVELS)
        self._places = {label: at for at, (label, times) in enumerate(common) if times > 1}

    def __call__(self, labels: Iterable[Hashable]) -> Bools:
        places = np.array([self._places.get(label, -1) for label in labels])
        return places[:, None] == np.arange(len(self._places))


class SceneFeatures:
    """The features that need only the scene, and what has been mentioned so far."""

    def __init__(self, targets: Targets) -> None:
        self._domains = Levels(scene.domain for scene in targets.scenes)
        self._scenes = Levels((scene.domain, scene.id) for scene in targets.scenes)
        self._values = [Levels(targets.column(at)) for at in range(targets.present.shape[1])]

    def groups(
        self, targets: Targets, earlier: Bools, progress: Floats
    ) -> tuple[list[Group], list[Group]]:
        """The shared and the own features of the column that follows those in `earlier`."""
        at, constant = earlier.shape[1], np.ones((1, 1))
        values = self._values[at] if at < len(self._values) else Levels(())
        shared = [Group(constant, 3), Group(progress, 1)]
        own = [
            Group(constant, 2),
            Group(progress, 0.25),
            Group(earlier, 0.7),
            Group(values(targets.column(at)), 1.3),
            Group(self._domains(scene.domain for scene in targets.scenes), 1.5),
            Group(self._scenes((scene.domain, scene.id) for scene in targets.scenes), 0.15),
        ]
        return shared, own


def progress_of(targets: Targets, earlier: Bools, rates: Floats) -> Floats:
    """Where the description stands, and what the next column would add to it.

    `risk` is the chance that the later columns, mentioned at their usual `rates`, would miss a
    distractor that this one rules out. Columns beyond `rates` are taken to go unmentioned.
    """
    at, left = earlier.shape[1], targets.left_by(earlier)
    gone = left & targets.rules_out[:, at]
    many = left.sum(axis=1)
    share = gone.sum(axis=1) / np.maximum(many, 1)
    done, helps, completes = many == 0, share > 0, share == 1
    last_chance = np.vecdot(gone, ~targets.still_possible[:, at + 1])
    missed = (1 - targets.rules_out[:, at + 1 : len(rates)] * rates[at + 1 :, None]).prod(axis=1)
    risk = 1 - (1 - gone * missed).prod(axis=1)
    length = earlier.sum(axis=1) / 3  # on about the scale of the others
    return np.array([done, share, helps, completes, last_chance, risk, length], float).T


def default_log_odds(targets: Targets, at: int, progress: Floats) -> Floats:
    """Before any training: a speaker names the type and what helps, and seldom anything else."""
    is_type = np.array(
        [p is not None and p.name.lstrip(DEEPER) == TYPE for p in targets.column(at)]
    )
    return -2.0 + progress[:, HELPS] + 3.0 * is_type
