"""What displays are made with."""

import weakref
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from os import SEEK_END
from tempfile import SpooledTemporaryFile
from threading import Lock

from ...errors import InputError
from ...files.finding import MediaFolder
from ...files.pictures.picture import Picture
from ...files.sounds import Sound
from ...frozen.base import short_hash
from ...generation.scene import Entity, Item, without_location
from ...realiser.pictures import can_draw, checked_picture, draw

MOST_VARIANTS = 50
MOST_BYTES_IN_MEMORY = 32_000_000


class Spool(Mapping[str, bytes]):
    """Files by name. They move to a temporary file as they grow: a corpus may have gigabytes."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[str, tuple[int, int]] = {}
        self._lock = Lock()

    def add(self, name: str, data: bytes) -> None:
        with self._lock:
            if name not in self._places:
                self._places[name] = self._file.seek(0, SEEK_END), self._file.write(data)

    def __getitem__(self, name: str) -> bytes:
        start, size = self._places[name]
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


class Workbench:
    """It collects the pictures that displays show, and recordings."""

    def __init__(self, folder: MediaFolder | None, seed: int, *, varies: bool = True) -> None:
        self.folder, self.seed = folder, seed
        self.varies = varies  # whether a scene that comes again is drawn differently
        self.pictures = Spool()

    def keep(self, picture: Picture | Sound) -> str:
        """Returns the name under which it will be served."""
        name = short_hash(picture.data) + picture.suffix
        self.pictures.add(name, picture.data)
        return name

    def pictures_of(self, items: Sequence[Item]) -> dict[str, dict[str, str]]:
        """Keep each entity's own picture, or else a drawing. Returns their names, by the ids of
        item and entity."""
        looks = {_look(entity): item for item in items for entity in item.scene.entities}
        own = self._own(looks, self.folder) if self.folder else _require_drawable(looks)
        name = cache(lambda look, turn: own[look] if own else self.keep(draw(look, turn)))
        names, met = {}, Counter[str]()
        for item in items:
            # A scene that comes again is drawn differently, so that it is harder to recognise.
            turn = met[item.scene.id] % MOST_VARIANTS if self.varies and not own else 0
            met[item.scene.id] += 1
            names[item.id] = {one.id: name(_look(one), turn) for one in item.scene.entities}
        return names

    def _own(self, looks: dict[Entity, Item], folder: MediaFolder) -> dict[Entity, str]:
        problems = [
            f"Item {item.id}, entity {look.id}: the corpus names no picture for it."
            for look, item in looks.items()
            if not look.picture
        ]
        kept = {}
        for name, data in folder.read({look.picture for look in looks if look.picture}):
            try:
                kept[name] = self.keep(checked_picture(name, data))
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        return {look: kept[look.picture or ""] for look in looks}


def _look(entity: Entity) -> Entity:
    """An entity apart from where it stands, so that each picture is made once."""
    return replace(entity, properties=without_location(entity.properties), relations=frozenset())


def _require_drawable(looks: dict[Entity, Item]) -> None:
    if problems := [
        f"Item {item.id}, entity {look.id}: there is no picture for it, and only furniture and "
        "people can be drawn. Name a folder of pictures in the study file."
        for look, item in looks.items()
        if not can_draw(look)
    ]:
        raise InputError(*problems)
