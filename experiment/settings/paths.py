"""The files and folders that a study file names."""

from pathlib import Path

from .model import BUILTIN_CORPUS, DRAWN_PICTURES, Settings


def resolve(folder: Path, setting: str) -> Path | None:
    """The file or folder that a setting of the study in `folder` names, if it names one."""
    return folder / Path(setting).expanduser() if setting else None


def recordings_folder(settings: Settings, folder: Path) -> Path | None:
    sheet = resolve(folder, settings.sheet)
    return resolve(folder, settings.recordings) or (sheet and sheet.parent)


def source_paths(settings: Settings, folder: Path) -> dict[str, Path]:
    """All of them, by the name that the study file gives them."""
    names = (settings.corpus, settings.pictures, settings.translation, *settings.outputs)
    names += (settings.sheet, settings.recordings)
    return {
        name: path
        for name in names
        if name not in (BUILTIN_CORPUS, DRAWN_PICTURES) and (path := resolve(folder, name))
    }
