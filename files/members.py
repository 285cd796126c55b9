"""The files of a download, whether it is one file, a folder tree or a zip, within limits."""

import os
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .limits import MEGABYTE
from .text import read_bytes
from .zips import open_zip, paths_in_zip, portable, zip_at

MOST_FILE_BYTES = 20 * MEGABYTE
# COCO's largest file has 470 MB.
MOST_DATA_BYTES, DATA_SUFFIXES = 1000 * MEGABYTE, (".json", ".jsonl", ".p", ".pkl", ".pickle")
HIDDEN = (".", "__MACOSX", "~$")  # what macOS and an open Excel leave behind
PICTURE_SUFFIXES = frozenset(
    {".avif", ".gif", ".heic", ".heif", ".jpg", ".jpeg", ".png", ".svg", ".webp"}
)


class Member(NamedTuple):
    """One file. Inside a zip, `path` continues the zip's own."""

    path: Path
    read: Callable[[], bytes]


@contextmanager
def open_members(path: Path, suffixes: Collection[str]) -> Iterator[list[Member]]:
    """Yield the files under `path` that have one of `suffixes`, or else `path` itself."""
    endings = tuple(suffixes)
    if path.is_dir():
        found = (one for one in files_under(path) if one.name.lower().endswith(endings))
        yield [on_disk(Path(one.path)) for one in found]
    elif (package := zip_at(path)) and is_folder(path):
        wanted = [one for one in zipped_under(path) if one.name.lower().endswith(endings)]
        with open_zip(package) as zipped:
            yield [Member(one, partial(zipped.read, one, _limit(one))) for one in wanted]
    elif path.exists() or (package and path in paths_in_zip(package)):
        yield [on_disk(path)]
    else:
        raise InputError(f"{path}: there is no such file or folder.")


def is_folder(path: Path) -> bool:
    """A zip is one, and so are the folders in it."""
    return path.is_dir() or zip_at(path) == path or bool(_names_in(path))


def name_of(path: Path) -> str:
    """What a corpus is called after its file or folder."""
    return path.resolve().stem if path.is_file() else path.resolve().name


def files_in(folder: Path, suffixes: Collection[str] = ("",)) -> list[Path]:
    """The folder's own entries of these kinds. It is quick among a hundred thousand pictures."""
    endings = tuple(suffixes)
    found = (name for name in _names_in(folder) if name.lower().endswith(endings))
    return [folder / name for name in sorted(found) if not name.startswith(HIDDEN)]


def _names_in(folder: Path) -> Collection[str]:
    if folder.is_dir():
        return os.listdir(folder)  # noqa: PTH208 (ten times as quick)
    depth = len(folder.parts)
    return {file.parts[depth] for file in zipped_under(folder)}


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


def zipped_under(folder: Path) -> list[Path]:
    """The same of a zip, or of a folder in one. Any other path has none."""
    package, start = zip_at(folder), folder.parts
    return [
        file
        for file in (paths_in_zip(package) if package else ())
        if (parts := file.parts)[: len(start)] == start
        and (own := parts[len(start) :])
        and not any(part.startswith(HIDDEN) for part in own)
    ]


def file_key(name: str) -> str:
    """A name without its letter case, or the way in which its accents are written."""
    return unicodedata.normalize("NFC", name).casefold()


def picture_key(name: str) -> str:
    """The same, without its folders."""
    return file_key(portable(name).name)


def on_disk(path: Path) -> Member:
    return Member(path, partial(read_bytes, path, _limit(path)))


def _limit(path: Path) -> int:
    return MOST_DATA_BYTES if path.name.lower().endswith(DATA_SUFFIXES) else MOST_FILE_BYTES
