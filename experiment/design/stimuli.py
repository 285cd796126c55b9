"""What a trial is to show, before its phrase is realised and its display made."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...frozen.design import Role
from ...frozen.factors import Factor, crossing
from ...generation.scene import Columns, Description, Item

WRITTEN, SPOKEN = "written", "spoken"


class Stimulus(NamedTuple):
    name: str  # the item's, in the study
    role: Role
    item: Item  # whose scene is shown
    levels: Mapping[str, str]
    said: Description | None = None  # None where it is left to a system
    audio: str = ""  # a file's name
    columns: Columns = ()
    row: int = 0  # of the sheet

    @classmethod
    def of(cls, role: Role, item: Item, said: Description) -> Stimulus:
        return cls(item.id, role, item, {}, said)

    @property
    def shown(self) -> Item:
        """With an id for each display: a sheet's items may share a scene, or have several."""
        if self.name == self.item.id:
            return self.item
        return replace(self.item, id=f"{self.name} ({self.item.id})")

    @property
    def is_spoken(self) -> bool:
        modality = self.levels.get("modality", "").casefold()
        return modality == SPOKEN or (bool(self.audio) and modality != WRITTEN)

    def crossed_with(self, factors: Sequence[Factor]) -> Iterator[Stimulus]:
        """A copy for each combination of those factors that it has no level of yet."""
        for levels in crossing([one for one in factors if one.name not in self.levels]):
            yield self._replace(levels={**self.levels, **levels})
