"""Joining a study and leaving it. Nothing is taken or stored before consent is posted."""

from flask import Blueprint, abort, current_app, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from ...errors import InputError
from ..displays.kinds import screen_needs
from ..recruitment.recruiters import id_in_link, is_test_id, random_code, valid_id
from ..storage import runs
from ..storage.database import StorageError
from ..storage.designs import read_consents, read_design, read_status
from ..storage.enrolment import NoPlaceError, enrol, is_full, rehearse
from ..storage.runs import Run
from ..study.lifecycle import prepare, require_no_errors, withdraw
from .keys import KEY, KEY_LENGTH, drop_key, keep_key, withdrawal_code
from .limits import require_whole_body
from .pages import notice, page, way_back
from .site import site

blueprint = Blueprint("consent", __name__)
blueprint.before_request(require_whole_body)

MOST_TYPED = 100  # characters that are shown again after a mistake


@blueprint.before_request
def follow_edits() -> ResponseReturnValue | None:
    """The first consent freezes the design, which must then be the one in the study's files."""
    study = site().study
    if request.path == "/" and read_status(study.db).state == "ready":
        try:
            with site().preparing:
                require_no_errors(study, prepare(study).design)
        except StorageError:
            raise
        except (InputError, OSError) as error:
            current_app.logger.error("%s", error)
            return _no_place("draft")
    return None


@blueprint.get("/")
def form() -> ResponseReturnValue:
    recruitment = site().study.last_good_settings.recruitment
    in_link = id_in_link(recruitment, request.args.items(multi=True))
    if in_link and not site().lookups.allows(request.remote_addr):
        abort(429)
    recruiter_id = valid_id(recruitment, in_link)
    problem = "id_needed" if in_link and not recruiter_id else None
    run = _run_of(in_link)
    reply = make_response(_into(run) if run else _form(recruiter_id, problem))
    if not run or recruitment.kind == "codes":  # only a recruiter's link is one person's own
        drop_key(reply)
    return reply


@blueprint.post("/")
def agree() -> ResponseReturnValue:
    """The form's key is the withdrawal code. It also makes posting twice, or again after Back,
    start only one run."""
    key, typed = request.form.get("key", ""), request.form.get("id", "")
    if not KEY.fullmatch(key) and "decline" not in request.form:
        abort(400)
    if not site().consents.allows(request.remote_addr):
        return notice("busy", 429, retry=request.form)
    db, recruitment = site().study.db, site().study.last_good_settings.recruitment
    earlier, known = runs.by_key(db, key), _run_of(typed)
    if "decline" in request.form:
        return _decline(earlier, known)
    recruiter_id = valid_id(recruitment, typed)
    if recruitment.kind != "open" and not (recruiter_id or known):
        return _form(None, f"id_wrong_{recruitment.kind}", 422, typed)
    if request.form.get("version") != read_status(db).consent_version:
        return _form(recruiter_id, "consent_changed", 409, typed)
    if is_test_id(recruitment, typed):
        return _into(rehearse(db, "preview", 1))
    if earlier and not known and (earlier.has_ended or recruiter_id):
        key = random_code(KEY_LENGTH)  # the next person, on the last one's form
    try:
        minutes = recruitment.abandon_minutes
        run = known or enrol(db, key, recruiter_id=recruiter_id, abandon_minutes=minutes)
    except NoPlaceError as reason:
        return _no_place(str(reason))
    reply = _into(run)
    # Not for someone who only knows the recruiter id, or who finds the form of a run under way.
    if run.key_hash == runs.hash_key(key) and run.status == "new":
        keep_key(reply, key)
    return reply


def _decline(earlier: Run | None, known: Run | None) -> ResponseReturnValue:
    """`earlier` began with this very form, and `known` with the id on it."""
    if earlier and earlier.status == "new":
        withdraw(site().study, earlier)
    elif started := known or (earlier if earlier and not earlier.has_ended else None):
        return notice("started", onward=url_for("trials.resume", token=started.token))
    return notice("declined", **way_back("declined"))


@blueprint.get("/withdraw")
@blueprint.get("/run/<token:token>/withdraw")
def withdrawal_form(token: str | None = None) -> ResponseReturnValue:
    run = runs.by_token(site().study.db, token) if token else None
    return page("withdraw", token=token, code=withdrawal_code(run) if run else "")


@blueprint.post("/withdraw")
def withdrawal() -> ResponseReturnValue:
    if not site().lookups.allows(request.remote_addr):
        return notice("busy", 429, retry=request.form)
    typed = request.form.get("code", "")
    run = runs.by_key(site().study.db, typed)
    if run is None:
        return page("withdraw", code=typed[:MOST_TYPED], problem="withdraw_unknown"), 422
    withdraw(site().study, run)
    return _into(run)


def _run_of(typed: str) -> Run | None:
    """The run that an id has. It stands, whatever ids the study would accept today."""
    if site().study.last_good_settings.recruitment.kind == "open":
        return None
    return runs.by_typed_id(site().study.db, typed)


def _into(run: Run) -> Response:
    return redirect(url_for("trials.resume", token=run.token), 303)


def _form(
    recruiter_id: str | None, problem: str | None, code: int = 200, typed: str = ""
) -> ResponseReturnValue:
    db, recruitment = site().study.db, site().study.last_good_settings.recruitment
    status, kind = read_status(db), recruitment.kind
    # Someone who has to type an id may be coming back to finish, so they still get the form.
    may_return = kind != "open" and not recruiter_id and status.launched
    if not may_return and (not status.recruiting or is_full(db)):
        return _no_place("full" if status.recruiting else status.state)
    return page(
        "consent",
        text=read_consents(db)[status.consent_version or ""],
        version=status.consent_version,
        key=random_code(KEY_LENGTH),
        kind=kind,
        recruiter_id=recruiter_id,
        typed=typed[:MOST_TYPED],
        problem=problem,
        needs=screen_needs(read_design(db)),
        is_spoken=read_design(db).is_spoken,
        way_out=way_back("declined"),
    ), code


def _no_place(reason: str) -> ResponseReturnValue:
    name = reason if reason in ("full", "closed", "barred") else "not_open"
    kind = site().study.last_good_settings.recruitment.kind
    return notice(name, offer_resume=kind == "open", **way_back("declined"))
