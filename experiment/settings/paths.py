"""The files and folders that a study file names."""

from pathlib import Path

from .model import BUILTIN_CORPUS, DRAWN_PICTURES, Settings

RECORDINGS = "recordings"


def resolve(folder: Path, setting: str) -> Path | None:
    """The file or folder that a setting of the study in `folder` names, if it names one."""
    return folder / Path(setting).expanduser() if setting else None


def recordings_folders(settings: Settings, folder: Path) -> tuple[Path, Path]:
    """Where the files are that a sheet names, and where those that are named after their words."""
    given, sheet = resolve(folder, settings.recordings), resolve(folder, settings.sheet)
    return given or (sheet.parent if sheet else folder), given or folder / RECORDINGS


def source_paths(settings: Settings, folder: Path) -> dict[str, Path]:
    """All of them, by the name that the study file gives them."""
    may_be_spoken = bool(settings.sheet or settings.design.factors)
    names = (settings.corpus, settings.pictures, settings.translation, *settings.outputs)
    names += (settings.sheet, settings.recordings or RECORDINGS * may_be_spoken)
    return {
        name: path
        for name in names
        if name not in (BUILTIN_CORPUS, DRAWN_PICTURES) and (path := resolve(folder, name))
    }
