"""A fingerprint of what a design is built from, to tell when it is out of date and why."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ... import __version__
from ...errors import InputError
from ..settings import BUILTIN_CORPUS, DRAWN_PICTURES
from ..study import DATABASE_FILE, STUDY_FILE, Study, resolve
from .frozen import short_hash

RELEASE = "refexp"
NOT_SOURCES = (".", STUDY_FILE, DATABASE_FILE)
NEVER_FROZEN: dict[str, Any] = {"recruitment": True, "server": True, "design": {"repeats"}}


def fingerprint(study: Study) -> dict[str, Any]:
    """Each frozen setting's value by dotted name, and a hash of each text and file."""
    settings = study.settings.model_copy(update={"exclusions": study.exclusions})
    found: dict[str, Any] = {RELEASE: __version__}
    for name, value in settings.model_dump(mode="json", exclude=NEVER_FROZEN).items():
        inner = value.items() if isinstance(value, dict) else [("", value)]
        found |= {f"{name}.{key}".rstrip("."): one for key, one in inner}
    found |= {f"{name}.md": short_hash(text) for name, text in study.texts().items()}
    # A launched study needs none of these, so one that is absent has not changed.
    present = {name: path for name, path in source_paths(study).items() if path.exists()}
    return found | {f"the files of {name}": _hash_files(path) for name, path in present.items()}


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


def source_paths(study: Study) -> dict[str, Path]:
    """The files and folders that the study file names, by the name that it gives them."""
    settings = study.settings
    names = (settings.corpus, settings.pictures, settings.translation, *settings.outputs)
    return {
        name: path
        for name in names
        if name not in (BUILTIN_CORPUS, DRAWN_PICTURES) and (path := resolve(study.folder, name))
    }


def _hash_files(path: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        parts = file.relative_to(path).parts
        if file.is_file() and not any(part.startswith(NOT_SOURCES) for part in parts):
            with file.open("rb") as content:
                digest.update(file.name.encode() + hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:16]
