"""Which file is which in a folder of a researcher's own materials. Letter case never matters."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath, PureWindowsPath

from ....errors import InputError, suggest
from ....files.members import HIDDEN, PICTURE_SUFFIXES, files_in, is_folder
from ...spelling import label

PICTURES = "pictures"
SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
REQUIRED_SHEETS = ("entities", "scenes")
SHEETS = (*REQUIRED_SHEETS, "relations", "references", "annotations")
REGIONS = "regions"  # the one sheet of a corpus of photographs


def is_materials(path: Path) -> bool:
    """Is this a folder with a sheet of entities or of scenes?"""
    return path.is_dir() and holds_materials(path)


def holds_materials(folder: Path) -> bool:
    """The same, also in a zip."""
    return any(sheet_name(file) in REQUIRED_SHEETS for file in files_in(folder, SHEET_SUFFIXES))


def materials_path(name: str) -> PurePosixPath | None:
    """Where in the folder an uploaded or zipped file belongs, or None if it has no place there.

    Only the last part of `name` counts, so the answer never leads outside the folder.
    """
    file = PureWindowsPath(name)  # splits at both kinds of slash
    unsafe = re.search(r'[\x00-\x1f<>:"|?*]|^(con|prn|aux|nul|com\d|lpt\d) *\.', file.name, re.I)
    if unsafe or file.name.startswith(HIDDEN):
        return None
    if file.suffix.lower() in PICTURE_SUFFIXES:
        return PurePosixPath(PICTURES, file.name)
    return PurePosixPath(file.name) if file.suffix.lower() in (*SHEET_SUFFIXES, ".toml") else None


class MaterialsFolder:
    def __init__(self, path: Path) -> None:
        files = files_in(path)
        self.sheets = _find_sheets(path, files)
        self.lexicons = tuple(file for file in files if is_lexicon(file))
        self.pictures = next((f for f in files if label(f.name) == PICTURES and is_folder(f)), None)
        # A misspelt name would otherwise lose a whole sheet without a word.
        self.oddities = tuple(
            f"{file.name} was not read.{hint}"
            for file in files
            if file.suffix.lower() in (*SHEET_SUFFIXES, ".xls", ".ods", ".toml")
            and file not in (*self.sheets.values(), *self.lexicons)
            and (hint := self._hint(file))
        )
        self.picture_names: dict[str, list[str]] = defaultdict(list)  # by name, and by stem
        for file in files_in(self.pictures, PICTURE_SUFFIXES) if self.pictures else ():
            self.picture_names[label(file.name)].append(file.name)
            self.picture_names[label(file.stem)].append(file.name)

    def _hint(self, unread: Path) -> str:
        if in_use := self.sheets.get(sheet_meant(unread) or ""):
            return f" {in_use.name} is the one in use."
        absent = (f"{name}.csv" for name in SHEETS if name not in self.sheets)
        return suggest(unread.name, [*absent, "lexicon.toml"])


def sheet_name(file: Path) -> str | None:
    # Windows hides suffixes, so people end up with "scenes.csv.csv".
    return label(file.name.partition(".")[0]) if file.suffix.lower() in SHEET_SUFFIXES else None


def sheet_meant(file: Path) -> str | None:
    """The sheet that a name such as "scenes (1).csv" or "Copy of scenes.xlsx" stands for."""
    named = set(re.findall("[a-z]+", label(file.stem))).intersection((*SHEETS, REGIONS))
    return named.pop() if len(named) == 1 and sheet_name(file) else None


def is_lexicon(file: Path) -> bool:
    return bool(re.fullmatch(r"lexicon.*\.toml(\.txt)?", label(file.name)))


def find_sheet(folder: Path, name: str) -> Path | None:
    """The folder's one sheet of this name, in whichever format."""
    same = [file for file in files_in(folder, SHEET_SUFFIXES) if sheet_name(file) == name]
    if len(same) > 1:
        raise InputError(
            f"{folder}: both {same[0].name} and {same[1].name} are here. Keep one of them."
        )
    return same[0] if same else None


def _find_sheets(folder: Path, files: list[Path]) -> dict[str, Path]:
    found = {name: sheet for name in SHEETS if (sheet := find_sheet(folder, name))}
    if problems := [
        f"{folder}: no {name}.csv, {name}.tsv or {name}.xlsx."
        + suggest(f"{name}.csv", (file.name for file in files if sheet_name(file) not in SHEETS))
        for name in REQUIRED_SHEETS
        if name not in found
    ]:
        raise InputError(*problems)
    return found
