"""Repeated Latin squares: which numbers balance, and the lists that they give."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ...errors import InputError


@dataclass(frozen=True)
class Numbers:
    """The size of a design. Items are padded with duplicates to fill the last square."""

    systems: int
    items: int
    trials: int  # for each participant

    @property
    def duplicates(self) -> int:
        return -self.items % self.systems

    @property
    def blocks(self) -> int:
        """How many different sets of items there are. A participant sees one of them."""
        return (self.items + self.duplicates) // self.trials

    @property
    def lists(self) -> int:
        return self.blocks * self.systems

    def imbalance(self, most_items: int | None = None) -> str | None:
        """Why these numbers cannot balance with at most `most_items` items, or None if they can."""
        if most_items is not None and self.items > most_items:
            return f"only {most_items} items are available"
        if self.trials % self.systems:
            return "each person must see every system equally often"
        if self.trials > self.items:
            return "nobody may see an item twice"
        if (self.items + self.duplicates) % self.trials:
            return "the items must divide evenly among participants"
        return None

    def nearest(self, most_items: int | None = None) -> "Numbers | None":
        """The balanced numbers closest to these, using at most `most_items` items."""
        step = self.systems
        most = most_items if most_items is not None else self.items + self.trials + 2 * step
        options = []
        for trials in range(step, min(most, 2 * self.trials + step) + 1, step):
            fewer = min(self.items, most) // trials
            for blocks in (max(fewer, 1), fewer + 1):
                full = blocks * trials
                fewest = full - step + 1 if blocks > 1 else full
                if fewest <= most:
                    options.append(Numbers(step, min(max(self.items, fewest), full, most), trials))
        return min(options, key=self._distance, default=None)

    def repeats_scenes(self, scene_sizes: Collection[int]) -> bool:
        """Whether someone must meet a scene twice, given how many items each scene has."""
        return self.trials > len(scene_sizes) or self.items > _spread(
            Counter(scene_sizes), self.blocks
        )

    def nearest_unrepeated(self, scene_sizes: Collection[int]) -> "Numbers | None":
        """As `nearest`, among the numbers with which nobody meets a scene twice."""
        step, sizes, options = self.systems, Counter(scene_sizes), []
        most_trials = min(len(scene_sizes), 2 * self.trials + step)
        for blocks in range(1, self.items // step + 2):
            room = _spread(sizes, blocks)
            for trials in range(step, min(most_trials, (room + step - 1) // blocks) + 1, step):
                fewest = blocks * trials - (step - 1 if blocks > 1 else 0)
                items = min(max(self.items, fewest), blocks * trials, room)
                options.append(Numbers(step, items, trials))
        ideal = replace(self, trials=max(1, min(self.trials, len(scene_sizes))))
        # Every further item of a crowded scene takes more lists, so trials weigh more than items.
        return min(options, key=lambda other: ideal._distance(other, 2), default=None)

    def _distance(self, other: "Numbers", weight: float = 1) -> float:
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
            else "There must be at least as many items as systems."
        )
        raise InputError(
            f"{self.systems} systems, {self.items} items and {self.trials} trials a participant "
            f"cannot balance: {reason}. {advice}"
        )


def _spread(scenes_by_size: Counter[int], blocks: int) -> int:
    """How many items fit in the blocks if each takes one of a scene."""
    return sum(min(size, blocks) * scenes for size, scenes in scenes_by_size.items())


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
