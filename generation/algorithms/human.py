"""The corpus's own speakers as a system."""

from ...errors import InputError
from ..scene import Description, Item
from .base import System


class Human(System):
    """The attributes of the item's first annotated reference, or else a speaker's own words."""

    sees_references = True

    def can_describe(self, item: Item) -> bool:
        return bool(item.references)

    def describe(self, item: Item) -> Description:
        if not self.can_describe(item):
            raise InputError(f"Item {item.id} has no reference, so `human` cannot describe it.")
        if annotated := item.annotated:
            return Description(annotated[0].attributes)
        return Description(phrase=item.references[0].text)
