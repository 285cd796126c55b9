"""The files of a download, whether it is one file, a folder tree or a zip, within limits."""

import os
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..errors import InputError
from .text import MEGABYTE, read_bytes
from .zips import checked_zip

MOST_FILE_BYTES = 20 * MEGABYTE
MOST_ZIP_BYTES = 1000 * MEGABYTE  # unpacked
# COCO's largest file has 470 MB.
MOST_DATA_BYTES, DATA_SUFFIXES = 1000 * MEGABYTE, (".json", ".jsonl", ".p", ".pkl", ".pickle")
HIDDEN = (".", "__MACOSX")
PICTURE_SUFFIXES = frozenset({".gif", ".jpg", ".jpeg", ".png", ".svg", ".webp"})


class Member(NamedTuple):
    """One file. `path` names it in messages: inside a zip, it continues the zip's own path."""

    path: Path
    read: Callable[[], bytes]


@contextmanager
def open_members(path: Path, suffixes: Collection[str]) -> Iterator[list[Member]]:
    """Yield the files under `path` that have one of `suffixes`, or else `path` itself."""
    if path.is_dir():
        endings = tuple(suffixes)
        yield [
            on_disk(Path(one)) for one in files_under(path) if one.name.lower().endswith(endings)
        ]
    elif is_zip(path):
        with path.open("rb") as file, checked_zip(file, path, MOST_ZIP_BYTES) as archive:
            yield _zipped(path, archive, suffixes)
    elif path.exists():
        yield [on_disk(path)]
    else:
        raise InputError(f"{path}: there is no such file or folder.")


def is_zip(path: Path) -> bool:
    return path.is_file() and (path.suffix.lower() == ".zip" or zipfile.is_zipfile(path))


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The folder's own files of these kinds. It is quick among a hundred thousand pictures."""
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208
    found = (name for name in names if name.lower().endswith(tuple(suffixes)))
    return [folder / name for name in sorted(found) if not name.startswith((*HIDDEN, "~$"))]


def files_under(folder: Path) -> Iterator[os.DirEntry[str]]:
    """Every file but hidden ones, in the order of their paths. Links are followed, each once."""
    seen: set[Path] = set()

    def walk(place: Path) -> Iterator[os.DirEntry[str]]:
        if (real := place.resolve()) not in seen and os.access(real, os.R_OK):
            seen.add(real)
            for entry in sorted(os.scandir(place), key=lambda entry: entry.name):
                if not entry.name.startswith(HIDDEN):
                    yield from walk(Path(entry)) if entry.is_dir() else [entry]

    return walk(folder)


def picture_key(name: str) -> str:
    """A picture's file name without its folders or letter case."""
    return portable(name).name.casefold()


def portable(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def _wanted(name: Path | PurePosixPath, suffixes: Collection[str]) -> bool:
    hidden = any(part.startswith(HIDDEN) for part in name.parts)
    return name.suffix.lower() in suffixes and not hidden


def on_disk(path: Path) -> Member:
    return Member(path, partial(read_bytes, path, _limit(path)))


def _limit(path: Path) -> int:
    return MOST_DATA_BYTES if path.suffix.lower() in DATA_SUFFIXES else MOST_FILE_BYTES


def _zipped(path: Path, archive: zipfile.ZipFile, suffixes: Collection[str]) -> list[Member]:
    members = []
    for entry in archive.infolist():
        if _wanted(name := portable(entry.filename), suffixes):
            place = path / str(name).lstrip("/")
            members.append(Member(place, partial(_unpack, archive, entry, place)))
    return sorted(members, key=lambda member: member.path)


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, place: Path) -> bytes:
    if entry.file_size > _limit(place):
        raise InputError(f"{place}: larger than the limit of {_limit(place) // MEGABYTE} MB.")
    with archive.open(entry) as file:
        return file.read(entry.file_size)  # with no size, it would inflate past the declared one
