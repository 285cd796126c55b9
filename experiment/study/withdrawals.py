"""What a study's folder remembers of withdrawals, so that it outlives the database."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...files.scratch import remove_abandoned
from ..storage import restoring
from ..storage.database import Database

BACKUPS_FOLDER = "backups"
WITHDRAWN_LIST = ".refexp-withdrawn"  # the tokens of runs, which lead to nothing but a backup
BARRED_LIST = ".refexp-barred"  # the hashes of ids that may not start again
PLACES_LIST = ".refexp-backup-places"  # where a backup that was killed may have left its draft
EARLIER_DRAFTS = ".refexp-????????"  # as earlier releases named them


def note_withdrawals(folder: Path, db: Database) -> None:
    """Keep any backup from bringing back those who have withdrawn from `db`."""
    _add_to(folder / WITHDRAWN_LIST, restoring.withdrawn_tokens(db))
    _add_to(folder / BARRED_LIST, restoring.barred_ids(db))


def withdrawn_tokens(folder: Path) -> set[str]:
    return _read(folder / WITHDRAWN_LIST)


def repeat_withdrawals(folder: Path, copy: Database) -> int:
    """In the working copy of a backup. Returns how many people it had not heard of leaving."""
    restoring.bar_again(copy, _read(folder / BARRED_LIST))
    return restoring.withdraw_again(copy, withdrawn_tokens(folder))


def note_backup_place(folder: Path, place: Path) -> None:
    _add_to(folder / PLACES_LIST, [str(place.resolve())])


def remove_backup_drafts(folder: Path) -> None:
    """They are hidden, and may hold someone who has withdrawn."""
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
