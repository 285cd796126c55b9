"""A fingerprint of what a design is built from, to tell when it is out of date and why."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from ... import __version__
from ...errors import InputError
from ...files.members import PICTURE_SUFFIXES, files_under
from ...files.zips import zip_at
from ...frozen.base import short_hash
from ..settings.model import BUILTIN_CORPUS
from ..settings.paths import source_paths
from .folder import DATABASE_FILE, STUDY_FILE, Study

CHUNK = 65_536
RELEASE = "refexp"
IN_USE = "the files in use"  # such as the pictures that a design shows
NOT_SOURCES = (STUDY_FILE, DATABASE_FILE)
NEVER_FROZEN: dict[str, Any] = {"recruitment": True, "server": True, "design": {"repeats"}}


def fingerprint(study: Study, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """Each frozen setting's value by dotted name, and a hash of each text and file.

    The pictures that are opened for it are those that the `earlier` fingerprint's design shows.
    """
    settings = study.settings.model_copy(update={"exclusions": study.exclusions})
    found: dict[str, Any] = {RELEASE: __version__}
    for name, value in settings.model_dump(mode="json", exclude=NEVER_FROZEN).items():
        inner = value.items() if isinstance(value, dict) else [("", value)]
        found |= {f"{name}.{key}".rstrip("."): one for key, one in inner}
    found |= {f"{name}.md": short_hash(text) for name, text in study.texts().items()}
    found |= file_digests(study)
    return found | {IN_USE: {**earlier.get(IN_USE, {}), **changed_in_use(study, earlier)}}


def with_files_in_use(
    study: Study, sources: dict[str, Any], files: Mapping[Path, str | None]
) -> dict[str, Any]:
    """The fingerprint of a design that has just been built from these files too."""
    home = study.folder.absolute()  # so that the folder can be moved with its pictures

    def name(file: Path) -> str:
        return (file.relative_to(home) if file.is_relative_to(home) else file).as_posix()

    return sources | {
        IN_USE: {name(file.absolute()): one or _content(file) for file, one in files.items()}
    }


def file_digests(study: Study) -> dict[str, str]:
    """Of all that the study file names. A launched study needs none of it, so what is absent has
    not changed."""
    paths = source_paths(study.settings, study.folder)
    found = {name: zip_at(path) or path for name, path in paths.items()}
    return {f"the files of {name}": digest_of(one) for name, one in found.items() if one.exists()}


def changed_in_use(study: Study, earlier: Mapping[str, Any]) -> dict[str, str]:
    """The hash now of each file in use that has been edited."""
    then = earlier.get(IN_USE, {})
    now = {name: _content(study.folder / name) for name in then if (study.folder / name).is_file()}
    return {name: one for name, one in now.items() if one != then[name]}


def digest_of(path: Path) -> str:
    """Of a file or a folder. A picture counts by its size: a corpus may have gigabytes of them."""
    files: Iterable[Path | os.DirEntry[str]] = files_under(path) if path.is_dir() else [path]
    digest, pictures = hashlib.sha256(), tuple(PICTURE_SUFFIXES)
    for file in files:
        if file.is_file() and not (file is not path and file.name.startswith(NOT_SOURCES)):
            digest.update(file.name.encode(errors="replace"))
            is_picture = file.name.lower().endswith(pictures)
            digest.update(
                b"%d" % file.stat().st_size if is_picture else bytes.fromhex(_content(file))
            )
    return digest.hexdigest()[:16]


def _content(file: Path | os.DirEntry[str]) -> str:
    stat = file.stat()
    return _sha256(os.fspath(file), (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


@lru_cache(maxsize=100_000)
def _sha256(file: str, _state: tuple[int, ...]) -> str:
    """Every page of the console asks, so a file is read again only when it has been touched."""
    with open(file, "rb", buffering=0) as content:  # noqa: PTH123 (a Path costs as much again)
        digest = hashlib.sha256()
        while chunk := content.read(CHUNK):  # file_digest is slow on thousands of small files
            digest.update(chunk)
    return digest.hexdigest()


def require_same_scenes(built_from: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """Release 0.1.0 drew the built-in scenes from the study's seed. Outside phrases that were
    written for those would be shown beside other scenes of the same names."""
    if built_from.get(RELEASE) != "0.1.0" or built_from["seed"] == 1:
        return
    files = {name: f"the files of {name}" for name in now["outputs"]}
    stale = [name for name, key in files.items() if key in now and now[key] == built_from.get(key)]
    if stale and built_from["corpus"] == now["corpus"] == BUILTIN_CORPUS:
        raise InputError(
            f"{stale[0]}: its phrases were written for the built-in scenes of seed "
            f"{built_from['seed']}, and a study now always has those of seed 1. Write them anew "
            "for those scenes."
        )
