"""Editing the consent, instruction and debrief texts. Only the consent can change after launch."""

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from ....errors import InputError
from ....frozen.base import short_hash
from ...checks.arrangements import check_texts
from ...checks.concerns import refuse_errors
from ...storage.database import StorageError
from ...storage.designs import read_consents, read_design
from ...study.folder import read_text_file
from ...study.lifecycle import edit_study, publish_consent
from ...web.pages import markdown
from .frame import go, require_unlaunched, show, status, study

blueprint = Blueprint("texts", __name__, url_prefix="/texts")

MOST_TEXT_LENGTH = 50_000
CHANGED = (
    "This text was changed elsewhere after you opened this page, so nothing was saved. "
    "Save again to replace that version with yours."
)


@blueprint.route("", methods=["GET", "POST"])
@blueprint.route("/<which>", methods=["GET", "POST"])
def page(which: str = "consent") -> ResponseReturnValue:
    names = (
        read_design(study().db).texts
        if status().launched
        else study().last_good_settings.text_names
    )
    current = _current(which) if which in names else abort(404)
    shown = {"which": which, "names": names, "seen": short_hash(current)}
    if request.method != "POST":
        return show("texts", text=current, **shown)
    text, seen = _posted(), request.form.get("seen", shown["seen"])
    if seen != shown["seen"] and text != current:
        if seen == short_hash(text):
            return go("texts.page", "You changed nothing. This is the newer text.", which=which)
        return show("texts", text=text, problems=[CHANGED], newer=current, **shown), 409
    try:
        return go("texts.page", _save(which, text, current), which=which)
    except StorageError:
        raise
    except InputError as error:
        return show("texts", text=text, problems=error.problems, **shown), 422


@blueprint.post("/preview")
def preview() -> str:
    return markdown(_posted()[:MOST_TEXT_LENGTH])


def _save(which: str, text: str, current: str) -> str:
    """Returns what to tell the experimenter."""
    if not 0 < len(text) <= MOST_TEXT_LENGTH:
        raise InputError(f"A text must have from 1 to {MOST_TEXT_LENGTH:,} characters.")
    if status().launched and which == "consent":
        refuse_errors("Nothing was published.", check_texts({which: text}))
        study().write_text(which, f"{text}\n")
        return f"Newcomers now get version {publish_consent(study())}."
    require_unlaunched()
    if text != current:
        edit_study(study(), {}, {which: f"{text}\n"})
    return "Saved."


def _current(which: str) -> str:
    """What participants get, or would get. A file that has gone missing can be written anew."""
    if not status().launched:
        file = study().folder / f"{which}.md"
        return read_text_file(file) if file.exists() else ""
    if which == "consent":
        return read_consents(study().db)[status().consent_version or ""]
    return read_design(study().db).texts[which]


def _posted() -> str:
    return "\n".join(request.form.get("text", "").replace("\0", "").splitlines()).strip()
