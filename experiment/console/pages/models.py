"""Models as describers and listeners. A call is made only after its cost has been shown."""

import time
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from ....errors import InputError
from ...settings.model import ModelSettings
from ...settings.studyfile import parse_model
from ...storage.listeners import replace_answers
from ...study.jobs import discard_downloads, find_job, find_jobs, jobs_held
from ...study.lifecycle import edit_study
from ...study.model_answers import tallies
from ..background import ensure_job
from ..uploads import ANSWERS
from . import work
from .frame import go, one_line, plain, problems_flashed, require_unlaunched, show, study
from .materials import store_posted

blueprint = Blueprint("models", __name__, url_prefix="/models")

KINDS = ("ask", "listen")  # of job


@blueprint.get("")
def page(problems: list[str] | None = None) -> str:
    jobs = {kind: find_job(study().folder, kind) for kind in KINDS}
    earlier = jobs["listen"].arguments() if jobs["listen"] else {}
    typed = {"listen": earlier | (earlier.get("model") or {}), "add": {}}
    return show(
        "models",
        models=study().settings.models,
        compared={name.casefold() for name in study().settings.systems},
        works={kind: work.look_at(job) for kind, job in jobs.items() if job},
        tallies=tallies(study()),
        shelf=ANSWERS,
        typed=typed | {request.path.rpartition("/")[2]: request.form},
        problems=problems,
    )


@blueprint.post("/add")
def add() -> ResponseReturnValue:
    require_unlaunched()
    try:
        model, settings = _posted(), study().settings
    except InputError as error:
        return page([plain(problem) for problem in error.problems]), 422
    others = [one for one in settings.models if one.system.casefold() != model.system.casefold()]
    _save([*others, model], [*_without(model.system), model.system])
    return go("models.page", "Saved. Fit the numbers under Design, and then count the calls here.")


@blueprint.post("/remove")
def remove() -> ResponseReturnValue:
    require_unlaunched()
    name = request.form["name"]
    _save(
        [one for one in study().settings.models if one.system != name],
        _without(name) or ["minimal"],
    )
    return go("models.page", "Removed.")


@blueprint.post("/ask")
def ask() -> ResponseReturnValue:
    require_unlaunched()
    _start("ask", most=0)
    return go("models.page")


@blueprint.post("/listen")
def listen() -> ResponseReturnValue:
    try:
        model = _posted()
    except InputError as error:
        return page([plain(problem) for problem in error.problems]), 422
    options = {"units": request.form["units"], "speakers_words": "speakers_words" in request.form}
    _start("listen", most=0, model=model.model_dump(), **options)
    return go("models.page")


@blueprint.post("/answers")
def upload() -> ResponseReturnValue:
    with problems_flashed():
        store_posted(ANSWERS)
        folder = study().folder.resolve()
        file = folder / ANSWERS.setting / ANSWERS.files(folder)[0]
        _start("listen", most=0, answers=str(file), units=request.form.get("units", "pixels"))
    return go("models.page")


@blueprint.post(f"/<any({', '.join(KINDS)}):kind>/agree")
def agree(kind: str) -> ResponseReturnValue:
    """To the calls that the page showed, and no more."""
    with jobs_held(study().folder):
        job = work.linked_job(kind)
        counted = job and work.look_at(job).result
        if not (job and counted and counted["needed"]):
            raise InputError("These calls have been started already, or have changed since.")
        _start(kind, **job.arguments() | {"most": counted["needed"]})
    return go("models.page")


@blueprint.post(f"/<any({', '.join(KINDS)}):kind>/stop")
def stop(kind: str) -> ResponseReturnValue:
    if job := work.linked_job(kind):
        job.discard()
    return go("models.page", "Stopped. The replies so far are kept.")


@blueprint.post("/forget")
def forget() -> ResponseReturnValue:
    replace_answers(study().db, request.form["name"], {})
    discard_downloads(study().folder)
    return go("models.page", "Removed.")


def _posted() -> ModelSettings:
    given = {
        name: request.form[name] for name in ModelSettings.model_fields if name in request.form
    }
    return parse_model({name: one_line(typed) for name, typed in given.items()})


def _without(name: str) -> list[str]:
    return [one for one in study().settings.systems if one.casefold() != name.casefold()]


def _save(models: list[ModelSettings], systems: list[str]) -> None:
    edit_study(study(), {"models": [one.model_dump() for one in models], "systems": systems})
    for job in find_jobs(study().folder, "ask"):
        job.discard()  # its count was for other models


def _start(kind: str, **arguments: Any) -> None:
    with jobs_held(study().folder):
        if (job := find_job(study().folder, kind)) and work.look_at(job).pending:
            raise InputError("Earlier work is still going on. Wait for it, or stop it.")
        ensure_job(study().folder, kind, time.time_ns(), **arguments)
