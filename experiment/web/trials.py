"""A run's own address. It always shows the step that the run has reached, so a reload resumes."""

from typing import Any

from flask import Blueprint, abort, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from ...files.pictures.picture import MEDIA_TYPES
from ...frozen.design import Design
from ..displays.kinds import DISPLAYS, screen_needs
from ..recruitment import colours
from ..storage import runs
from ..storage.designs import read_design, read_picture
from ..storage.devices import Presence, record_presence
from ..storage.runs import DONE, OPEN, UNRATED, Run
from ..tasks.kinds import TASKS
from .keys import keep_key, spare_key, withdrawal_code
from .limits import require_whole_body
from .pages import notice, page, way_back, words
from .site import site

blueprint = Blueprint("trials", __name__)
blueprint.before_request(require_whole_body)

MOST_ANSWER_LENGTH = 2000


@blueprint.get("/run/<token:token>")
def resume(token: str) -> ResponseReturnValue:
    run, db = _run(token), site().study.db
    design = read_design(db)
    paid = run.pool == "human"
    if run.status == "withdrawn":
        return notice("withdrawn", forget=True, **way_back("declined"))
    shared = {"token": token, "preview": not paid, "code": withdrawal_code(run)}
    # On a shared computer, or with a lab code that was given out twice, this may be someone else.
    kind = site().study.last_good_settings.recruitment.kind
    if paid and not shared["code"] and kind in ("open", "codes"):
        shared["not_you"] = f"not_you_{kind}"
    if run.status == "screened-out":
        return notice("screened_out", **shared, **(way_back("screened-out") if paid else {}))
    if run.colours_due:
        shown = [colour for colour, _ in colours.swatches(token)]
        return page("colours", swatches=shown, names=colours.NAMES, **shared)
    if not run.finished:
        plan, how = browser_plan(run, design), DISPLAYS[design.display_kind].instruction
        texts = design.instructions_for(run.list_number)
        return page("trials", design=design, plan=plan, texts=texts, instruction=how, **shared)
    if design.questions and run.answers is None:
        return page("questions", questions=design.questions, most=MOST_ANSWER_LENGTH, **shared)
    back = way_back("finished", runs.recruiter_id_of(db, run)) if paid else {}
    return page("debrief", text=design.texts["debrief"], forget=True, **shared, **back)


@blueprint.post("/run/<token:token>/presence")
def presence(token: str) -> ResponseReturnValue:
    """A browser arrives at the trials or leaves them, and learns what others may have shown."""
    run, study = _run(token), site().study
    try:
        told = Presence.model_validate_json(request.get_data())
    except ValidationError:
        abort(422)
    if run.has_ended:
        return {"seen": None}
    seen, is_new = record_presence(study.db, run, told)
    reply = jsonify(seen=seen)
    # Whoever continues a run can withdraw it. A lab code may have gone to a second person, who
    # must first have read that it is in use.
    continues = told.begun or (is_new and study.last_good_settings.recruitment.kind != "codes")
    if continues and run.pool == "human" and not withdrawal_code(run):
        runs.record_spare_key(study.db, run, spare_key(run))
        keep_key(reply, spare_key(run))
    return reply


@blueprint.post("/run/<token:token>/colours")
def colour_check(token: str) -> ResponseReturnValue:
    answers = [request.form[f"circle{at}"] for at in range(len(colours.SWATCHES))]
    runs.record_colour_check(site().study.db, _run(token), colours.passes(token, answers))
    return redirect(url_for(".resume", token=token), 303)


@blueprint.post("/run/<token:token>/answers")
def questionnaire(token: str) -> ResponseReturnValue:
    run, answers = _run(token), {}
    for question in read_design(site().study.db).questions:
        answer = " ".join(request.form.get(question.name, "").replace("\0", "").split())
        offered = [" ".join(choice.split()) for choice in question.choices]
        if len(answer) > MOST_ANSWER_LENGTH or (answer and offered and answer not in offered):
            abort(400)
        answers[question.name] = answer
    runs.record_answers(site().study.db, run, answers)
    return redirect(url_for(".resume", token=token), 303)


@blueprint.get("/pictures/<token:digest>.<any(svg, png, gif, jpg, webp, wav):suffix>")
def picture(digest: str, suffix: str) -> ResponseReturnValue:
    name = f"{digest}.{suffix}"
    data = read_picture(site().study.db, name) or abort(404)
    return data, {
        "Content-Type": (MEDIA_TYPES | {".wav": "audio/wav"})[f".{suffix}"],
        "Cache-Control": "public, max-age=31536000, immutable",
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
    }


def browser_plan(run: Run, design: Design) -> dict[str, Any]:
    """All that the browser learns. A listener gets no target, and catch trials are not marked."""
    trials, shown = [], set()
    for number, at in enumerate(run.plan):
        if run.stored[number] != DONE:
            trial = design.trials[at]
            display = design.display_of(trial)
            # A preview shows the words of a recording that is still lacking.
            sound = trial.prompt.sound
            shown.update(filter(None, (*display.pictures, sound)))
            own = {"number": number, "task": trial.task, "phrase": "" if sound else trial.phrase}
            own |= {"sound": sound} if sound else {}
            own |= {"answered": True} if run.stored[number] == UNRATED else {}
            own |= TASKS[trial.task].in_browser(design, trial)
            trials.append(own | DISPLAYS[display.kind].in_browser(display))
    return {
        "run": url_for("trials.resume", token=run.token),
        "pictures": {name: design.picture_sizes[name] for name in sorted(shown)},
        "trials": trials,
        "display": design.display_kind,
        "needs": screen_needs(design),
        "total": len(run.plan),
        "practice": sum(design.trials[at].role == "practice" for at in run.plan),
        "lastStored": len(run.stored.rstrip(OPEN)) - 1,
        "consentedHere": bool(withdrawal_code(run)) or run.pool != "human",
        "offerResume": run.pool == "human",
        "procedure": design.procedure.model_dump(),
        "messages": words()[1],
    }


def _run(token: str) -> Run:
    return runs.by_token(site().study.db, token) or abort(404)
