"""The opening question. Its answer makes the study one of that kind, as far as settings can."""

from typing import Any

from flask import Blueprint, abort, request, session
from flask.typing import ResponseReturnValue

from ...settings.kinds import DESCRIPTIONS, FACTORS, KINDS, QUESTION, SYSTEMS, StudyKind
from ...settings.model import BUILTIN_CORPUS, DesignSettings
from ...settings.studyfile import value_of
from ...study.drafting import become, paper_systems
from .frame import go, is_untouched, kind, require_unlaunched, show, status, study
from .kinds import CHOSEN, has_photographs, is_example
from .labels import RESETTABLE
from .materials import for_corpus
lazy from ...design.sizing import FOR_SPEAKERS, MOST_DESCRIBED, TYPED_TRIALS

blueprint = Blueprint("start", __name__, url_prefix="/start")


@blueprint.get("")
def page() -> str:
    is_free = status().launched or is_untouched()
    return show(
        "start",
        question=QUESTION,
        kinds=KINDS.values(),
        current=None if is_untouched() and CHOSEN not in session else kind(),
        resets={name: [] if is_free else _resets(one) for name, one in KINDS.items()},
    )


@blueprint.post("")
def choose() -> ResponseReturnValue:
    require_unlaunched()
    chosen = KINDS.get(request.form["kind"]) or abort(400, "There is no such kind of study.")
    become(study(), chosen, _changes(chosen))
    session[CHOSEN] = chosen.name
    return go("materials.page")


def _resets(chosen: StudyKind) -> list[str]:
    """What the experimenter has set, and would lose."""
    names = (name for name in _changes(chosen) if value_of(study().settings, name))
    return list(dict.fromkeys(RESETTABLE[name] for name in names if name in RESETTABLE))


def _changes(chosen: StudyKind) -> dict[str, Any]:
    """Takes away what makes the study one of another kind."""
    settings, changes = study().settings, {}
    if settings.is_describing != (chosen is DESCRIPTIONS):
        changes = _for_speakers() if chosen is DESCRIPTIONS else _for_listeners()
    if changes or (chosen is not kind() and chosen is not FACTORS):
        changes |= {"sheet": "", "design.factors": [], "design.between_people": []}
    if chosen is SYSTEMS and (is_example(settings.corpus) or has_photographs(study(), status())):
        changes |= for_corpus(BUILTIN_CORPUS) | {"outputs": [], "systems": paper_systems()}
    if chosen is not DESCRIPTIONS and not changes.get("sheet", settings.sheet):
        changes.setdefault("systems", settings.systems or paper_systems())
    return {name: value for name, value in changes.items() if value != value_of(settings, name)}


def _for_speakers() -> dict[str, Any]:
    numbers = FOR_SPEAKERS | {"items": MOST_DESCRIBED, "trials": TYPED_TRIALS, "catch": 0}
    rules = {"exclusions.min_accuracy": 0, "exclusions.min_catch_accuracy": 0}
    return {"procedure.task": "describe", "systems": [], **rules} | _in_design(numbers)


def _for_listeners() -> dict[str, Any]:
    usual = {name: getattr(DesignSettings(), name) for name in (*FOR_SPEAKERS, "items", "trials")}
    return {"procedure.task": "identify", "procedure.instructions": []} | _in_design(usual)


def _in_design(numbers: dict[str, Any]) -> dict[str, Any]:
    return {f"design.{name}": value for name, value in numbers.items()}
