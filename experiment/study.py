"""A study is a folder: `study.toml`, the researcher's texts, and the database."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self, TypeAlias

from ..analysis.rules import ExclusionRules
from ..errors import InputError
from ..files.output import output_file
from ..files.text import read_text
from .settings import Settings
from .storage.database import Database
from .storage.designs import begin_study, read_design, read_status
from .studyfile import read_settings
from .translation import TEXT_NAMES

STUDY_FILE = "study.toml"
DATABASE_FILE = "study.db"
DEMO_MARKER = ".refexp-demo"


class Study:
    """A study folder. Use it in a `with` block to close its database afterwards."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self.file = self.folder / STUDY_FILE
        self._read: tuple[tuple[int, int], Settings] | None = None
        if self.folder.is_file():
            raise InputError(f"{folder}: this is a file. Name the study's folder.")
        if not is_study(self.folder):
            raise InputError(f"{folder}: no {STUDY_FILE} here. `refexp init` makes a study.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        if "db" in vars(self):
            self.db.close()

    @property
    def settings(self) -> Settings:
        """The study file as it is now. What participants see comes from the stored design."""
        stat = self.file.stat()
        stamp = (stat.st_mtime_ns, stat.st_size)
        if self._read is None or self._read[0] != stamp:
            self._read = (stamp, read_settings(self.file))
        return self._read[1]

    @property
    def last_good_settings(self) -> Settings:
        """For a running server, which a half-finished edit of the study file must not stop."""
        if self._read is not None:
            with suppress(InputError, OSError):
                return self.settings
            return self._read[1]
        return self.settings

    @cached_property
    def db(self) -> Database:
        db = Database(self.settings.server.database_url or self.folder / DATABASE_FILE)
        begin_study(db)
        return db

    @property
    def exclusions(self) -> ExclusionRules:
        """The rules in force. After launch, one that the study file does not state stays as it was
        frozen, whatever its default has become since."""
        stated = self.settings.exclusions
        if not read_status(self.db).launched:
            return stated
        return read_design(self.db).exclusions.amended(stated.model_dump(exclude_unset=True))

    def texts(self) -> dict[str, str]:
        """Consent, instructions and debrief, as Markdown."""
        return {name: read_text_file(self.folder / f"{name}.md") for name in TEXT_NAMES}

    def write_text(self, name: str, text: str) -> None:
        with output_file(self.folder / f"{name}.md") as draft:
            draft.write_text(text, encoding="utf-8", newline="")


StudyLike: TypeAlias = Study | Path | str


def is_study(path: Path) -> bool:
    return (path / STUDY_FILE).is_file()


def open_study(study: StudyLike) -> Study:
    return study if isinstance(study, Study) else Study(study)


def resolve(folder: Path, setting: str) -> Path | None:
    """The file or folder that a setting of the study in `folder` names, if it names one."""
    return folder / Path(setting).expanduser() if setting else None


def read_text_file(path: Path) -> str:
    """A researcher's text, the same whatever line ends it was saved with."""
    return "\n".join(read_text(path).splitlines()).strip()
