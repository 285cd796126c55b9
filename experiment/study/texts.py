"""What a study's Markdown texts start as, for its language, task and groups."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...frozen.design import INSTRUCTIONS
from ..settings.model import Settings
from ..settings.paths import resolve
from ..settings.translation import BUILT_IN, TEXT_NAMES, Translation, load_translation
from .folder import Study, read_text_file


def starting_texts(settings: Settings, folder: Path) -> dict[str, str]:
    given = _translation(settings, folder)
    own = given.describe if settings.is_describing else given.texts
    groups = {name: text for name, text in own.items() if name not in TEXT_NAMES}
    return {name: own[name].strip() for name in TEXT_NAMES} | {
        f"{INSTRUCTIONS}-{name}": groups.get(name, f"[What the group {name} is told]").strip()
        for name in settings.procedure.instructions
    }


def builtin_texts() -> dict[str, str]:
    """The language of each text that refexp itself supplies, by that text."""
    return {
        text.strip(): language
        for language in BUILT_IN
        for given in [load_translation(language)]
        for text in (*given.texts.values(), *given.describe.values())
    }


def follow_task(study: Study) -> None:
    """Start a new group's instructions, and swap each text that is still the other task's."""
    with suppress(InputError):  # building the design names what is wrong with a translation
        others = _other_tasks(study)
        for name, text in starting_texts(study.settings, study.folder).items():
            file = study.folder / f"{name}.md"
            if read_text_file(file) == others.get(name) if file.exists() else name not in others:
                study.write_text(name, f"{text}\n")


def of_other_task(study: Study, texts: Mapping[str, str]) -> list[str]:
    """The names of texts that were edited, but still open as the other task's do."""
    openings = {name: text.split("\n\n")[:2] for name, text in _other_tasks(study).items()}
    return [name for name in TEXT_NAMES if texts[name].split("\n\n")[:2] == openings[name]]


def _other_tasks(study: Study) -> dict[str, str]:
    given = _translation(study.settings, study.folder)
    others = given.texts if study.settings.is_describing else given.describe
    return {name: others[name].strip() for name in TEXT_NAMES}


def _translation(settings: Settings, folder: Path) -> Translation:
    return load_translation(settings.language, resolve(folder, settings.translation))
