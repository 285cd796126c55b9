"""A study's folder and its database know each other, so that neither is swapped by accident.

From launch on, the folder holds a note of its database. A PostgreSQL database in turn lists the
folders that may write to it; study.db needs no such list, since a copy of the folder has its own.
"""

import os
import tempfile
import weakref
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ...errors import InputError
from ...files.output import output_file
from ...files.scratch import scratch_in
from ..storage import designs
from ..storage.backup import working_copy
from ..storage.database import Database

DATABASE_FILE = "study.db"
NOTE_FILE = ".refexp-database"


class Binding(BaseModel):
    folder: str
    identity: str
    url: str  # without its password; empty for study.db


def open_database(folder: Path, url: str) -> Database:
    """The database that the study file names, if that is this study's. A new one is begun."""
    file, note = folder / DATABASE_FILE, read_note(folder)
    if note and not url and (note.url or not file.exists()):
        raise _not_this_one(folder, note, url)
    db = Database(url) if url else _open_file(file)
    with ExitStack() as refused:
        refused.callback(db.close)
        status = designs.find_status(db)
        if note and not (status and status.identity == note.identity):
            raise _not_this_one(folder, note, url)
        if url and not (status and status.launched):
            require_none_left_behind(folder)
        designs.begin_study(db)
        if url:
            require_home(folder, db)
        take_note(folder, db)
        refused.pop_all()
    return db


def read_note(folder: Path) -> Binding | None:
    """None before launch. A note that came along with a copy of the folder does not bind it."""
    with suppress(FileNotFoundError, PermissionError, ValidationError):
        note = Binding.model_validate_json((folder / NOTE_FILE).read_bytes())
        return note if note.folder == address_of(folder) else None
    return None


def take_note(folder: Path, db: Database) -> None:
    """Call once a study may have been launched."""
    status = designs.read_status(db)
    if not status.launched or db.read_only_because:
        return
    note = Binding(
        folder=address_of(folder), identity=status.identity, url="" if db.file else db.name
    )
    if note != read_note(folder):
        # A full disk must not keep people from their data. The next command tries again.
        with suppress(InputError, OSError), output_file(folder / NOTE_FILE) as draft:
            draft.write_text(note.model_dump_json(), encoding="utf-8")


def address_of(folder: Path) -> str:
    return os.fsencode(folder.resolve()).decode(errors="replace")


def require_home(folder: Path, db: Database) -> None:
    """The first folder to open a database is its home. To any other it is read-only."""
    if not designs.read_homes(db):
        designs.add_home(db, address_of(folder), only_first=True)
    if address_of(folder) not in (homes := designs.read_homes(db)):
        db.read_only_because = (
            f"{folder}: {db.name} belongs to the study in {homes[0]}, so from here it can only be "
            "read. For a new study, change server.database_url in study.toml. If this is that same "
            "study, moved or on a second server, run `refexp adopt` on this folder."
        )


def add_folder(folder: Path, db: Database) -> None:
    if db.file:
        raise InputError(f"{folder}: this study is in its own study.db, so it needs no adopting.")
    db.read_only_because = None
    designs.add_home(db, address_of(folder))
    take_note(folder, db)


def require_none_left_behind(folder: Path) -> None:
    """Refuse to begin in PostgreSQL while the folder holds a launched study."""
    if (file := folder / DATABASE_FILE).exists():
        with closing(_open_file(file)) as local:
            status = designs.find_status(local)
        if status and status.launched:
            raise InputError(
                f"{file}: the study was launched in this file, and server.database_url names "
                "another database. Clear that setting in study.toml. To move the study, stop its "
                "server and make a backup first; then take study.db out of the folder, set the "
                "URL, and run `refexp restore`."
            )


def _open_file(file: Path) -> Database:
    if not file.exists() or all(os.access(one, os.W_OK) for one in (file, file.parent)):
        return Database(file)
    # SQLite cannot read beside a log without writing, and the study may need an upgrade.
    with ExitStack() as copy:
        db = working_copy(file, copy.enter_context(scratch_in(Path(tempfile.gettempdir()))))
        weakref.finalize(db, copy.pop_all().close)
    db.read_only_because = (
        f"{file}: this study is read-only. It can be exported, reported and backed up; for "
        "anything else, its folder and this file must be writable."
    )
    return db


def _not_this_one(folder: Path, note: Binding, url: str) -> InputError:
    if note.url:
        cause = f"the study was launched in {note.url}, and server.database_url does not lead to it"
        mend = "Put that setting right in study.toml"
    elif url:
        cause = "the study was launched in study.db, and server.database_url names another database"
        mend = "Clear that setting in study.toml"
    else:
        cause = "the study was launched, and its study.db is gone or is another study's"
        mend = "Put that file back"
    return InputError(
        f"{folder}: {cause}. {mend}, or bring in a backup with `refexp restore`. To start again "
        f"with no data, use a copy of the folder without study.db, or delete {NOTE_FILE} too."
    )
