"""Making a backup and going back to one, without undoing anybody's withdrawal."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...files.output import output_file
from ...files.scratch import scratch_in
from ..llm.calls import REPLIES
from ..settings.studyfile import edit_settings
from ..storage import designs, restoring
from ..storage.backup import is_intact, is_whole, row_counts, working_copy, write_backup
from ..storage.database import Database
from ..storage.faults import DamagedError, StorageError
from ..storage.packing import packed_files
from . import binding, withdrawals
from .derived import forget_withdrawn
from .drafting import is_vacant
from .folder import STUDY_FILE, Study, StudyLike, folder_of, is_study, open_study
from .jobs import discard_downloads
from .withdrawals import BACKUPS_FOLDER

# Work that was paid for or done by hand, and is not in the database. Exports are left out, since
# they can be made again and would bring back people who have withdrawn.
OWN_WORK = (
    *("*.toml", "*.md", "own-systems.csv"),
    *("annotations.csv", "*/annotations.csv", f"{REPLIES}/*/*.json"),
)
ROUTINE = "study-????-??-??-??????*.db"


class Restored(NamedTuple):
    responses: int  # how many the study has now
    withdrawn: int  # people in the backup who have withdrawn since, and were left out
    earlier: Path | None  # where what the study held until now has been kept
    restart: bool  # whether a running server has to be started again
    files: Collection[str] = ()  # of the folder, which were missing and have been put back


def backup(study: StudyLike, out: Path | str | None = None, *, keep: int | None = None) -> Path:
    """Copy the database and the folder's own work to a new SQLite file, which takes its name only
    once it is verified.

    Without `out` it goes to the study's backups folder, where the earlier ones then lose whoever
    has withdrawn since. With `keep`, only so many of the newest stay there.
    """
    study = open_study(study)
    if keep is not None and (out or keep < 1):
        raise InputError("Keep one backup or more, and only of those in the study's own folder.")
    file = Path(out) if out else _new_name(study.folder, "study", ".db")
    if file.exists():
        raise InputError(f"{file}: this exists already, and a backup overwrites nothing.")
    db = study.db
    withdrawals.remove_backup_drafts(study.folder)
    with suppress(OSError):  # a study that is read-only, or on a full disk, needs a backup most
        withdrawals.note_backup_place(study.folder, file.parent)
        withdrawals.note_withdrawals(study.folder, db)
    _write(db, study.folder, file)
    if not out:
        earlier = [one for one in _routine_backups(study.folder) if one != file]
        for one in earlier[keep - 1 :] if keep else ():
            one.unlink(missing_ok=True)
        for one in sorted(file.parent.glob("*.db")):
            with suppress(DamagedError):  # nothing can be taken out of it, or restored from it
                _leave_out_withdrawn(study.folder, one)
    return file


def days_since_backup(folder: Path) -> float | None:
    """None if the study's folder holds none."""
    made = [one.stat().st_mtime for one in _routine_backups(folder)]
    return (time.time() - max(made)) / (24 * 3600) if made else None


def _routine_backups(folder: Path) -> list[Path]:
    """The newest first."""
    return sorted((folder / BACKUPS_FOLDER).glob(ROUTINE), key=lambda one: one.stem, reverse=True)


def _leave_out_withdrawn(folder: Path, file: Path) -> None:
    if restoring.present_tokens(file).isdisjoint(withdrawals.withdrawn_tokens(folder)):
        return
    made = file.stat().st_mtime
    with scratch_in(folder) as scratch, closing(_verified_copy(file, scratch)) as copy:
        withdrawals.repeat_withdrawals(folder, copy)
        _unpack(copy, then := scratch / "folder")
        if is_study(then):
            unpacked = Study(then)
            unpacked.db = copy
            forget_withdrawn(unpacked)
        _write(copy, then, file)
    os.utime(file, (made, made))


def restore(study: StudyLike, file: Path | str) -> Restored:
    """Go back to the data in a backup, except for people who have withdrawn since.

    What the study held is kept in its backups folder, and of its files only the missing ones are
    put back. A server may be running. A folder that is absent or empty gets the whole study.
    """
    folder, file = folder_of(study), Path(file)
    if not (is_new := is_vacant(folder)):
        study = open_study(study)
    own = folder / binding.DATABASE_FILE
    if not file.is_file():
        raise InputError(f"{file}: there is no such file. Name one that `refexp backup` wrote.")
    if own.exists() and file.samefile(own):
        raise InputError(f"{file}: this is the study's own database. Name a backup.")
    place = next(one for one in (folder, *folder.absolute().parents) if one.exists())
    with scratch_in(place) as scratch, closing(_verified_copy(file, scratch)) as copy:
        note = binding.read_note(folder)
        if note and note.identity != designs.read_status(copy).identity:
            raise _other_study(copy)
        restoring.forget_access(copy)
        files = _begin_folder(folder, copy) if is_new else []
        study = open_study(study)
        # A backup that still lies in a study's folder knows of the withdrawals there too.
        withdrawn = withdrawals.repeat_withdrawals(file.resolve().parent.parent, copy)
        if url := study.settings.server.database_url:
            restored = _into_postgresql(study, url, copy)
        else:
            restored = _into_file(study, own, copy, scratch)
        files += _unpack(copy, folder)
    forget_withdrawn(study)
    discard_downloads(folder)
    return restored._replace(withdrawn=withdrawn + restored.withdrawn, files=files)


def _verified_copy(file: Path, scratch: Path) -> Database:
    with suppress(DamagedError):
        copy = working_copy(file, scratch)
        if is_whole(copy):
            return copy
        copy.close()
    raise DamagedError(f"{file}: this is not a whole backup of a study. Nothing was changed.")


def _begin_folder(folder: Path, copy: Database) -> list[str]:
    if not any(name == STUDY_FILE for name, *_ in packed_files(copy)):
        raise InputError(
            f"{copy.name}: this backup holds no {STUDY_FILE}. Restore it into its study's folder."
        )
    files = _unpack(copy, folder)
    # The database that it names may be gone, or still be serving the study.
    edit_settings(folder / STUDY_FILE, {"server.database_url": ""})
    return files


def _unpack(copy: Database, folder: Path) -> list[str]:
    """Write the backup's files that the folder lacks. Returns their names."""
    written = []
    for name, saved, data in packed_files(copy):
        file = folder / name
        is_own_work = any(map(Path(name).full_match, OWN_WORK)) and _is_plain(Path(name))
        if is_own_work and not file.exists():
            with output_file(file) as draft:
                draft.write_bytes(data)
                os.utime(draft, (saved, saved))  # of two sheets of annotations, the later is right
            written.append(name)
    return written


def _own_work(folder: Path) -> Iterator[Path]:
    for pattern in OWN_WORK:
        for file in sorted(folder.glob(pattern)):
            if file.is_file() and _is_plain(file.relative_to(folder)):
                yield file


def _is_plain(name: Path) -> bool:
    """Neither hidden nor outside the folder."""
    return not name.anchor and not any(part.startswith(".") for part in name.parts)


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
            withdrawals.note_withdrawals(study.folder, live)  # as far as it can still be read
    withdrawn = withdrawals.repeat_withdrawals(study.folder, copy)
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
        earlier = now and _write(
            live, study.folder, _new_name(study.folder, "before-restore", ".db")
        )
        withdrawals.note_withdrawals(study.folder, live)
        withdrawn = withdrawals.repeat_withdrawals(study.folder, copy)
        if now and now.launched:
            restoring.replace_collected(connection, copy, now.repeats)
        else:
            restoring.replace_everything(connection, copy)
        live.scrub_after_commit(connection)
    binding.take_note(study.folder, live)
    restart = now is not None and now.identity != then.identity
    return Restored(row_counts(copy)["response"], withdrawn, earlier, restart)


def _other_study(copy: Database) -> StorageError:
    return StorageError(f"{copy.name}: this is a backup of another study. Nothing was changed.")


def _write(db: Database, folder: Path, out: Path) -> Path:
    with output_file(out) as draft:
        write_backup(db, draft, out, folder, _own_work(folder))
    return out


def _new_name(folder: Path, kind: str, suffix: str = "") -> Path:
    stem = f"{kind}-{time.strftime('%Y-%m-%d-%H%M%S')}"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for name in names if not (path := folder / BACKUPS_FOLDER / name).exists())
