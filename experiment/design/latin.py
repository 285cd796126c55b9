"""The numbers of a design, and its lists: repeated Latin squares wherever they fit."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from math import ceil, prod

from ...errors import InputError
from ...frozen.factors import Factor, cells_between_people, compared, noun_for, unevenness
from ..settings.model import DesignSettings
lazy from .dealing import dealt_lists  # loads SciPy, which a server seldom needs

MOST_DEALT = 1_000_000


@dataclass(frozen=True)
class Numbers:
    """The size of a design. In Latin squares, duplicates of items fill the last one."""

    systems: int  # or other conditions that a person meets
    items: int
    trials: int  # for each participant
    participants: int = 0  # in a repeat, each with a list; 0 for as many as the squares need
    groups: int = 1  # of people, each with lists of its own
    noun: str = "system"

    @classmethod
    def of(cls, factors: Sequence[Factor], wanted: DesignSettings, sheet: int = 0) -> Numbers:
        """A `sheet` of this many items keeps them all, with as many lists as that takes."""
        cells = prod(len(one.levels) for one in factors if one.kind == "within")
        groups, noun = len(cells_between_people(factors)), noun_for(compared(factors))
        trials = min(wanted.trials, sheet or wanted.trials)
        numbers = cls(cells, sheet or wanted.items, trials, wanted.participants, groups, noun)
        if sheet and not wanted.participants and numbers.imbalance():
            return replace(numbers, participants=groups * ceil(sheet * cells / trials))
        return numbers

    @property
    def smallest_group(self) -> int:
        return max(1, self.participants // self.groups)

    @property
    def is_latin(self) -> bool:
        if not self.participants:
            return True
        squares = replace(self, participants=0)
        if squares.imbalance() or self.participants % squares.lists:
            return False
        # A second round would show the duplicates twice more than the other items.
        return self.participants == squares.lists or not squares.duplicates

    @property
    def duplicates(self) -> int:
        return -self.items % self.systems if self.is_latin else 0

    @property
    def blocks(self) -> int:
        """How many different sets of items there are. A participant sees one of them."""
        return (self.items + self.duplicates) // self.trials

    @property
    def lists(self) -> int:
        return self.participants or self.blocks * self.systems * self.groups

    @property
    def unevenness(self) -> list[str]:
        size = (self.systems, self.items, self.trials, self.lists, self.groups)
        return [] if self.is_latin else unevenness(*size, self.noun)

    def imbalance(self, most_items: int | None = None) -> str | None:
        """Why these numbers cannot balance with at most `most_items` items, or None if they can."""
        if most_items is not None and self.items > most_items:
            return f"only {most_items} items are available"
        if self.trials % self.systems and not self.participants:
            return f"each person must see every {self.noun} equally often"
        if self.trials > self.items:
            return "nobody may see an item twice"
        if self.participants * self.trials > MOST_DEALT:
            return f"a repeat is limited to {MOST_DEALT:,} trials in all"
        if 0 < self.participants < self.groups:
            return f"each of the {self.groups} groups of people needs a participant"
        if self.participants:
            too_few = self.smallest_group * self.trials < max(self.items, self.systems)
            return (
                f"there are too few trials to show every item and {self.noun}" if too_few else None
            )
        if (self.items + self.duplicates) % self.trials:
            return "the items must divide evenly among participants"
        return None

    def nearest(self, most_items: int | None = None) -> Numbers | None:
        """The balanced numbers closest to these, using at most `most_items` items."""
        step = self.systems
        if self.participants:
            items = self.items if most_items is None else min(self.items, most_items)
            fewest = ceil(max(items, step) / self.smallest_group)
            trials = min(max(self.trials, fewest), items, MOST_DEALT // self.participants)
            near = replace(self, items=items, trials=trials)
            return None if near.imbalance() else near
        most = most_items if most_items is not None else self.items + self.trials + 2 * step
        options = []
        for trials in range(step, min(most, 2 * self.trials + step) + 1, step):
            fewer = min(self.items, most) // trials
            for blocks in (max(fewer, 1), fewer + 1):
                full = blocks * trials
                fewest = full - step + 1 if blocks > 1 else full
                if fewest <= most:
                    items = min(max(self.items, fewest), full, most)
                    options.append(replace(self, items=items, trials=trials))
        return min(options, key=self._distance, default=None)

    def repeats_scenes(self, scene_sizes: Collection[int]) -> bool:
        """Whether someone must meet a scene twice, given how many items each scene has."""
        if not self.is_latin:
            return self.trials > self.most_unrepeated(scene_sizes)
        return self.trials > len(scene_sizes) or self.items > _spread(
            Counter(scene_sizes), self.blocks
        )

    def most_unrepeated(self, scene_sizes: Collection[int]) -> int:
        """The most trials that the participants can have if none is to meet a scene twice."""
        sizes, crowd = Counter(scene_sizes), max(scene_sizes, default=1)
        # Items are taken from the scenes in turn, so no scene gives more than it must.
        crowd = next((n for n in range(1, crowd) if _spread(sizes, n) >= self.items), crowd)
        return self.items * (self.smallest_group // crowd) // self.smallest_group

    def nearest_unrepeated(self, scene_sizes: Collection[int]) -> Numbers | None:
        """As `nearest`, among the numbers with which nobody meets a scene twice."""
        if self.participants:
            fewer = replace(self, trials=min(self.trials, self.most_unrepeated(scene_sizes)))
            return fewer if scene_sizes and not fewer.imbalance(sum(scene_sizes)) else None
        step, sizes, options = self.systems, Counter(scene_sizes), []
        most_trials = min(len(scene_sizes), 2 * self.trials + step)
        for blocks in range(1, self.items // step + 2):
            room = _spread(sizes, blocks)
            for trials in range(step, min(most_trials, (room + step - 1) // blocks) + 1, step):
                fewest = blocks * trials - (step - 1 if blocks > 1 else 0)
                items = min(max(self.items, fewest), blocks * trials, room)
                options.append(replace(self, items=items, trials=trials))
        ideal = replace(self, trials=max(1, min(self.trials, len(scene_sizes))))
        # Every further item of a crowded scene takes more lists, so trials weigh more than items.
        return min(options, key=lambda other: ideal._distance(other, 2), default=None)

    def _distance(self, other: Numbers, weight: float = 1) -> float:
        return abs(other.items / self.items - 1) + weight * abs(other.trials / self.trials - 1)

    def require_balance(self, most_items: int | None = None) -> None:
        """Raise an error that names the nearest numbers that balance, unless these do."""
        reason = self.imbalance(most_items)
        if reason is None:
            return
        near = self.nearest(most_items)
        advice = (
            f"The nearest that can: items = {near.items} and trials = {near.trials} "
            f"({near.lists} participants a repeat)."
            if near
            else f"There must be at least as many items as {self.noun}s." * (not self.participants)
        )
        if not self.participants:
            advice += " With design.participants set, any numbers will do."
        raise InputError(
            f"{self.systems} {self.noun}s, {self.items} items and {self.trials} trials a "
            f"participant cannot balance: {reason}. {advice}".rstrip()
        )


def _spread(scenes_by_size: Counter[int], blocks: int) -> int:
    """How many items fit in the blocks if each takes one of a scene."""
    return sum(min(size, blocks) * scenes for size, scenes in scenes_by_size.items())


def make_lists(
    numbers: Numbers,
    seed: int,
    groups: Sequence[tuple[str, str]],
    seen_once: bool = False,
    stratified: bool = False,
) -> list[list[tuple[int, int]]]:
    """Each list's (item, cell) pairs, as indexes. The groups of people take turns, and each has
    the next `numbers.systems` cells.

    `groups` has each item's domain and scene. If `stratified`, the domains are cells between
    items, and a person meets each with every system as equally often as can be.
    """
    numbers.require_balance()
    made: dict[int, list[list[tuple[int, int]]]] = {}
    sizes = [
        len(range(first, numbers.participants, numbers.groups)) for first in range(numbers.groups)
    ]
    for size in set(sizes):
        own = replace(numbers, participants=size, groups=1)
        # Squares that straddle two strata are uneven in both, so those lists are dealt.
        if numbers.is_latin and (numbers.duplicates or not stratified):
            made[size] = _in_squares(own, seed, groups, seen_once)
        else:
            made[size] = dealt_lists(own.systems, groups, own.trials, own.lists, seed)
    return [
        [(item, group * numbers.systems + cell) for item, cell in pairs]
        for turn in zip_longest(*(made[size] for size in sizes))
        for group, pairs in enumerate(turn)
        if pairs
    ]


def _in_squares(
    numbers: Numbers, seed: int, groups: Sequence[tuple[str, str]], seen_once: bool
) -> list[list[tuple[int, int]]]:
    squares = replace(numbers, participants=0)
    scenes = [scene for _, scene in groups] if seen_once else None
    rounds = range(numbers.lists // squares.lists)
    return [pairs for turn in rounds for pairs in latin_lists(squares, seed + turn, scenes)]


def latin_lists(
    numbers: Numbers, seed: int, scenes: Sequence[str] | None = None
) -> list[list[tuple[int, int]]]:
    """Each list's (item, system) pairs, as indexes.

    Neighbouring items are dealt to different blocks, so a caller who sorts items by domain and
    scene gives every participant the same mix of them. Given the items' `scenes`, a block is
    padded with scenes that it lacks, where there are any.
    """
    numbers.require_balance()
    rng = random.Random(f"squares:{seed}")
    blocks = [list(range(first, numbers.items, numbers.blocks)) for first in range(numbers.blocks)]
    duplicated: set[int] = set()
    for block in blocks:
        if missing := numbers.trials - len(block):
            others = sorted(set(range(numbers.items)) - set(block) - duplicated)
            chosen = rng.sample(others, missing)
            if scenes:
                # An item that pads another block too does less harm than a scene seen twice.
                ranked = [*duplicated, *rng.sample(others, len(others))]
                held = {scenes[item] for item in block}
                fresh = {scenes[item]: item for item in ranked if scenes[item] not in held}
                best = sorted(fresh.values(), key=lambda item: (item in duplicated, rng.random()))
                chosen = [*dict.fromkeys(best + chosen)][:missing]
            duplicated.update(chosen)
            block[:] = sorted(block + chosen)
    return [row for block in blocks for row in _squares(block, numbers.systems, rng)]


def _squares(block: Sequence[int], size: int, rng: random.Random) -> list[list[tuple[int, int]]]:
    """Cyclic squares side by side, each with its rows and symbols shuffled."""
    lists: list[list[tuple[int, int]]] = [[] for _ in range(size)]
    for start in range(0, len(block), size):
        systems = rng.sample(range(size), size)
        for row, shift in zip(lists, rng.sample(range(size), size), strict=True):
            row.extend((block[start + at], systems[(at + shift) % size]) for at in range(size))
    return lists
