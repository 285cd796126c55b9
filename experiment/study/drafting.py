"""A study that is still being designed: starting one from nothing, and changing its language."""

from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...files.output import output_file
from ..settings.model import Settings
from ..settings.studyfile import write_settings
from ..storage.designs import change_state
from .folder import STUDY_FILE, Study
from .lifecycle import edit_study
from .texts import builtin_texts, follow_task, starting_texts


def is_vacant(folder: Path) -> bool:
    """Whether a folder is absent, or holds only what a file manager leaves behind."""
    if not folder.is_dir():
        return not folder.exists()
    return all(file.name.startswith(".") or file.name == "desktop.ini" for file in folder.iterdir())


def create_draft(folder: Path) -> None:
    """Write the 2007 paper's study on built-in scenes as a draft, without building it."""
    from ...generation.algorithms.registry import TABLE_6_SYSTEMS  # seldom needed by a server

    settings = Settings(name=folder.resolve().name[:100], systems=list(TABLE_6_SYSTEMS))
    with output_file(folder / STUDY_FILE) as draft:
        write_settings(draft, settings)
    with Study(folder) as study:
        change_state(study.db, "draft")
        for name, text in default_texts(study).items():
            study.write_text(name, f"{text}\n")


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
