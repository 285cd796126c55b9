"""Confirming or correcting proposed annotations, the least certain first."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from ....errors import InputError
from ....files.pictures.picture import data_url
from ....frozen.base import short_hash
from ....generation.corpora.materials.annotations import Annotation, Key
from ....generation.corpora.materials.references import spelled
from ....generation.notation import format_description, parse_description
from ....generation.scene import Description
from ....generation.spelling import fold_name
from ...study.jobs import discard_downloads, find_job
from ..annotating import Scenery, alike, annotated_folder, annotations_in, confirm, scenery_of
from ..background import ensure_job
from . import work
from .frame import go, number_in, one_line, require_unlaunched, show, study

blueprint = Blueprint("annotate", __name__, url_prefix="/annotate")

LEARNS_EVERY = 10  # confirmed texts
MOST_TYPED = 2000


@blueprint.get("")
def page(problem: str | None = None) -> str:
    folder, job = annotated_folder(study()), find_job(study().folder, "annotate")
    shown = {"work": job and work.look_at(job)}
    if not (folder and (rows := annotations_in(folder))):
        return show("annotate", **shown)
    scenery = scenery_of(study(), folder)
    rows = {key: one for key, one in rows.items() if scenery.item_of(key)}
    doubts = {key: one.confidence or 0 for key, one in rows.items() if not one.is_confirmed}
    due = sorted(doubts, key=doubts.__getitem__)
    texts = list({(id(scenery.item_of(key)), key[1]): key for key in due}.values())
    skipped = number_in("skipped") % max(1, len(texts))
    chosen = _named(request.values.get("row"), rows) or next(iter(texts[skipped:]), None)
    card = chosen and _card(chosen, rows, scenery)
    counts = {"total": len(rows), "confirmed": len(rows) - len(due), "skipped": skipped}
    return show("annotate", card=card, problem=problem, **counts, **shown)


@blueprint.post("")
def save() -> ResponseReturnValue:
    folder, name = _folder(), request.form["row"]
    if not (key := _named(name, annotations_in(folder))):
        raise InputError("That description is no longer there. Its speaker may have withdrawn.")
    typed = "; ".join([*request.form.getlist("said"), one_line(request.form.get("more", ""))])
    try:
        if len(typed) > MOST_TYPED:
            raise InputError(f"an annotation has at most {MOST_TYPED:,} characters.")
        confirm(study(), folder, key, parse_description(typed, spelled, fold_name))
    except InputError as error:
        return page(f"Nothing was saved. {str(error)[0].upper()}{str(error)[1:]}"), 422
    discard_downloads(study().folder)
    confirmed = {text for (_, text), one in annotations_in(folder).items() if one.is_confirmed}
    if rounds := len(confirmed) // LEARNS_EVERY:
        ensure_job(study().folder, "annotate", rounds)
    return go("annotate.page", last=name, skipped=number_in("skipped") or None)


@blueprint.post("/propose")
def propose() -> ResponseReturnValue:
    _folder()
    ensure_job(study().folder, "annotate", time.time_ns())
    return go("annotate.page")


def _folder() -> Path:
    if (folder := annotated_folder(study())) is None:
        raise InputError("This study has no descriptions to annotate.")
    if folder != study().folder:  # its systems have been trained on the corpus as it was
        require_unlaunched()
    return folder


def _name(key: Key) -> str:
    """It can stand in an address, where nobody's words should."""
    return short_hash(repr(key))


def _named(name: str | None, keys: Iterable[Key]) -> Key | None:
    return next((key for key in keys if _name(key) == name), None) if name else None


def _card(key: Key, rows: Mapping[Key, Annotation], scenery: Scenery) -> dict[str, Any]:
    row, item = rows[key], scenery.item_of(key)
    assert item
    true = item.scene.target.properties
    rest = replace(row.meaning, attributes=row.meaning.attributes - true)
    display, pictures = scenery.drawn(item) or (None, {})
    return {
        "row": row,
        "name": _name(key),
        "scene": item.scene,
        "display": display,
        "target": display and [one.id for one in display.things].index(item.scene.target.id),
        "addresses": {name: data_url(name, content) for name, content in pictures.items()},
        "options": {
            format_description(Description(frozenset([one]))): one in row.meaning.attributes
            for one in sorted(true)
        },
        "more": format_description(rest),
        "speakers": len(alike(key, rows, scenery)),
        "is_synthetic": scenery.corpus.synthetic or "/simulated" in row.item,
    }
