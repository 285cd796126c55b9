"""How many participants the design needs, and setting it to that."""

from typing import Any, NamedTuple

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from ....errors import InputError
from ....frozen.factors import fixed_terms
from ...storage.designs import read_design
from ...study import lifecycle
from ...study.jobs import Job, find_job, jobs_held
from ..background import ensure_job
from ..uploads import PILOT, remove_upload
from . import work
from .frame import go, one_line, problems_flashed, show, status, study
from .materials import store_posted

blueprint = Blueprint("power", __name__, url_prefix="/power")


class Difference(NamedTuple):
    argument: str  # of `power`
    unit: str
    usual_difference: float
    scale: str
    variances: dict[str, str]  # the fields of their class, which a server cannot import


SDS = {
    "participant": "SD: people",
    "item": "SD: items",
    "scene": "SD: scenes",
    "participant_system": "Person × system",
    "item_system": "Item × system",
    "scene_system": "Scene × system",
}
MEASURES = {
    "time": Difference(
        "difference_ms",
        "ms",
        200,
        "How times vary, in SDs of log time: 0.1 is about 10%.",
        {"mean_ms": "Typical time (ms)", **SDS, "residual": "SD: trial to trial"},
    ),
    "success": Difference(
        "difference_points",
        "percentage points",
        10,
        "How success varies, in SDs on the probit scale: from trial to trial it is 1.",
        {"success": "Better one's success (0 to 1)", **SDS},
    ),
}
USUAL_TARGET = 0.8


@blueprint.get("")
def page() -> str:
    review = work.review()
    if not (review.result and review.result.built):
        return show("power", work=review)
    with jobs_held(study().folder):  # or this could cancel a question that is just being asked
        name, asked = _asked()
        job = _simulation(asked)
    measure, power = MEASURES[name], work.look_at(job)
    return show(
        "power",
        power=power._replace(problems=tuple(_labelled(one, measure) for one in power.problems)),
        measures=MEASURES,
        chosen=name,
        asked=asked,
        terms=_terms(),
        pilots=PILOT.files(study().folder),
        shelf=PILOT,
    )


@blueprint.post("")
def simulate() -> ResponseReturnValue:
    measure = MEASURES.get(request.form.get("measure", "time")) or abort(404)
    difference = request.form.get("difference", type=float)
    if difference is None:
        raise InputError(f"Give the difference as a number of {measure.unit}.")
    typed = {name: one_line(request.form.get(name, ""))[:30] for name in measure.variances}
    stated = {name: value for name, value in typed.items() if value}
    target = request.form.get("target", 100 * USUAL_TARGET, type=float) / 100
    asked = {"variances": stated, "target": target, "term": request.form.get("term")}
    _simulation({measure.argument: difference} | asked)
    return go("power.page")


@blueprint.post("/measure")
def switch() -> ResponseReturnValue:
    _simulation(_usual(MEASURES.get(request.form["measure"]) or abort(404)))
    return go("power.page")


@blueprint.post("/adopt")
def adopt() -> ResponseReturnValue:
    """Give the design the repeats of the answer that the page showed, if that still holds."""
    review = work.review()
    with jobs_held(study().folder):
        job = _simulation(_asked()[1])
    rows = work.look_at(job).result
    if not (review.result and rows and request.form.get("job") == job.folder.name):
        raise InputError("The design or the question has changed since. Look at Power again.")
    if not (repeats := rows[0]["repeats"]) >= 1:
        raise InputError("No number of participants is enough.")
    needed = f"{rows[0]['needed']:,} participants"
    if not status().launched:
        if repeats != status().repeats:
            lifecycle.edit_study(study(), {"design.repeats": repeats})
    elif repeats >= status().repeats:
        lifecycle.extend(study(), repeats - status().repeats)
    else:
        raise InputError(f"A launched study cannot shrink. You can close it at {needed}.")
    return go("power.page", f"The study now needs {needed}.")


@blueprint.get("/power.<any(svg, pdf, csv):suffix>")
def figure(suffix: str) -> ResponseReturnValue:
    return work.send(work.linked_job("power") or abort(404), f"power.{suffix}")


@blueprint.post("/pilot")
def upload() -> ResponseReturnValue:
    with problems_flashed():
        store_posted(PILOT)
    return go("power.page")


@blueprint.post("/pilot/remove")
def remove() -> ResponseReturnValue:
    remove_upload(study().folder, PILOT, "")
    return go("power.page", "Removed.")


def _asked() -> tuple[str, dict[str, Any]]:
    """The latest question's measure and arguments."""
    earlier = find_job(study().folder, "power")
    asked = earlier.arguments() if earlier else {}
    if asked.get("term") and asked["term"] not in _terms():  # the design has changed
        del asked["term"]
    name = "success" if MEASURES["success"].argument in asked else "time"
    return name, {key: asked.get(key, usual) for key, usual in _usual(MEASURES[name]).items()}


def _usual(measure: Difference) -> dict[str, Any]:
    usual = {"variances": {}, "target": USUAL_TARGET, "term": None}
    return {measure.argument: measure.usual_difference} | usual


def _terms() -> list[str]:
    return [":".join(term) for term in fixed_terms(read_design(study().db).compared)]


def _labelled(problem: str, measure: Difference) -> str:
    name, colon, cause = problem.partition(":")
    return f"“{measure.variances[name]}”{colon}{cause}" if name in measure.variances else problem


def _simulation(asked: dict[str, Any]) -> Job:
    folder = study().folder.resolve()
    pilot = next((folder / PILOT.setting / name for name in PILOT.files(folder)), None)
    from_pilot = pilot and (pilot.stat().st_mtime_ns, study().settings.exclusions)
    stamp = (status().design_hash, from_pilot)
    return ensure_job(folder, "power", stamp, **asked, pilot=pilot and str(pilot))
