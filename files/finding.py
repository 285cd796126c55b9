"""Finding the pictures or recordings that materials name, and opening no others."""

import hashlib
import os
import weakref
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from ..errors import InputError
from .members import PICTURE_SUFFIXES, Member, file_key, on_disk, open_members
from .parquet import embedded_pictures, is_embedded
from .zips import portable

USUAL_FOLDERS = ("", "images", "pictures")


class MediaFolder:
    """A folder tree or a zip. Letter case does not matter, and no name leads outside it."""

    def __init__(
        self,
        path: Path,
        noun: str = "picture",
        suffixes: Collection[str] = PICTURE_SUFFIXES,
        usual: Collection[str] = USUAL_FOLDERS,
    ) -> None:
        self.path, self._noun, self._suffixes, self._usual = path, noun, suffixes, usual
        self.opened: dict[Path, str] = {}  # each file that was read, with its SHA-256
        self._held = ExitStack()
        weakref.finalize(self, self._held.close)

    def has(self, name: str) -> bool:
        return is_embedded(name) or self._find(name) is not None

    def names(self) -> list[str]:
        return [members[0].path.name for members in self._listing.values()]

    def read(self, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each name with its file's content, or else an error that lists all that are missing."""
        names = sorted(names)
        if missing := [name for name in names if not self.has(name)]:
            raise InputError(*(f"{self.path}: the {self._noun} '{n}' is missing." for n in missing))
        yield from embedded_pictures(self.path, filter(is_embedded, names))
        for name in names:
            if not is_embedded(name) and (member := self._find(name)):
                data = member.read()
                if self.path.is_dir():
                    self.opened[member.path] = hashlib.sha256(data).hexdigest()
                yield name, data

    def _find(self, name: str) -> Member | None:
        """Of the files with this name, the one in the folders that it gives, or else in a usual
        one, or else nearest to the top: the other is often a mask or a thumbnail."""
        wanted = portable(name)
        stays_inside = not (wanted.is_absolute() or ".." in wanted.parts or ":" in name)
        if stays_inside and wanted.suffix.lower() in self._suffixes:
            # Listing a hundred thousand photographs takes seconds, and is seldom needed.
            for file in (self.path / folder / wanted for folder in self._usual):
                if os.path.isfile(file):  # noqa: PTH113 (Path's fails on a name that is too long)
                    return on_disk(file)
        folders = [file_key(part) for part in wanted.parts[-2::-1]]

        def rank(member: Member) -> tuple[list[bool], bool, int]:
            own = [file_key(part) for part in member.path.relative_to(self.path).parts[-2::-1]]
            same = [folder in own[at : at + 1] for at, folder in enumerate(folders)]
            return same, "".join(own[:1]) in self._usual, -len(own)

        best = sorted(self._listing.get(file_key(wanted.name), []), key=rank, reverse=True)[:2]
        if len(best) == 2 and rank(best[0]) == rank(best[1]) and best[0].read() != best[1].read():
            raise InputError(
                f"The {self._noun} '{name}' could be {best[0].path} or {best[1].path}."
            )
        return best[0] if best else None

    @cached_property
    def _listing(self) -> dict[str, list[Member]]:
        listing = defaultdict(list)
        for member in self._held.enter_context(open_members(self.path, self._suffixes)):
            listing[file_key(member.path.name)].append(member)
        return listing
