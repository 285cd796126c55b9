"""Downloads, and rehearsal with simulated participants."""

import time

from flask import Blueprint, flash, request
from flask.typing import ResponseReturnValue

from ...settings.kinds import PHOTOGRAPHS, SYSTEMS
from ...storage.designs import Pool, read_design
from ...storage.listeners import has_answers
from ...storage.records import has_runs
from ...study.jobs import DOWNLOADS, OF_PEOPLE, PAY_LISTS, Job, discard_downloads, find_job
from ..background import ensure_job
from ..downloads import study_stamp
from ..uploads import METRICS, remove_upload
from . import work
from .frame import go, problems_flashed, show, status, study
from .kinds import has_photographs
from .materials import store_posted

blueprint = Blueprint("results", __name__, url_prefix="/results")

KEEP_S = 600  # copies of people's data should not lie about
KIND = f"<any({', '.join(DOWNLOADS)}):kind>"
GONE = (
    f"A file is kept for {KEEP_S // 60} minutes, or until it is made again or someone's data are "
    "deleted or excluded. Make it again under Results."
)


@blueprint.get("")
def page() -> str:
    pool, has_simulated = shown_pool()
    design = read_design(study().db) if status().design_hash else None
    of_photographs = has_photographs(study(), status())
    jobs = {kind: find_job(study().folder, kind) for kind in (*DOWNLOADS, "simulate")}
    return show(
        "results",
        pool=pool,
        has_simulated=has_simulated,
        has_data=has_runs(study().db, pool),
        works={
            kind: work.look_at(job)
            for kind, job in jobs.items()
            if job and (kind == "simulate" or _pool_of(job) == pool)
        },
        stamp=study_stamp(study(), pool) if any(jobs.values()) else None,
        has_photographs=of_photographs,
        onward=PHOTOGRAPHS if of_photographs else SYSTEMS,
        properties=design.item_properties if design else [],
        of_people=OF_PEOPLE,
        pay_lists=PAY_LISTS,
        has_listeners=has_answers(study().db),
        shelf=METRICS,
        metrics=METRICS.files(study().folder),
        minutes=KEEP_S // 60,
    )


@blueprint.post(f"/{KIND}")
def make(kind: str) -> ResponseReturnValue:
    simulated = request.form.get("pool") == "simulated" and kind not in OF_PEOPLE
    options = {"by": by} if kind == "report" and (by := request.form.get("by")) else {}
    ensure_job(study().folder, kind, time.time_ns(), KEEP_S, simulated=simulated, **options)
    return go("results.page", pool="simulated" if simulated else "human")


@blueprint.get(f"/{KIND}/<path:name>")
def fetch(kind: str, name: str) -> ResponseReturnValue:
    """A link says whether its page showed the file as `current`."""
    job = work.linked_job(kind)
    made = job and work.look_at(job).result
    if not job or not made:
        return show("problem", title="This file is gone", problems=[GONE]), 404
    if "current" in request.args and made["stamp"] != study_stamp(study(), _pool_of(job)):
        flash("The data have changed since that file was made. Make it again.", "caution")
        return go("results.page", pool=_pool_of(job))
    return work.send(job, name)


@blueprint.post("/metrics")
def upload() -> ResponseReturnValue:
    with problems_flashed():
        store_posted(METRICS)
        discard_downloads(study().folder)
    return go("results.page")


@blueprint.post("/metrics/remove")
def remove() -> ResponseReturnValue:
    remove_upload(study().folder, METRICS, "")
    discard_downloads(study().folder)
    return go("results.page", "Removed.")


@blueprint.post("/simulate")
def simulate() -> ResponseReturnValue:
    ensure_job(study().folder, "simulate", time.time_ns(), KEEP_S)
    return go("results.page", pool="simulated")


def _pool_of(job: Job) -> Pool:
    return "simulated" if job.arguments().get("simulated") else "human"


def shown_pool() -> tuple[Pool, bool]:
    """Whose runs to show, and whether any are simulated. From launch on, people are the default."""
    has_simulated, asked = has_runs(study().db, "simulated"), request.args.get("pool")
    by_default = has_simulated and not status().launched and asked != "human"
    return "simulated" if asked == "simulated" or by_default else "human", has_simulated
