"""Bringing a study into line with Prolific's export, of which only ids and statuses are read."""

from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...files.numbers import cell_problems
from ...files.tables import read_table
from ..storage.enrolment import UNKNOWN, follow_recruiter
from ..storage.records import people
from .folder import StudyLike, open_study
from .jobs import discard_downloads
from .lifecycle import withdraw

ID, STATUS = "Participant id", "Status"
CLAIMING = ("awaiting review", "approved", "partially approved")
# Where someone has several submissions, the first of these decides.
STATUSES = (*CLAIMING, "active", "reserved", "rejected", "screened out", "timed out", "returned")
HIDDEN_IDS = ("", "consent_revoked", "data_expired")


class Reconciled(NamedTuple):
    """What the export showed. People are named by their labels, but for those in `unfinished`."""

    returned: list[str]  # they no longer count
    timed_out: list[str]  # before finishing, so their lists are offered again
    unknown: list[str]  # not in the export
    unfinished: list[str]  # Prolific's ids of people who submitted without finishing here
    deleted: list[str]

    def sentences(self) -> list[str]:
        groups = {
            "Returned, and not counted": self.returned,
            "Deleted": self.deleted,
            "Timed out unfinished, so their places are open": self.timed_out,
            "Not in the export, so exclude them unless they came after it was made": self.unknown,
            "Submitted on Prolific, but did not finish here": self.unfinished,
        }
        found = [f"{words}: {', '.join(names)}." for words, names in groups.items() if names]
        return found or ["The study and Prolific agree."]


def reconcile(
    study: StudyLike,
    export: Path | str,
    *,
    delete_returned: bool = False,
    content: bytes | None = None,
) -> Reconciled:
    """Reopen returned and timed-out places, and flag the ids that Prolific does not know.

    Given its `content`, the file is not opened, and `export` only names it.
    """
    study, statuses = open_study(study), _read_statuses(Path(export), content)
    runs = {name: run for run, name in people(study.db) if name}
    if not runs.keys() & statuses.keys():
        raise InputError(f"{export}: nobody in it took part here. Is it another study's export?")
    found = {name: statuses.get(name, UNKNOWN) for name in runs}
    follow_recruiter(study.db, [(runs[name], status) for name, status in found.items()])
    discard_downloads(study.folder)

    def those(status: str) -> list[str]:
        return [name for name in runs if found[name] == status]

    def labels(names: list[str]) -> list[str]:
        return [runs[name].participant for name in names]

    deleted = those("returned") if delete_returned else []
    for name in deleted:
        withdraw(study, runs[name])
    finished = {name for name, run in runs.items() if run.finished}
    return Reconciled(
        labels(those("returned")),
        labels([name for name in those("timed out") if name not in finished]),
        labels(those(UNKNOWN)),
        [name for name, status in statuses.items() if status in CLAIMING and name not in finished],
        labels(deleted),
    )


def _read_statuses(export: Path, content: bytes | None) -> dict[str, str]:
    table = read_table(export, [ID, STATUS], others=False, content=content)
    table = table[~table[ID].str.lower().isin(HIDDEN_IDS)]
    statuses = table[STATUS].str.lower().str.replace(r"[\s_-]+", " ", regex=True)
    if len(strange := table[STATUS][~statuses.isin(STATUSES)]):
        raise InputError(*cell_problems(strange, export, "is none of Prolific's statuses."))
    rows = zip(table[ID].str.lower(), statuses, strict=True)
    return dict(sorted(rows, key=lambda row: -STATUSES.index(row[1])))
