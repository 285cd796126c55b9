"""The pages that each edit one section of the study file."""

from typing import NamedTuple

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from ....errors import InputError
from ...recruitment.recruiters import invitation, random_code
from ...study.jobs import discard_downloads
from ...study.lifecycle import CODE_LENGTH
from .forms import SettingsForm
from .frame import go, number_in, plain, require_unlaunched, show, study
from .labels import EXCLUSIONS, PROCEDURE, RECRUITMENT, Label

blueprint = Blueprint("settings", __name__)

MOST_CODES = 10_000  # at once


class SettingsPage(NamedTuple):
    intro: str
    freezes: bool
    labels: dict[str, Label]


PAGES = {
    "procedure": SettingsPage("What each trial is like.", True, PROCEDURE),
    "recruitment": SettingsPage(
        "Where participants come from, and how they get paid. This can be changed after launch.",
        False,
        RECRUITMENT,
    ),
    "exclusions": SettingsPage(
        "Who and what is left out of the analysis. Reports name any rule changed after launch.",
        False,
        EXCLUSIONS,
    ),
}


@blueprint.route(f"/<any({', '.join(PAGES)}):section>", methods=["GET", "POST"])
def page(section: str) -> ResponseReturnValue:
    shown = PAGES[section]
    form = SettingsForm(shown.labels)
    if request.method == "POST":
        if shown.freezes:
            require_unlaunched()
        more = _with_new_codes() if section == "recruitment" else {}
        if form.read(**more) and _saved(form):
            discard_downloads(study().folder)
            return go("settings.page", "Saved.", section=section)
    body = show("settings", section=section, page=shown, form=form, link=invitation_link())
    return body, 422 if form.problems else 200


def _with_new_codes() -> dict[str, list[str]]:
    """They are saved with the rest, since a live study cannot turn to lab codes without any."""
    if "make_codes" not in request.form:
        return {}
    codes = dict.fromkeys(request.form.get("recruitment.codes", "").split())
    wanted = len(codes) + min(number_in("count", 1), MOST_CODES)
    while len(codes) < wanted:
        codes[random_code(CODE_LENGTH)] = None
    return {"recruitment.codes": list(codes)}


def _saved(form: SettingsForm) -> bool:
    """Save, or else keep what was typed and say why."""
    try:
        form.save()
    except InputError as error:
        form.problems[""] = plain(" ".join(error.problems))
    return not form.problems


def invitation_link() -> str:
    recruitment = study().last_good_settings.recruitment
    return invitation(recruitment, url_for("consent.form", _external=True))
