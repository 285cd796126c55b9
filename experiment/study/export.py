"""Files from a study: the tables of trials, pointer paths and participants, and payment lists."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ...errors import InputError
from ...files.output import output_file, write_csv
from ...files.workbooks import first_rows, write_workbook
from ..storage.designs import Pool, read_design
from ..storage.records import people, runs_with_responses
from ..storage.runs import DONE, LABELS
from .derived import forget_withdrawn
from .folder import StudyLike, open_study
from .model_answers import answer_columns, answer_rows
from .pointer import POINT_COLUMNS, path_details, path_rows
from .pools import pool_to_read
from .tables import Row, Tables

BARE_ID = re.compile(r"[\w-]{0,64}\n?")
WRITERS = {".csv": write_csv, ".xlsx": write_workbook}
PAYMENT_COLUMNS = (
    "recruiter_id",
    "participant",
    "status",
    "finished",
    "trials_done",
    "started_utc",
    "minutes",
    "reason",
    "recruiter_status",
)


def export_trials(study: StudyLike, out: Path | str, *, simulated: bool | None = None) -> Pool:
    """Write a row for each main trial and filler, in constant memory. Returns whose they are."""
    study = open_study(study)
    pool = pool_to_read(study, simulated)
    tables = Tables(study, pool)
    rows = (row for pair in runs_with_responses(study.db, pool) for row in tables.trial_rows(*pair))
    _write(Path(out), tables.trial_columns, rows, pool)
    forget_withdrawn(study)  # someone may have withdrawn meanwhile
    return pool


def export_paths(study: StudyLike, out: Path | str) -> None:
    """Write a row for each point of people's pointer paths on the trials of the trial table."""
    study = open_study(study)
    tables = Tables(study, pool_to_read(study, simulated=False))
    if read_design(study.db).is_describing:
        raise InputError("People type in this study, so there are no pointer paths.")
    trials = (
        one for pair in runs_with_responses(study.db, "human") for one in tables.trials(*pair)
    )
    details = path_details(read_design(study.db))
    rows = (row for trial in trials for row in path_rows(trial, details))
    _write(Path(out), [*POINT_COLUMNS, *details], rows, "human")


def export_participants(
    study: StudyLike, out: Path | str, *, simulated: bool | None = None
) -> Pool:
    """Write a row for each person who consented, with their questionnaire answers."""
    study = open_study(study)
    pool = pool_to_read(study, simulated)
    tables = Tables(study, pool)
    rows = (tables.run_row(*pair) for pair in runs_with_responses(study.db, pool))
    _write(Path(out), tables.run_columns, rows, pool)
    return pool


def export_listeners(study: StudyLike, out: Path | str) -> None:
    """Write a row for each answer of each model listener."""
    study = open_study(study)
    if not (rows := list(answer_rows(study))):
        raise InputError(f"{study.folder}: no model has answered its trials. See `refexp listen`.")
    columns = answer_columns(read_design(study.db))
    _write(Path(out), columns, (tuple(row[name] for name in columns) for row in rows), "human")


def export_payments(study: StudyLike, out: Path | str) -> None:
    """Write who took part and how far they got. No other output holds recruiter ids."""
    rows = (
        (
            recruiter_id,
            run.participant,
            run.standing,
            run.finished,
            run.stored.count(DONE),
            datetime.fromtimestamp(run.started_at, UTC).strftime("%Y-%m-%d %H:%M:%S"),
            round((run.finished_at - run.started_at) / 60, 1) if run.finished_at else None,
            run.reason,
            run.recruiter_status,
        )
        for run, recruiter_id in people(open_study(study).db)
        if run.started_at is not None
    )
    _write(Path(out), PAYMENT_COLUMNS, rows, "human")


def export_approvals(study: StudyLike, out: Path | str) -> int:
    """Write the bare id of everyone who finished, a line each, as bulk approval takes them.

    Work is paid whether or not it counts. Returns how many there are.
    """
    out = Path(out)
    everyone = [(run, name) for run, name in people(open_study(study).db) if name]
    if out.is_file() and not all(map(BARE_ID.fullmatch, _first_lines(out))):
        raise InputError(f"{out}: exists, and is not an earlier list of ids.")
    ids = [name for run, name in everyone if run.finished]
    with output_file(out) as draft:
        draft.write_text("".join(f"{name}\n" for name in ids), encoding="utf-8", newline="\n")
    return len(ids)


def _write(out: Path, columns: Sequence[str], rows: Iterable[Row], pool: Pool) -> None:
    suffix = out.suffix.lower()
    if suffix not in WRITERS:
        raise InputError(f"{out}: name a .csv or .xlsx file, or ask for an archive.")
    if out.is_file():
        header, first = _first_lines(out)
        if ",".join(columns[:5]) not in header:
            raise InputError(f"{out}: exists, and is not an earlier export of this table.")
        if pool == "simulated" and first.startswith(LABELS["human"]):
            raise InputError(f"{out}: holds people's trials, which a simulation may not replace.")
    WRITERS[suffix](out, columns, rows)


def _first_lines(path: Path) -> list[str]:
    """A table's header and first row, as CSV has them."""
    if path.suffix.lower() == ".xlsx":
        return [*map(",".join, first_rows(path, 2)), "", ""][:2]
    with path.open(encoding="utf-8", errors="replace") as earlier:
        return [earlier.readline(10_000), earlier.readline(10_000)]
