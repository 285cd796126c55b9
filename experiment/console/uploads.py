"""Files that come through the console. They stay under `uploads/`, and are only read as data."""

import shutil
from collections.abc import Collection, Iterable, Iterator
from filecmp import cmp
from io import BytesIO
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, NamedTuple

from ...errors import InputError
from ...files.guesses import guessed_readings
from ...files.limits import MEGABYTE
from ...files.members import PICTURE_SUFFIXES, open_members
from ...files.parquet import SUFFIX as PARQUET
from ...files.scratch import scratch_in
from ...files.sounds import SOUND_SUFFIXES
from ...generation.corpora.materials.folder import (
    PICTURES,
    SHEET_SUFFIXES,
    is_materials,
    materials_path,
)
from ...generation.corpora.photographs.coco import SUFFIXES as COCO_SUFFIXES
from ...generation.submissions import JSON_SUFFIXES
from ...generation.submissions import SUFFIXES as SUBMISSION_SUFFIXES
from .succession import (
    OWN,
    TUNA,
    corpus_formats,
    mended_pictures,
    names_in_corpus,
    replaced_in_corpus,
    replaced_outputs,
)

MOST_UPLOAD_BYTES = 1000 * MEGABYTE  # at once, also when unpacked
MOST_UPLOAD_FILES = 10_000
MOST_NAME_BYTES = 200
MASK_FOLDERS = ("mask", "masks")  # kept, since a mask often has the name of its photograph
MOST_DEPTH = 8  # of the folders in a folder of submissions


class Shelf(NamedTuple):
    """A place for one kind of upload."""

    name: str
    suffixes: tuple[str, ...]
    holds_one: bool = False

    @property
    def setting(self) -> str:
        """The folder, as the study file names it."""
        return f"uploads/{self.name}"

    def files(self, study_folder: Path, within: str = "") -> list[str]:
        """The names on the shelf, or in a folder on it. A folder counts as one."""
        folder = study_folder / self.setting / within
        names = [file.name for file in folder.iterdir()] if folder.is_dir() else []
        return sorted(name for name in names if not name.startswith("."))


class Delivery(NamedTuple):
    """What became of an upload."""

    stored: int
    skipped: list[str]  # names of no use on this shelf
    replaced: dict[str, str]  # earlier files, each with the name that its successor was sent under
    readings: list[str]  # see `guessed_readings`


DATA_SUFFIXES = (".xml", ".zip", PARQUET, *COCO_SUFFIXES)
MATERIALS = Shelf(
    "materials", (*SHEET_SUFFIXES, ".toml", *DATA_SUFFIXES, *sorted(PICTURE_SUFFIXES))
)
OUTPUTS = Shelf("outputs", (*SHEET_SUFFIXES, *JSON_SUFFIXES, ".xml", ".zip"))
SHEET = Shelf("sheet", tuple(SHEET_SUFFIXES), holds_one=True)
RECORDINGS = Shelf("recordings", (*sorted(SOUND_SUFFIXES), ".zip"))
TRANSLATION = Shelf("translation", (".toml",), holds_one=True)
ANSWERS = Shelf("answers", tuple(SHEET_SUFFIXES), holds_one=True)
METRICS = Shelf("metrics", tuple(SHEET_SUFFIXES), holds_one=True)
PILOT = Shelf("pilot", (*SHEET_SUFFIXES, ".zip"), holds_one=True)


def store_uploads(
    study_folder: Path, shelf: Shelf, files: Iterable[tuple[str, IO[bytes]]]
) -> Delivery:
    """Put (name, content) pairs on a shelf, all or none.

    A file takes the place of an earlier one of its name, or of which it is a new version. Folders
    in a name count only for outside systems, which they may name.
    """
    folder = study_folder / shelf.setting
    with scratch_in(study_folder) as scratch:
        tray = _Tray(scratch, shelf)
        for name, content in files:
            tray.add(name, content)
        if shelf in (MATERIALS, RECORDINGS):
            tray.unpack_materials()
        if shelf == MATERIALS:
            tray.name_materials(shelf.files(study_folder, PICTURES))
        if not tray.files:
            raise InputError(
                *(f"{name}: this cannot be used here." for name in tray.skipped),
                "Choose sheets called entities, scenes, relations, references or regions, a "
                "lexicon, pictures, instances.json, a refs file, parquet, TUNA's XML, or a zip."
                if shelf == MATERIALS
                else f"Choose a file whose name ends in {', '.join(shelf.suffixes)}.",
            )
        if shelf.holds_one and len(tray.files) > 1:
            raise InputError("Choose one file.")
        new = tray.assemble()
        readings = list(guessed_readings(new))
        replaced = _shelve(new, folder, shelf)
    successors = {old: tray.sent_as.get(name, name) for old, name in replaced.items()}
    successors = {
        old: name for old, name in successors.items() if old.casefold() != name.casefold()
    }
    return Delivery(len(tray.files), tray.skipped, successors, readings)


def remove_upload(study_folder: Path, shelf: Shelf, name: str) -> bool:
    """Remove one of `shelf.files` or one picture, or with an empty name all. False if none was."""
    folder, listed = study_folder / shelf.setting, shelf.files(study_folder)
    pictures = [f"{PICTURES}/{one}" for one in shelf.files(study_folder, PICTURES)]
    chosen = [one for one in (*listed, *pictures) if one == name] if name else listed
    for one in chosen:
        _delete(folder / one)
    if chosen == pictures and pictures and name:  # an empty folder would still ask for pictures
        _delete(folder / PICTURES)
    return bool(chosen)


def uploaded_corpus(study_folder: Path) -> str | None:
    """The `corpus` setting for what has been uploaded, if anything has."""
    names = MATERIALS.files(study_folder)
    if packed := [name for name in names if name.lower().endswith(".zip")]:
        return f"{MATERIALS.setting}/{packed[0]}"
    return MATERIALS.setting if corpus_formats(names) else None


def _shelve(new: Path, folder: Path, shelf: Shelf) -> dict[str, str]:
    """Move in what `new` holds. Returns the files that gave way, each with its successor."""
    arrivals, earlier = _units(new, shelf), _units(folder, shelf)
    staged = {file.name: file for file in arrivals.values()}
    replaced = {}
    if shelf == MATERIALS:
        _require_one_corpus(folder, earlier, arrivals)
        replaced = replaced_in_corpus(staged, earlier.values())
    elif shelf == OUTPUTS:
        replaced = replaced_outputs(staged, earlier.values())
    replaced |= {path: arrivals[key].name for key, path in earlier.items() if key in arrivals}
    for path in earlier.values():
        if shelf.holds_one or path in replaced:
            _delete(path)
    for path in arrivals.values():
        place = folder / path.relative_to(new)
        place.parent.mkdir(parents=True, exist_ok=True)
        path.replace(place)
    return {file.name: name for file, name in replaced.items()}


def _units(folder: Path, shelf: Shelf) -> dict[str, Path]:
    """What is replaced as a whole: a file, or a folder of submissions."""
    found = folder.rglob("[!.]*.*") if shelf == MATERIALS else folder.glob("[!.]*")
    return {_key(path.relative_to(folder)): path for path in found}


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()


def _require_one_corpus(folder: Path, earlier: Collection[str], new: Collection[str]) -> None:
    """Refuse files that would be passed over for another corpus, or have it passed over."""
    names = {*earlier, *new}
    formats = corpus_formats(names)
    if len(formats) > 1 and formats != [OWN, TUNA]:  # own materials may come with notes in XML
        raise InputError(
            f"A corpus is either {formats[0]} or {formats[1]}. Remove the other's files first."
        )
    zipped = len(names) > 1 and any(name.endswith(".zip") for name in names)
    if zipped or (is_materials(folder) and all(name.endswith(".xml") for name in new)):
        raise InputError(
            "A TUNA corpus cannot be combined with other uploaded files. Remove those first."
        )


class _Tray:
    """The files of one upload, held apart until all of them have been accepted."""

    def __init__(self, scratch: Path, shelf: Shelf) -> None:
        self.scratch, self.shelf = scratch, shelf
        # Where each belongs on the shelf, and where it is now.
        self.files: dict[str, tuple[PurePosixPath, Path]] = {}
        self.skipped: list[str] = []
        self.sent_as: dict[str, str] = {}  # by the name that a file was given here
        self.count = self.size = 0

    def add(self, name: str, content: IO[bytes]) -> None:
        place = _place(name)
        if place and self.shelf == OUTPUTS:
            place = _in_submission(name, place)
        if place is None or place.suffix.lower() not in self.shelf.suffixes:
            if (last := PureWindowsPath(name).name) and not last.startswith("."):
                self.skipped.append(last[:80])
            return
        self.count += 1
        staged = self.scratch / str(self.count) / place.name
        staged.parent.mkdir()
        with staged.open("wb") as file:
            shutil.copyfileobj(content, file)
            self.size += file.tell()
        if self.size > MOST_UPLOAD_BYTES or self.count > MOST_UPLOAD_FILES:
            raise InputError(
                f"An upload is limited to {MOST_UPLOAD_BYTES // MEGABYTE} MB and "
                f"{MOST_UPLOAD_FILES:,} files, also when unpacked."
            )
        self._put(place, staged)

    def _put(self, place: PurePosixPath, staged: Path) -> None:
        _, first = self.files.setdefault(_key(place), (place, staged))
        if not cmp(first, staged, shallow=False):
            raise InputError(f"Two different files are called {place.name}. Leave one out.")

    def unpack_materials(self) -> None:
        """Unpack each zip, except one of TUNA's XML, which is read as it is."""
        for key, (place, staged) in list(self.files.items()):
            if place.suffix.lower() == ".zip":
                try:
                    for name, content in self._materials_in(staged):
                        self.files.pop(key, None)
                        self.add(name, BytesIO(content))
                except InputError as error:
                    shown = (p.replace(str(staged), place.name) for p in error.problems)
                    raise InputError(*shown) from None

    def name_materials(self, earlier_pictures: Collection[str]) -> None:
        """Give each file a name under which it is read, or else leave it out."""
        places = {place.name: place for place, _ in self.files.values() if len(place.parts) < 3}
        renamed = names_in_corpus(places) | mended_pictures(places, earlier_pictures)
        for name, proper in renamed.items():
            _, staged = self.files.pop(_key(places[name]))
            if proper:
                self._put(places[name].with_name(proper), staged)
                self.sent_as[proper] = name
            else:
                self.skipped.append(name[:80])

    def assemble(self) -> Path:
        """A folder with every file in its place."""
        folder = self.scratch / "assembled"
        for place, staged in self.files.values():
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            staged.replace(folder / place)
        return folder

    def _materials_in(self, package: Path) -> Iterator[tuple[str, bytes]]:
        with open_members(package, set(self.shelf.suffixes) - {".zip"}) as members:
            if all(member.path.suffix.lower() != ".xml" for member in members):
                yield from ((str(member.path), member.read()) for member in members)


def _place(name: str) -> PurePosixPath | None:
    """Where a file belongs on a shelf, or None if its name is unsafe or of an unknown kind."""
    file = PureWindowsPath(name)
    if len(file.name.encode(errors="replace")) > MOST_NAME_BYTES:
        return None
    if file.suffix.lower() in (*DATA_SUFFIXES, *JSON_SUFFIXES, *SOUND_SUFFIXES):
        # As safe as a sheet of that name would be.
        return materials_path(f"{file.name}.csv") and PurePosixPath(file.name)
    place = materials_path(name)
    if place and place.parts[0] == PICTURES and file.parent.name.lower() in MASK_FOLDERS:
        return PurePosixPath(PICTURES, file.parent.name.lower(), place.name)
    return place


def _in_submission(name: str, place: PurePosixPath) -> PurePosixPath | None:
    """A file of a chosen folder stays in its folders, if their names are safe."""
    folders = PureWindowsPath(name).parts[:-1]
    if not folders:
        return place
    safe = all(part == part.rstrip(". ") and _place(f"{part}.csv") for part in folders)
    is_read = place.suffix.lower() in SUBMISSION_SUFFIXES and len(folders) <= MOST_DEPTH
    return PurePosixPath(*folders, place.name) if safe and is_read else None


def _key(place: Path | PurePosixPath) -> str:
    return place.as_posix().casefold()  # as on Windows and macOS
