"""The live board of lists and runs, and what can be done to one."""

import re
from collections import Counter
from math import ceil
from pathlib import PurePath

from flask import Blueprint, abort, flash, request
from flask.typing import ResponseReturnValue

from ....errors import InputError
from ...storage import enrolment, runs
from ...storage.board import RUNS_PER_PAGE, Board
from ...storage.designs import Pool, read_design
from ...storage.runs import Run
from ...study.jobs import discard_downloads
from ...study.lifecycle import withdraw
from .frame import go, number_in, one_line, show, status, study
from .results import shown_pool
from .settings import invitation_link
lazy from ...study.reconciliation import reconcile  # with pandas, which a server spares

blueprint = Blueprint("monitor", __name__)

MOST_REASON_LENGTH = 300
STATES = {
    "counted": "Done",
    "running": "Running",
    "abandoned": "Abandoned",
    "extra": "Extra",
    "implausible": "Implausible",
    "excluded": "Excluded",
    "returned": "Returned",
    "screened-out": "Screened out",
    "withdrawn": "Withdrawn",
}
RUN = "/runs/<int(min=1, max=1000000000):number>"


@blueprint.get("/monitor")
def board() -> str:
    pool, has_simulated = shown_pool()
    source = _board(pool)
    lists = source.lists()
    chosen = next((one for one in lists if one.number == number_in("list")), None)
    state = request.args.get("state") if request.args.get("state") in STATES else None
    totals = sum((one.runs for one in lists), Counter())
    among = chosen.runs if chosen else totals
    pages = max(1, ceil((among[state] if state else among.total()) / RUNS_PER_PAGE))
    at = min(number_in("page", 1), pages)
    return show(
        "monitor",
        pool=pool,
        has_simulated=has_simulated,
        lists=lists,
        chosen=chosen,
        state=state,
        states=STATES,
        totals=totals,
        among=among,
        summaries=source.page(at, chosen.number if chosen else None, state),
        at=at,
        pages=pages,
        link=invitation_link(),
        on_prolific=study().last_good_settings.recruitment.kind == "prolific",
    )


@blueprint.get(RUN)
def run(number: int) -> str:
    pool = "simulated" if request.args.get("pool") == "simulated" else "human"
    summary = _board(pool).run(number) or abort(404)
    return show("run", summary=summary, states=STATES, design=read_design(study().db))


@blueprint.post("/runs")
def find() -> ResponseReturnValue:
    """Posted, so that an id that identifies someone never stands in an address."""
    db, typed = study().db, one_line(request.form["id"])
    label = re.fullmatch(r"([Pp]?)([0-9]{1,9})", typed)
    by_id = runs.by_typed_id(db, typed) or runs.by_key(db, typed)
    by_label = runs.by_number(db, int(label[2])) if label else None
    if by_id and by_label and by_id != by_label and label and label[1]:
        flash(f"{typed} is also the id of {by_id.participant}.", "problem")
        by_id = None
    if (person := by_id or by_label) is None:
        flash("Nobody in this study has that id.", "problem")
        return go("monitor.board")
    return go("monitor.run", number=person.number)


@blueprint.post(f"{RUN}/exclude")
def exclude(number: int) -> ResponseReturnValue:
    person, reason = _person(number), one_line(request.form["reason"])
    if not 0 < len(reason) <= MOST_REASON_LENGTH:
        raise InputError(f"Give a reason of up to {MOST_REASON_LENGTH} characters.")
    before = enrolment.exclude(study().db, person, reason)
    if before == "withdrawn":
        raise InputError(f"{person.participant} has withdrawn, so there is nothing to exclude.")
    discard_downloads(study().folder)
    outcome = {
        "counted": "no longer counts",
        "excluded": "was excluded already. The new reason is saved",
        "screened-out": "was screened out, and never counted. The reason is saved",
    }.get(before, "is excluded, and will not count")
    return go("monitor.run", f"{person.participant} {outcome}.", number=number)


@blueprint.post(f"{RUN}/count")
def count(number: int) -> ResponseReturnValue:
    person = _person(number)
    standing = enrolment.overrule(study().db, person)
    if standing is None:
        raise InputError(f"{person.participant} is not a finished run that was set aside.")
    discard_downloads(study().folder)
    outcome = "counts" if standing == "counted" else "is an extra, as the list is full by now"
    return go("monitor.run", f"{person.participant} {outcome}.", number=number)


@blueprint.post(f"{RUN}/delete")
def delete(number: int) -> ResponseReturnValue:
    person = _person(number)
    if person.status == "withdrawn":
        return go("monitor.run", f"{person.participant}'s data was gone already.", number=number)
    withdraw(study(), person)
    return go("monitor.run", f"{person.participant}'s data is deleted.", number=number)


@blueprint.post("/release")
def release() -> ResponseReturnValue:
    number, minutes = number_in("list"), study().last_good_settings.recruitment.abandon_minutes
    if not 1 <= number <= len(read_design(study().db).lists):
        abort(404)
    released = enrolment.release_list(study().db, number, minutes)
    if not released:
        outcome = f"Nobody was holding list {number}, so nothing has changed."
    elif _board("human").lists()[number - 1].state == "done":
        outcome = f"List {number} has all its participants, so it is not offered again."
    elif not status().recruiting:
        outcome = f"List {number} is free, but the study takes no newcomers now."
    else:
        outcome = f"List {number} is offered to newcomers again."
    return go("monitor.board", outcome, list=number)


@blueprint.post("/reconcile")
def upload() -> ResponseReturnValue:
    """The export holds demographics, so it is read and not kept."""
    file = request.files.get("export")
    if file is None or not file.filename:
        raise InputError("Choose Prolific's export first.")
    found = reconcile(
        study(),
        PurePath(file.filename).name,
        delete_returned="delete_returned" in request.form,
        content=file.read(),
    )
    # A message travels in a cookie, which is no place for recruiters' ids or for long lists.
    return show("reconciled", sentences=found.sentences())


def _board(pool: Pool) -> Board:
    return Board(study().db, pool, study().last_good_settings.recruitment.abandon_minutes)


def _person(number: int) -> Run:
    return runs.by_number(study().db, number) or abort(404)
