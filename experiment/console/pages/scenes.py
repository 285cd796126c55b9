"""Browsing every scene with each system's phrase, and taking a list as a preview."""

from collections import defaultdict
from math import ceil
from typing import NamedTuple

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from ....analysis.render.languages import language_name
from ....errors import InputError
from ....frozen.design import Design, Trial
from ....frozen.display import Display
from ...checks.trials import is_ambiguous, is_false
from ...storage.designs import read_design
from ...storage.enrolment import rehearse
from . import work
from .frame import number_in, show, status, study

blueprint = Blueprint("scenes", __name__)

ITEMS_PER_PAGE = 10


class Saying(NamedTuple):
    phrases: tuple[str, ...]  # in the study's language, then in the others
    fault: str
    sound: str  # its address, if it is a recording


class Card(NamedTuple):
    trial: Trial  # any of the item's in this scene
    display: Display
    sayings: dict[Saying, list[str]]  # with the systems or cells that say it


@blueprint.get("/scenes")
def page() -> str:
    review = work.review()
    if not (review.result and review.result.built):
        return show("scenes", work=review)
    design, others = read_design(study().db), review.result.phrases
    wanted, faulty = request.args.get("find", "").strip().casefold(), "faulty" in request.args
    grouped = defaultdict(list)
    for at, trial in enumerate(design.trials):
        grouped[trial.item, trial.display, trial.target].append(at)
    items = list(grouped.values())
    if wanted or faulty:  # only a search has to look at every item
        items = [item for item in items if _matches(_card(item, design, others), wanted, faulty)]
    pages = max(1, ceil(len(items) / ITEMS_PER_PAGE))
    at = min(number_in("page", 1), pages)
    shown = items[(at - 1) * ITEMS_PER_PAGE : at * ITEMS_PER_PAGE]
    cards = [_card(item, design, others) for item in shown]
    return show(
        "scenes",
        cards=cards,
        addresses={name: _address(name) for card in cards for name in card.display.pictures},
        found=len(items),
        at=at,
        pages=pages,
        lists=len(design.lists),
        languages={code: language_name(code) or code for code in (design.language, *others)}
        | ({design.language: "Phrase"} if "language" in design.compared else {}),
    )


@blueprint.post("/preview")
def preview() -> ResponseReturnValue:
    if not status().launched and not ((review := work.review().result) and review.built):
        raise InputError("The design has changed. Open Scenes again to build it.")
    run = rehearse(study().db, "preview", number_in("list"))
    return redirect(url_for("trials.resume", token=run.token), 303)


def _card(indexes: list[int], design: Design, others: dict[str, list[str]]) -> Card:
    sayings = defaultdict(list)
    for at in indexes:
        one = design.trials[at]
        faults = {
            "empty output": not one.is_shown,
            "not recorded yet": one.prompt.kind == "recording" and not one.prompt.sound,
            "false of the target": is_false(one),
            "fits a distractor": is_ambiguous(one),
        }
        fault = next((words for words, applies in faults.items() if applies), "")
        phrases = (one.phrase, *(phrases[at] for phrases in others.values()))
        sound = one.prompt.sound and _address(one.prompt.sound)
        sayings[Saying(phrases, fault, sound)].append(one.cell)
    first = design.trials[indexes[0]]
    return Card(first, design.display_of(first), sayings)


def _address(picture: str) -> str:
    digest, suffix = picture.split(".")
    return url_for("trials.picture", digest=digest, suffix=suffix)


def _matches(card: Card, wanted: str, faulty: bool) -> bool:
    if faulty and not any(saying.fault for saying in card.sayings):
        return False
    phrases = (phrase for saying in card.sayings for phrase in saying.phrases)
    return any(
        wanted in text.casefold() for text in (card.trial.item, card.display.scene, *phrases)
    )
