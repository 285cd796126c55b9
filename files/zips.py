"""Zip files, within limits. A path may go on inside one, as in `materials.zip/scenes.csv`."""

import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO

from ..errors import InputError
from .limits import MEGABYTE, too_large

MOST_BYTES = 1000 * MEGABYTE  # unpacked
MOST_COMPRESSION = 100  # real tables unpack to about 10 times their size
USUAL_COMPRESSION = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def is_zip(path: Path) -> bool:
    """A workbook is one too, but not to its user."""
    suffix = path.suffix.lower()
    return suffix != ".xlsx" and path.is_file() and (suffix == ".zip" or zipfile.is_zipfile(path))


def zip_at(path: Path) -> Path | None:
    """The zip that `path` is, or leads into."""
    file = next((one for one in (path, *path.parents) if one.exists()), path)
    return file if is_zip(file) else None


def checked_zip(file: IO[bytes], source: object, most_bytes: int) -> zipfile.ZipFile:
    """Open a zip whose members are all intact, and together hold at most `most_bytes`."""
    package = _bounded(file, source, most_bytes)
    with _unpacking(source):
        if damaged := package.testzip():
            raise InputError(f"{source}: its part {damaged} is damaged.")
    return package


class ZippedFiles:
    """A zip's files, by paths that continue its own. Each is checked as it is read."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self._package = _bounded(file, path, MOST_BYTES)
        self.entries = {
            path.joinpath(*_parts(entry.filename)): entry
            for entry in self._package.infolist()
            if not entry.filename.endswith(("/", "\\"))
        }

    @contextmanager
    def open(self, path: Path) -> Iterator[IO[bytes]]:
        if path not in self.entries:
            raise InputError(f"{path}: there is no such file in the zip.")
        with _unpacking(path), self._package.open(self.entries[path]) as file:
            yield file

    def read(self, path: Path, limit: int) -> bytes:
        with self.open(path) as file:
            if (size := self.entries[path].file_size) > limit:
                raise too_large(path, limit)
            return file.read(size + 1)  # with no size, it would inflate past the declared one


@contextmanager
def open_zip(path: Path) -> Iterator[ZippedFiles]:
    with path.open("rb") as file:
        yield ZippedFiles(path, file)


def paths_in_zip(path: Path) -> list[Path]:
    stat = path.stat()
    return _paths(path, (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


@lru_cache(maxsize=4)
def _paths(path: Path, _state: tuple[int, ...]) -> list[Path]:
    """Each reader looks for its own files, so a zip is listed again only when it has changed."""
    with open_zip(path) as zipped:
        return sorted(zipped.entries, key=lambda file: file.parts)


def portable(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def _parts(name: str) -> tuple[str, ...]:
    # macOS writes an accent apart from its letter, unlike whoever types the name in a sheet.
    return portable(unicodedata.normalize("NFC", name).lstrip("/\\")).parts


def _bounded(file: IO[bytes], source: object, most_bytes: int) -> zipfile.ZipFile:
    limit = min(most_bytes, MOST_COMPRESSION * file.seek(0, 2) + 10 * MEGABYTE)
    with _unpacking(source):
        try:  # macOS does not say that its names are UTF-8, and the standard's cp437 never is
            package = zipfile.ZipFile(file, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            package = zipfile.ZipFile(file)
    members = package.infolist()
    if (unpacked := sum(member.file_size for member in members)) > limit:
        raise InputError(
            f"{source}: it unpacks to {unpacked / MEGABYTE:,.0f} MB, where the limit for a file of "
            f"its size is {limit / MEGABYTE:,.0f} MB."
        )
    if any(member.compress_type not in USUAL_COMPRESSION for member in members):
        raise InputError(f"{source}: it uses an unusual kind of compression.")
    return package


@contextmanager
def _unpacking(source: object) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{source}: it is damaged, cut short or locked ({error}).") from None
