"""Writing results: whole or not at all, never over a user's own files, and text stays text."""

import csv
import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

from ..errors import InputError
from .scratch import PREFIX, scratch_in

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
ARCHIVE_COMMENT = b"refexp archive"  # only a zip that carries this is ever replaced or deleted
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
FULL = "{}: there is no room for this on the disk. Free some, or write somewhere else."


class NoRoomError(InputError):
    """The disk is full, or the user's share of it."""


def escape_cell(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula. Booleans become 0 and 1, NaN nothing."""
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip("'").startswith(FORMULA_STARTS) else cell
    if isinstance(cell, bool):
        return int(cell)
    return None if isinstance(cell, float) and cell != cell else cell


def unescape_cell(cell: str) -> str:
    return (
        cell[1:] if cell.startswith("'") and cell.lstrip("'").startswith(FORMULA_STARTS) else cell
    )


@contextmanager
def _scratch_for(path: Path, folder: Path) -> Iterator[Path]:
    # `folder` is on the same disk as `path`, so that moving into place is one atomic rename.
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with scratch_in(folder) as scratch:
            yield scratch
    except NoRoomError:  # from a part of this output, whose own name is a hidden one
        raise NoRoomError(FULL.format(path)) from None
    except OSError as error:
        if error.errno in NO_ROOM:
            raise NoRoomError(FULL.format(path)) from None
        if Path(str(error.filename)).name.startswith(PREFIX):
            error.filename = str(folder)  # not the hidden folder that could not be made there
        raise


def _move(source: Path, target: Path, shown: Path) -> None:
    try:
        source.replace(target)
    except PermissionError as error:
        raise InputError(
            f"{shown}: cannot be replaced ({error.strerror}), so nothing was changed. "
            "If it is open in another program, close it."
        ) from None


@contextmanager
def output_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only when the block succeeds.

    A file that is replaced hands on its permissions.
    """
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file.")
    with _scratch_for(path, path.parent) as scratch:
        draft = scratch / path.name
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())  # some disks admit only now that they are full
        if path.exists():
            shutil.copymode(path, draft)
        _move(draft, path, path)


@contextmanager
def output_folder(path: Path, kind: str) -> Iterator[Path]:
    """Yield an empty folder to fill. Its files move into `path` only when the block succeeds.

    They replace an earlier output of the same `kind`, whose files a manifest lists, and no others.
    """
    path = path.resolve()
    if path.is_file():
        raise InputError(f"{path}: this is a file. Name a folder.")
    manifest = path / f".refexp-{kind}"
    with _scratch_for(path, path if path.exists() else path.parent) as scratch:
        draft = scratch / "draft"
        draft.mkdir()
        yield draft
        new = _files_in(draft)
        if not path.exists():
            _list_files(draft / manifest.name, new)
            draft.rename(path)
            return
        listed = manifest.read_text(encoding="utf-8").splitlines() if manifest.exists() else []
        old = {name for name in listed if (path / name).resolve().is_relative_to(path)}
        if foreign := sorted(name for name in new - old if (path / name).exists()):
            raise InputError(
                f"{path / foreign[0]}: exists, and is not part of an earlier {kind}. "
                "Move it, or choose another folder."
            )
        _list_files(manifest, old | new)  # whichever of them a kill leaves are still ours
        with ExitStack() as undo:
            undo.callback(_list_files, manifest, old)
            for number, name in enumerate(sorted(old)):
                if (path / name).is_file():
                    _move(path / name, aside := scratch / str(number), path / name)
                    undo.callback(aside.replace, path / name)
            for name in new:
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                _move(draft / name, path / name, path / name)
                undo.callback((path / name).unlink)
            _list_files(manifest, new)
            undo.pop_all()


def _files_in(folder: Path) -> set[str]:
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}


def _list_files(manifest: Path, names: Iterable[str]) -> None:
    with output_file(manifest) as draft:
        draft.write_text("\n".join(sorted(names)), encoding="utf-8")


def write_csv(
    path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]], *, bom: bool = True
) -> None:
    """Stream rows to a UTF-8 file that Excel, R and pandas all read as it was meant.

    `bom=False` is for formats that forbid the byte order mark which Excel needs.
    """
    encoding = "utf-8-sig" if bom else "utf-8"
    with output_file(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows(map(escape_cell, row) for row in chain([columns], rows))
