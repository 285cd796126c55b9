"""A system that learns from only a few descriptions, such as `ia@10`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...errors import InputError
from ..identity import lot
from ..scene import Description, Item, Scene
from .base import System


class Limited(System):
    """Trains `system` on `size` seeded descriptions a domain. Smaller samples nest in larger."""

    def __init__(self, system: System, size: int, seed: int) -> None:
        self.system, self.size, self.seed = system, size, seed
        self.pools_domains = system.pools_domains

    def train(self, items: Sequence[Item]) -> None:
        drawn = draw_samples(items, self.size, self.seed)
        if (fewest := min(map(len, drawn), default=0)) < self.size:
            raise InputError(
                f"{self.name} needs {self.size} training descriptions a domain, "
                f"and has only {fewest}."
            )
        self.system.train([item for sample in drawn for item in sample])

    def describe(self, item: Item) -> Description:
        return self.system.describe(item)

    def covers(self, scene: Scene) -> bool:
        return self.system.covers(scene)


def draw_samples(items: Iterable[Item], size: int, seed: int) -> list[list[Item]]:
    """For each domain, up to `size` seeded descriptions, each as an item of its own."""
    by_domain = defaultdict[str, list[Item]](list)
    for item in sorted(items, key=lambda item: lot(seed, f"sample:{item.id}")):
        sample = by_domain[item.scene.domain]
        if room := size - len(sample):
            sample += (replace(item, references=(one,)) for one in item.annotated[:room])
    return list(by_domain.values())
