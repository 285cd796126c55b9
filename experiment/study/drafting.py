"""A study that is still being designed: starting one, and changing its kind or language."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files.output import output_file
from ..settings.kinds import StudyKind
from ..settings.model import Settings
from ..settings.studyfile import has_own_comments, write_settings
from ..storage.designs import change_state
from .folder import STUDY_FILE, Study
from .lifecycle import edit_study
from .texts import builtin_texts, follow_task, starting_texts
lazy from ...generation.algorithms.registry import TABLE_6_SYSTEMS


def is_vacant(folder: Path) -> bool:
    """Whether a folder is absent, or holds only what a file manager leaves behind."""
    if not folder.is_dir():
        return not folder.exists()
    return all(file.name.startswith(".") or file.name == "desktop.ini" for file in folder.iterdir())


def paper_systems() -> list[str]:
    return list(TABLE_6_SYSTEMS)


def draft_settings(folder: Path) -> Settings:
    """The 2007 paper's study on built-in scenes."""
    return Settings(name=folder.resolve().name[:100], systems=paper_systems())


def create_draft(folder: Path) -> None:
    """Write a study as a draft, without building it."""
    with output_file(folder / STUDY_FILE) as draft:
        write_settings(draft, draft_settings(folder))
    with Study(folder) as study:
        change_state(study.db, "draft")
        for name, text in default_texts(study).items():
            study.write_text(name, f"{text}\n")


def become(study: Study, kind: StudyKind, changes: Mapping[str, Any]) -> None:
    """Make a study one of another kind, and lay out its file for that."""
    is_annotated = has_own_comments(study.file)
    if changes:
        edit_study(study, changes)
        follow_task(study)
    if not is_annotated:
        with output_file(study.file) as draft:
            write_settings(draft, study.settings, kind)


def default_texts(study: Study) -> dict[str, str]:
    """What the texts start as in the study's language. Empty if it has no translation yet."""
    with suppress(InputError):
        return starting_texts(study.settings, study.folder)
    return {}


def translate_unedited_texts(study: Study, earlier: dict[str, str]) -> None:
    """After a change of language, swap each text that is still a default, such as `earlier`."""
    follow_task(study)
    unedited, texts = {*earlier.values(), *builtin_texts()}, study.texts()
    if swaps := {
        name: f"{text}\n"
        for name, text in default_texts(study).items()
        if texts[name] != text and texts[name] in unedited
    }:
        edit_study(study, {}, swaps)
