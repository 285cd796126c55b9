"""A study is a folder: `study.toml`, the researcher's texts, and the database."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from ...analysis.rules import ExclusionRules
from ...errors import InputError
from ...files.output import output_file
from ...files.text import read_text
from ..checks.arrangements import check_codes, check_pay
from ..checks.concerns import Concern
from ..settings.model import Recruitment, Settings
from ..settings.studyfile import parse_settings, read_settings
from ..storage.database import Database, StorageError
from ..storage.designs import read_design, read_recruitment, read_status, store_recruitment
from .binding import DATABASE_FILE as DATABASE_FILE
from .binding import open_database

STUDY_FILE = "study.toml"
DEMO_MARKER = ".refexp-demo"


class Study:
    """A study folder. Use it in a `with` block to close its database afterwards."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self.file = self.folder / STUDY_FILE
        self._read: tuple[tuple[int, ...], Settings] | None = None
        self._in_force: tuple[Settings, Settings] | None = None  # as read, and as followed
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

    def forget_database(self) -> None:
        """Open it anew at its next use."""
        self.close()
        vars(self).pop("db", None)

    @property
    def settings(self) -> Settings:
        """The study file as it is now. What participants see comes from the stored design."""
        stat = self.file.stat()
        stamp = (stat.st_ino, stat.st_mtime_ns, stat.st_size)
        if self._read is None or self._read[0] != stamp:
            self._read = (stamp, read_settings(self.file))
        return self._read[1]

    @property
    def last_good_settings(self) -> Settings:
        """For a running server, which a half-finished edit of the study file must not stop.

        Its recruitment is the one in force: see `recruitment_after` and `harms_of`.
        """
        try:
            return self.follow_file()
        except InputError, OSError:
            if self._in_force is None:
                raise
            return self._in_force[1]

    def follow_file(self) -> Settings:
        """Put the study file's recruitment in force, as far as that is safe, and store it."""
        stated = self.settings
        if self._in_force is None or self._in_force[0] is not stated:
            followed = stated.model_copy(update={"recruitment": self._follow(stated)})
            self._in_force = (stated, followed)
        return self._in_force[1]

    def recruitment_after(self, stated: Settings) -> Recruitment:
        """A setting that the study file does not state stays as it was. So a file that was cut
        short cannot turn a paid study into an open one."""
        changes = stated.recruitment.model_dump(exclude_unset=True)
        merged = (read_recruitment(self.db) or {}) | changes
        return parse_settings(stated.model_dump() | {"recruitment": merged}, self.file).recruitment

    def harms_of(self, recruitment: Recruitment) -> list[Concern]:
        """The errors that a change to `recruitment` would bring to a study that has a design."""
        screens, earlier = read_design(self.db).colour_check, read_recruitment(self.db)

        def errors(one: Recruitment) -> list[Concern]:
            concerns = (*check_codes(one), *check_pay(one, screens))
            return [concern for concern in concerns if concern.level == "error"]

        known = errors(Recruitment.model_validate(earlier)) if earlier else []
        return [error for error in errors(recruitment) if error not in known]

    def _follow(self, stated: Settings) -> Recruitment:
        earlier = read_recruitment(self.db)
        try:
            recruitment = self.recruitment_after(stated)
        except StorageError:
            raise
        except InputError:  # what the file states does not go with what it leaves out
            return Recruitment.model_validate(earlier)
        if earlier and read_status(self.db).launched and self.harms_of(recruitment):
            return Recruitment.model_validate(earlier)
        if recruitment.model_dump() != earlier:
            with suppress(StorageError):  # on a full disk, finishers still need their code
                store_recruitment(self.db, recruitment.model_dump())
        return recruitment

    @cached_property
    def db(self) -> Database:
        return open_database(self.folder, self.settings.server.database_url)

    @property
    def exclusions(self) -> ExclusionRules:
        """The rules in force. After launch, one that the study file does not state stays as it was
        frozen, whatever its default has become since."""
        stated = self.settings.exclusions
        if not read_status(self.db).launched:
            return stated
        frozen = ExclusionRules.model_validate(read_design(self.db).exclusions)
        return frozen.amended(stated.model_dump(exclude_unset=True))

    def texts(self) -> dict[str, str]:
        """Consent, instructions and debrief, and each group's instructions, as Markdown."""
        names = self.settings.text_names
        return {name: read_text_file(self.folder / f"{name}.md") for name in names}

    def write_text(self, name: str, text: str) -> None:
        with output_file(self.folder / f"{name}.md") as draft:
            draft.write_text(text, encoding="utf-8", newline="")


type StudyLike = Study | Path | str


def is_study(path: Path) -> bool:
    return (path / STUDY_FILE).is_file()


def folder_of(study: StudyLike) -> Path:
    """Also of a study that is not there yet."""
    return study.folder if isinstance(study, Study) else Path(study)


def open_study(study: StudyLike) -> Study:
    return study if isinstance(study, Study) else Study(study)


def read_text_file(path: Path) -> str:
    """A researcher's text, the same whatever line ends it was saved with."""
    return "\n".join(read_text(path).splitlines()).strip()
