"""Making a backup and going back to one, without undoing anybody's withdrawal."""

import os
import shutil
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...files.output import output_file
from ...files.scratch import remove_abandoned, scratch_in
from ..storage import designs, restoring
from ..storage.backup import is_intact, row_counts, working_copy, write_backup
from ..storage.database import Database
from ..storage.faults import DamagedError, StorageError
from . import binding
from .folder import Study, StudyLike, open_study
from .jobs import discard_downloads

BACKUPS_FOLDER = "backups"
# Two lists in the study's folder, where they outlive its database.
WITHDRAWN_LIST = ".refexp-withdrawn"  # the tokens of runs, which lead to nothing but a backup
PLACES_LIST = ".refexp-backup-places"  # where a backup that was killed may have left its draft
EARLIER_DRAFTS = ".refexp-????????"  # as earlier releases named them


class Restored(NamedTuple):
    responses: int  # how many the study has now
    withdrawn: int  # people in the backup who have withdrawn since, and were left out
    earlier: Path | None  # where what the study held until now has been kept
    restart: bool  # whether a running server has to be started again


def backup(study: StudyLike, out: Path | str | None = None) -> Path:
    """Copy the database to a new SQLite file, which takes its name only once it is verified."""
    study = open_study(study)
    out = Path(out) if out else _new_name(study.folder, "study", ".db")
    if out.exists():
        raise InputError(f"{out}: this exists already, and a backup overwrites nothing.")
    db = study.db
    _remove_drafts(study.folder)
    with suppress(OSError):  # a study that is read-only, or on a full disk, needs a backup most
        _add_to(study.folder / PLACES_LIST, [str(out.parent.resolve())])
    return _write(db, out)


def note_withdrawal(folder: Path, token: str) -> None:
    """Keep any backup from bringing this run back, and remove hidden copies that may hold it."""
    _remove_drafts(folder)
    with suppress(OSError):  # the database knows of it too
        _add_to(folder / WITHDRAWN_LIST, [token])


def restore(study: StudyLike, file: Path | str) -> Restored:
    """Go back to the data in a backup, except for people who have withdrawn since.

    What the study held is kept in its backups folder. A server may be running.
    """
    study, file = open_study(study), Path(file)
    own = study.folder / binding.DATABASE_FILE
    if not file.is_file():
        raise InputError(f"{file}: there is no such file. Name one that `refexp backup` wrote.")
    if own.exists() and file.samefile(own):
        raise InputError(f"{file}: this is the study's own database. Name a backup.")
    with scratch_in(study.folder) as scratch, closing(_verified_copy(file, scratch)) as copy:
        note = binding.read_note(study.folder)
        if note and note.identity != designs.read_status(copy).identity:
            raise _other_study(copy)
        restoring.forget_access(copy)
        if url := study.settings.server.database_url:
            restored = _into_postgresql(study, url, copy)
        else:
            restored = _into_file(study, own, copy, scratch)
    discard_downloads(study.folder)
    return restored


def _verified_copy(file: Path, scratch: Path) -> Database:
    with suppress(DamagedError):
        copy = working_copy(file, scratch)
        if is_intact(copy) and designs.find_status(copy):
            return copy
        copy.close()
    raise InputError(f"{file}: this is not a whole backup of a study. Nothing was changed.")


def _into_postgresql(study: Study, url: str, copy: Database) -> Restored:
    with closing(Database(url)) as live:
        status = designs.find_status(live)
        if not (status and status.launched):
            binding.require_none_left_behind(study.folder)
        if status:
            binding.require_home(study.folder, live)
        restored = _in_place(study, live, copy)
        binding.require_home(study.folder, live)
        return restored


def _into_file(study: Study, file: Path, copy: Database, scratch: Path) -> Restored:
    if file.exists():
        with suppress(DamagedError), closing(Database(file)) as live:
            if is_intact(live):
                return _in_place(study, live, copy)
            _remember(study, live, copy)  # as far as it can still be read
    withdrawn = restoring.withdraw_again(copy, _read(study.folder / WITHDRAWN_LIST))
    write_backup(copy, scratch / "fresh.db", file)  # rows only, so no trace of deleted ones
    aside = _new_name(study.folder, "damaged")
    kept = restoring.replace_file(file.resolve(), scratch / "fresh.db", aside)
    study.forget_database()
    binding.take_note(study.folder, copy)
    return Restored(row_counts(copy)["response"], withdrawn, aside if kept else None, True)


def _in_place(study: Study, live: Database, copy: Database) -> Restored:
    """One transaction, so a server sees either the old data or the new, and loses no response."""
    with restoring.holding_still(live) as connection:
        now, then = designs.find_status(live), designs.read_status(copy)
        if now and now.launched:
            if now.identity != then.identity:
                raise _other_study(copy)
            if not then.launched:
                raise InputError(f"{copy.name}: this is from before launch, and holds nobody.")
        earlier = now and _write(live, _new_name(study.folder, "before-restore", ".db"))
        _remember(study, live, copy)
        withdrawn = restoring.withdraw_again(copy, _read(study.folder / WITHDRAWN_LIST))
        if now and now.launched:
            restoring.replace_collected(connection, copy, now.repeats)
        else:
            restoring.replace_everything(connection, copy)
        live.scrub_after_commit(connection)
    binding.take_note(study.folder, live)
    restart = now is not None and now.identity != then.identity
    return Restored(row_counts(copy)["response"], withdrawn, earlier, restart)


def _remember(study: Study, live: Database, copy: Database) -> None:
    """Take from the database that is about to go who has withdrawn, and who may not start again."""
    _add_to(study.folder / WITHDRAWN_LIST, restoring.withdrawn_tokens(live))
    restoring.carry_over_bars(live, copy)


def _other_study(copy: Database) -> StorageError:
    return StorageError(f"{copy.name}: this is a backup of another study. Nothing was changed.")


def _write(db: Database, out: Path) -> Path:
    with output_file(out) as draft:
        write_backup(db, draft, out)
    return out


def _new_name(folder: Path, kind: str, suffix: str = "") -> Path:
    stem = f"{kind}-{time.strftime('%Y-%m-%d-%H%M%S')}"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for name in names if not (path := folder / BACKUPS_FOLDER / name).exists())


def _remove_drafts(folder: Path) -> None:
    with suppress(OSError):
        for place in (folder, folder / BACKUPS_FOLDER, *map(Path, _read(folder / PLACES_LIST))):
            remove_abandoned(place)
        for draft in list((folder / BACKUPS_FOLDER).glob(EARLIER_DRAFTS)):
            shutil.rmtree(draft)


def _read(file: Path) -> set[str]:
    lines = file.read_bytes().splitlines() if file.exists() else []
    return {os.fsdecode(line) for line in lines if line}


def _add_to(file: Path, entries: Iterable[str]) -> None:
    # Appending lets several processes add at once. Each entry begins its line, in case the last
    # one was cut short.
    if new := sorted(set(entries) - _read(file)):
        with file.open("ab") as listed:
            listed.write(b"".join(b"\n" + os.fsencode(entry) for entry in new))
            listed.flush()
            os.fsync(listed.fileno())
