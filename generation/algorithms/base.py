"""What every system is, and the one way in which systems are trained and asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache

from ...errors import InputError
from ..scene import LOOKS_KEPT, TYPE, AttributeSet, Description, Item, Property, Scene


class System(ABC):
    """Chooses what to say about a target. Override `describe`, and `train` if it learns."""

    name: str = ""
    pools_domains = False  # if false, a separate copy is trained for each domain
    sees_references = False  # true only of `human` and `human-words`

    def train(self, items: Sequence[Item]) -> None:
        """Learn from items that all have references. There may be none."""
        return

    @abstractmethod
    def describe(self, item: Item) -> Description:
        """Describe the target of an item whose references have been removed."""

    def can_describe(self, item: Item) -> bool:
        """False where `describe` has nothing to go on, so that a study can leave the item out."""
        return True

    def covers(self, scene: Scene) -> bool:
        """False where this system only repeats another, so that evaluation leaves it out."""
        return True

    @property
    def learns(self) -> bool:
        return type(self).train is not System.train


type Output = Description | str | Mapping[str, str] | Iterable[tuple[str, str]]


class FunctionSystem(System):
    """A function from a scene to a Description, a finished phrase, or name-value pairs."""

    def __init__(self, function: Callable[[Scene], Output], name: str | None = None) -> None:
        self.function = function
        self.name = name or getattr(function, "__name__", type(function).__name__)

    def describe(self, item: Item) -> Description:
        output = self.function(item.scene)
        if isinstance(output, Description):
            return output
        if isinstance(output, str):
            return Description(phrase=output, failed=not output.strip())
        pairs = output.items() if isinstance(output, Mapping) else output
        if not isinstance(pairs, Iterable) or not all(map(_is_pair, pairs := list(pairs))):
            raise InputError(
                f"{self.name}, item {item.id}: returned {output!r}, where a Description, "
                "a phrase or name-value pairs were expected."
            )
        return Description(frozenset(_as_property(*pair) for pair in pairs))


class Trained:
    """A system with its training items. The system that is passed in stays as it was."""

    def __init__(self, system: System, items: Iterable[Item]) -> None:
        self.system = system
        self._items = [
            item if len(said) == len(item.references) else replace(item, references=said)
            for item in (items if system.learns else ())
            if (said := item.annotated)
        ]
        self._models: dict[str | None, System] = {}

    def model(self, domain: str) -> System:
        """The copy that describes `domain`, trained on first use."""
        key = None if self.system.pools_domains else domain
        if key not in self._models:
            model = self.system
            if model.learns:
                model = deepcopy(model)
                model.train([item for item in self._items if key in (None, item.scene.domain)])
            self._models[key] = model
        return self._models[key]

    def describe(self, item: Item) -> Description:
        shown = item if self.system.sees_references else without_references(item)
        description = self.model(item.scene.domain).describe(shown)
        if not (
            isinstance(description, Description) and isinstance(description.attributes, frozenset)
        ):
            raise InputError(
                f"{self.system.name}: `describe` must return Description(frozenset(properties))."
            )
        return description


def without_references(item: Item) -> Item:
    """Whoever asks many systems about one item saves each of them this step."""
    return replace(item, references=()) if item.references else item


@lru_cache(maxsize=LOOKS_KEPT)
def type_of(properties: AttributeSet) -> AttributeSet:
    """The type among `properties`, as a set that is empty when there is none."""
    return frozenset(p for p in properties if p.name == TYPE)


def _as_property(name: object, value: object) -> Property:
    return Property(str(name), str(int(value) if isinstance(value, bool) else value))


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2
