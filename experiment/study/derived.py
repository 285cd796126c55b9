"""Taking a withdrawn speaker out of the corpora, tables and annotations in the study's folder.

A speaker's name is the study's own, so whatever holds it was made from this study. Each row of
such a table, and each of TUNA's files, is of one speaker.
"""

import re
import zipfile
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...files.output import ARCHIVE_COMMENT, output_file
from ...files.text import decode
from ...files.workbooks import remove_rows
from ..storage.designs import read_design, read_status
from ..storage.records import withdrawn_runs
from .folder import Study
from .jobs import JOBS_FOLDER, jobs_held
from .speakers import speaker_of

TABLES = (".csv", ".tsv", ".txt")


def forget_withdrawn(study: Study) -> None:
    """Everyone who ever withdrew, so that a file which was open or on its way then is reached."""
    status = read_status(study.db)
    if not (status.launched and read_design(study.db).is_describing):
        return
    if not (speakers := [speaker_of(run, status) for run in withdrawn_runs(study.db)]):
        return
    names = re.compile(f"(?:{'|'.join(speakers)})(?![0-9])", re.IGNORECASE)
    with jobs_held(study.folder):
        for file in sorted(study.folder.rglob("*.*")):
            if JOBS_FOLDER not in file.relative_to(study.folder).parts:
                # One file that cannot be changed must not keep the others from it.
                with suppress(OSError, InputError, zipfile.BadZipFile):
                    _forget(file, names)


def _forget(file: Path, names: re.Pattern[str]) -> None:
    suffix = file.suffix.lower()
    if suffix == ".xml" and names.search(file.name):
        file.unlink()
    elif suffix in TABLES and _holds(data := file.read_bytes(), names):
        lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", decode(data, file))
        kept = "".join(line for line in lines if not names.search(line))
        with output_file(file) as draft:
            draft.write_bytes(kept.encode("utf-8-sig"))
    elif suffix in (".xlsx", ".zip"):
        with zipfile.ZipFile(file) as package:
            is_ours = suffix == ".xlsx" or package.comment == ARCHIVE_COMMENT
            found = is_ours and any(_holds(package.read(n), names) for n in package.namelist())
        if found and suffix == ".xlsx":
            remove_rows(file, names)
        elif found:
            file.unlink()


def _holds(data: bytes, names: re.Pattern[str]) -> bool:
    """The names are ASCII, so this finds them in any encoding, UTF-16 too."""
    return bool(names.search(data.replace(b"\0", b"").decode("latin-1")))
