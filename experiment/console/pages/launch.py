"""Checking a study and launching it; then pausing, closing and extending it."""

from flask import Blueprint, flash, request
from flask.typing import ResponseReturnValue

from ....errors import InputError
from ...storage.designs import State, read_design
from ...study import lifecycle
from ...study.jobs import find_jobs
from . import work
from .frame import go, show, status, study

blueprint = Blueprint("launch", __name__)


@blueprint.get("/check")
def page() -> str:
    review = work.review()
    design = read_design(study().db) if review.result and review.result.built else None
    return show("check", work=review, design=design)


@blueprint.post("/launch")
def launch() -> ResponseReturnValue:
    if status().launched:
        if "review" in request.form:  # the button that launches is not the one that reopens
            return _outdated(f"The study has been launched already, and is {status().state}.")
        if _has_moved_on(unless="open"):
            return _outdated(f"The study is now {status().state}.")
    else:
        review = work.review()
        # What is frozen must be what the experimenter has just looked at.
        if not review.result or request.form.get("review") != review.job.folder.name:
            raise InputError("The study has changed since this check. Check it again.")
        if review.result.errors:
            raise InputError(*(concern.summary for concern in review.result.errors))
    lifecycle.launch(study())
    return go("monitor.board", "The study is open.")


@blueprint.post("/pause")
def pause() -> ResponseReturnValue:
    if _has_moved_on(unless="paused"):
        return _outdated(f"The study is now {status().state}.")
    lifecycle.pause(study())
    return go("monitor.board", "Paused. People who have started can finish.")


@blueprint.post("/close")
def close() -> ResponseReturnValue:
    lifecycle.close(study())
    return go("monitor.board", "Closed. People who have started can finish.")


@blueprint.post("/extend")
def extend() -> ResponseReturnValue:
    if not status().launched:
        raise InputError("This study has not been launched. Set its repeats in the designer.")
    if request.form.get("seen_repeats", status().repeats, type=int) != status().repeats:
        return _outdated(f"The study now has {status().repeats} repeats.")
    needed = lifecycle.extend(study())
    return go("monitor.board", f"The study now needs {needed} participants in all.")


@blueprint.post("/retry/<any(materials, design, scenes, power, launch):feature>")
def retry(feature: str) -> ResponseReturnValue:
    """Forget work that failed, so that its page starts it again."""
    for job in find_jobs(study().folder):
        if work.look_at(job).problems:
            job.discard()
    return go(f"{feature}.page")


def _has_moved_on(unless: State) -> bool:
    """Whether the study's state is another than the page with the button showed."""
    return status().state not in (request.form.get("seen_state", status().state), unless)


def _outdated(news: str) -> ResponseReturnValue:
    flash(f"Nothing was changed, because that page was out of date. {news}", "problem")
    return go("monitor.board")
