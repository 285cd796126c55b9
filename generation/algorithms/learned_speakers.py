"""How a speaker's training descriptions differ from everyone else's."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..scene import Item
from .learned_features import PROGRESS_COLUMNS, Levels, Targets
from .learned_regression import Bools, Floats, Group, Weights

# Every average is shrunk as if this many unremarkable descriptions had been seen too.
PRIOR_DESCRIPTIONS = 2.5
OTHER_DOMAINS = 0.4  # how much a description in another domain says about a speaker's habits
HABIT_SD, CONDITION_SD = 3, 0.2  # of their weights' priors; the others' is 1


class Totals:
    """Sums of the training rows by key."""

    def __init__(self, keys: Iterable[Hashable], rows: Floats) -> None:
        self._rows = rows
        self._places: dict[Hashable, int] = {}
        self._own = [self._places.setdefault(key, len(self._places)) for key in keys]
        self._sums = np.zeros((len(self._places) + 1, rows.shape[1]))  # the last is for a new key
        np.add.at(self._sums, self._own, rows)

    def of(self, key: Hashable) -> Floats:
        """As a table of one row."""
        return self._sums[self._places.get(key, -1), None]

    def of_others(self) -> Floats:
        """For each training row, the sum of the other rows with its key."""
        return self._sums[self._own] - self._rows


@dataclass(frozen=True)
class Habits:
    """A row for each target. Zero stands for an average speaker."""

    attributes: Floats  # how readily the speaker mentions each column's attribute
    properties: Floats  # the same, where it had the value that it has now
    style: Floats  # how long, how often distinguishing and how redundant the descriptions are
    conditions: Bools

    def groups(self, at: int, progress: Floats) -> tuple[list[Group], list[Group]]:
        """The shared and the own features of column `at`."""
        habit = np.column_stack([self.attributes[:, at], self.properties[:, at]])
        in_context = (self.style[:, :, None] * progress[:, None, :]).reshape(len(progress), -1)
        shared = [Group(habit, HABIT_SD), Group(self.style, 1), Group(in_context, 1)]
        return shared, [Group(self.attributes, 1), Group(self.conditions, CONDITION_SD)]

    def effects(self, weights: Weights, columns: int) -> tuple[Floats, Floats]:
        """What one target's `groups`, the last of each design, add to the log odds: a constant for
        each of so many columns, and a slope for each measure of progress."""
        style, known = self.style[0], len(weights.own)
        shared = weights.shared[-2 - len(style) * (1 + PROGRESS_COLUMNS) :]
        of_habit, of_style, in_context = (
            shared[:2],
            shared[2:][: len(style)],
            shared[2 + len(style) :],
        )
        own = np.concatenate([self.attributes[0], CONDITION_SD * self.conditions[0]])
        constants = np.full(columns, style @ of_style)
        constants[:known] += HABIT_SD * of_habit @ np.vstack([self.attributes, self.properties])
        constants[:known] += np.array([each[-len(own) :] for each in weights.own]) @ own
        return constants, style @ in_context.reshape(len(style), -1)


class Speakers:
    """The habits of every speaker in the training set.

    `in_training` leaves each description out of its own row, so that the model learns to trust
    habits only as far as they predict a description that it has not seen.
    """

    def __init__(self, items: Sequence[Item], targets: Targets, mentioned: Bools) -> None:
        usual = _usual_rates(targets, mentioned)
        surprise = (mentioned - usual) * targets.present
        evidence = usual * (1 - usual) * targets.present
        rows = np.column_stack(
            [surprise, evidence, _style(targets, mentioned), np.ones(len(items))]
        )
        # Descriptions by nobody in particular say nothing about each other.
        named = np.array([[item.speaker is not None] for item in items])
        self._conditions = Levels(item.condition for item in items)
        self._anywhere = Totals((item.speaker for item in items), rows * named)
        self._in_domain = Totals(((i.speaker, i.scene.domain) for i in items), rows * named)
        self._by_value = [
            Totals(
                zip((item.speaker for item in items), targets.column(at), strict=True),
                np.column_stack([surprise[:, at], targets.present[:, at]]) * named,
            )
            for at in range(mentioned.shape[1])
        ]
        totals = (self._anywhere, self._in_domain, *self._by_value)
        self.in_training = self._habits(items, *(each.of_others() for each in totals))

    def habits(self, item: Item, target: Targets) -> Habits:
        return self._habits(
            [item],
            self._anywhere.of(item.speaker),
            self._in_domain.of((item.speaker, item.scene.domain)),
            *(
                totals.of((item.speaker, target.properties[0][at]))
                for at, totals in enumerate(self._by_value)
            ),
        )

    def _habits(
        self, items: Sequence[Item], anywhere: Floats, in_domain: Floats, *by_value: Floats
    ) -> Habits:
        sums = in_domain + OTHER_DOMAINS * (anywhere - in_domain)
        width = len(by_value)
        surprise, evidence = sums[:, :width], sums[:, width : 2 * width]
        style, count, of_value = sums[:, 2 * width : -1], sums[:, -1:], np.array(by_value).T
        return Habits(
            surprise / (4 * evidence + PRIOR_DESCRIPTIONS),  # evidence is at most 1/4 a description
            of_value[0] / (of_value[1] + PRIOR_DESCRIPTIONS),
            style / (count + PRIOR_DESCRIPTIONS),
            self._conditions(item.condition for item in items),
        )


def _usual_rates(targets: Targets, mentioned: Bools) -> Floats:
    """How often others mention each attribute in the same scene, shrunk to its overall rate."""
    overall = targets.rates(mentioned)
    scenes = [(scene.domain, scene.id) for scene in targets.scenes]
    mentions = Totals(scenes, mentioned.astype(float)).of_others()
    chances = Totals(scenes, targets.present.astype(float)).of_others()
    return (mentions + PRIOR_DESCRIPTIONS * overall) / (chances + PRIOR_DESCRIPTIONS)


def _style(targets: Targets, mentioned: Bools) -> Floats:
    """Each description's length, success and redundant properties, less its domain's means."""
    ruled_out = mentioned[:, :, None] & targets.rules_out
    needed = (ruled_out & (ruled_out.sum(axis=1, keepdims=True) == 1)).any(axis=2)
    distinguishing = ~targets.left_by(mentioned).any(axis=1)
    redundant = (mentioned & ~needed).sum(axis=1) * distinguishing
    style = np.column_stack([mentioned.sum(axis=1), 2.0 * distinguishing, redundant])
    domains = np.array([scene.domain for scene in targets.scenes])
    for domain in set(domains):
        style[domains == domain] -= style[domains == domain].mean(axis=0)
    return style.astype(float)
