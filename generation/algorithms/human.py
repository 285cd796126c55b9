"""The corpus's own speakers as a system."""

from dataclasses import replace

from ...errors import InputError
from ..scene import Description, Item, Reference
from .base import System


class Human(System):
    """The meaning of the item's first annotated reference, or else a speaker's own words.
    If `verbatim`, always the words, with their meaning where it is known."""

    sees_references = True

    def __init__(self, *, verbatim: bool = False) -> None:
        self.verbatim = verbatim

    def can_describe(self, item: Item) -> bool:
        return self._reference(item) is not None

    def describe(self, item: Item) -> Description:
        if (reference := self._reference(item)) is None:
            lacking = "reference in words" if self.verbatim else "reference"
            raise InputError(
                f"Item {item.id} has no {lacking}, so `{self.name}` cannot describe it."
            )
        if reference.is_annotated and not self.verbatim:
            return reference.description
        return replace(reference.description, phrase=reference.text)

    def _reference(self, item: Item) -> Reference | None:
        candidates = (*item.annotated, *item.references)
        return next((one for one in candidates if one.text or not self.verbatim), None)
