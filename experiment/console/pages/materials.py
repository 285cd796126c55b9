"""Choosing or uploading the corpus, outside systems' phrases and a translation of the pages."""

import re
from typing import Any

from flask import Blueprint, flash, request, send_file
from flask.typing import ResponseReturnValue

from ....errors import InputError
from ....files.names import column_key
from ....generation.corpora.materials.folder import PICTURES
from ...settings.kinds import FILTERS, has_effect
from ...settings.model import BUILTIN_CORPUS
from ...settings.translation import FOLDER
from ...study.drafting import default_texts, translate_unedited_texts
from ...study.lifecycle import edit_study
from ..uploads import (
    MATERIALS,
    OUTPUTS,
    RECORDINGS,
    SHEET,
    TRANSLATION,
    Shelf,
    remove_upload,
    store_uploads,
    uploaded_corpus,
)
from . import work
from .frame import (
    MOST_MESSAGE_LENGTH,
    go,
    kind,
    plain,
    problems_flashed,
    require_unlaunched,
    show,
    status,
    study,
)
from .kinds import is_example

blueprint = Blueprint("materials", __name__, url_prefix="/materials")

SHELVES = {shelf.name: shelf for shelf in (MATERIALS, OUTPUTS, SHEET, RECORDINGS, TRANSLATION)}
SHELF = f"<any({', '.join(SHELVES)}):shelf>"
MOST_READINGS = 2  # they travel in a cookie, and Check lists them all


@blueprint.get("")
def page() -> str:
    folder = study().folder
    found = None if status().launched else work.catalogue()
    return show(
        "materials",
        settings=study().settings,
        shelves=SHELVES,
        has_effect=has_effect,
        example=_example(),
        columns=found and study().settings.sheet and work.columns(),
        uploaded=uploaded_corpus(folder),
        files=MATERIALS.files(folder),
        recordings=RECORDINGS.files(folder),
        pictures=MATERIALS.files(folder, PICTURES),
        factors=_factor_columns,
        work=found and found._replace(problems=tuple(map(_as_listed, found.problems))),
    )


@blueprint.get("/texts-en.toml")
def translation_template() -> ResponseReturnValue:
    return send_file(FOLDER / "en.toml", as_attachment=True, download_name="texts-en.toml")


@blueprint.post("/corpus")
def choose() -> ResponseReturnValue:
    require_unlaunched()
    choices = {"builtin": BUILTIN_CORPUS, "uploaded": uploaded_corpus(study().folder)}
    if request.form.get("corpus") == "example" and (example := _example()):
        edit_study(study(), _for_example(example))
        return go("materials.page")
    if not (corpus := choices.get(request.form.get("corpus", ""))):
        raise InputError("Choose the built-in scenes, or upload your own first.")
    if corpus != study().settings.corpus:
        edit_study(study(), for_corpus(corpus))
    return go("materials.page")


@blueprint.post("/columns")
def choose_factors() -> ResponseReturnValue:
    """Say which of the sheet's columns are factors. The others are only exported."""
    require_unlaunched()
    if not (columns := study().settings.sheet and work.columns().result):
        raise InputError("The sheet has changed meanwhile. Open Materials again.")
    if not (ticked := [name for name in columns if name in request.form.getlist("factors")]):
        flash("Nothing was saved. Tick one column at least, or upload a sheet without.", "problem")
        return go("materials.page")
    design, keys = study().settings.design, {column_key(name): name for name in columns}
    crossed = [name for name in design.factors if column_key(name) not in keys]
    unticked = {key for key, name in keys.items() if name not in ticked}
    between = [name for name in design.between_people if column_key(name) not in unticked]
    factors = crossed + ([] if ticked == _usual_factors(columns) else ticked)
    edit_study(study(), {"design.factors": factors, "design.between_people": between})
    return go("materials.page", "Saved.")


@blueprint.post(f"/{SHELF}")
def upload(shelf: str) -> ResponseReturnValue:
    require_unlaunched()
    earlier, message = default_texts(study()), None
    with problems_flashed():
        stored = store_posted(SHELVES[shelf])
        _follow(SHELVES[shelf], earlier)
        message = f"Uploaded {stored} file{'s' * (stored != 1)}."
    return go("materials.page", message)


@blueprint.post(f"/{SHELF}/remove")
def remove(shelf: str) -> ResponseReturnValue:
    """Stop using a file. Only one that was uploaded is deleted."""
    require_unlaunched()
    place, name, earlier = SHELVES[shelf], request.form["name"], default_texts(study())
    settings = study().settings
    named = name and name in (*settings.outputs, settings.translation, settings.sheet)
    if not (remove_upload(study().folder, place, name.removeprefix(f"{place.setting}/")) or named):
        flash("Nothing was removed: that file is no longer here.", "caution")
        return go("materials.page")
    if place == OUTPUTS:
        edit_study(study(), {"outputs": [one for one in study().settings.outputs if one != name]})
    if place != MATERIALS or study().settings.corpus.startswith(MATERIALS.setting):
        _follow(place, earlier)
    return go("materials.page", "Removed.")


def store_posted(shelf: Shelf) -> int:
    """Store the files of this request, and say which were of no use. Returns how many were."""
    files = [
        (file.filename, file.stream) for file in request.files.getlist("files") if file.filename
    ]
    receipt = store_uploads(study().folder, shelf, files)
    if receipt.skipped:
        flash(f"Not used: {', '.join(receipt.skipped)}"[:MOST_MESSAGE_LENGTH], "caution")
    if swaps := [f"{new} takes the place of {old}." for old, new in receipt.replaced.items()]:
        flash(" ".join(swaps)[:MOST_MESSAGE_LENGTH], "caution")
    for reading in receipt.readings[:MOST_READINGS]:
        advice = "If a letter is wrong, save it as UTF-8 or xlsx and upload it again."
        flash(f"{reading[:MOST_MESSAGE_LENGTH]} {advice}", "caution")
    return receipt.stored


def _as_listed(problem: str) -> str:
    """A message that calls uploaded files what this page calls them."""
    problem = plain(problem).replace(f"{MATERIALS.setting}: ", "The uploaded files: ")
    return re.sub(rf"uploads[/\\]({'|'.join(SHELVES)})[/\\]", "", problem)


def _follow(shelf: Shelf, earlier_texts: dict[str, str]) -> None:
    """Make the study file name what is now on a shelf."""
    folder = study().folder
    paths = [f"{shelf.setting}/{name}" for name in shelf.files(folder)]
    if shelf == MATERIALS:
        corpus = study().settings.corpus
        fallback = BUILTIN_CORPUS if corpus.startswith(shelf.setting) else corpus
        edit_study(study(), for_corpus(uploaded_corpus(folder) or fallback))
    elif shelf == OUTPUTS:
        others = [one for one in study().settings.outputs if not one.startswith(shelf.setting)]
        edit_study(study(), {"outputs": others + paths})
    elif shelf == RECORDINGS:
        edit_study(study(), {"recordings": shelf.setting if paths else ""})
    elif shelf == SHEET:
        edit_study(study(), _sheet("".join(paths)))
    else:
        edit_study(study(), {"translation": "".join(paths[:1])})
        translate_unedited_texts(study(), earlier_texts)


def _sheet(sheet: str) -> dict[str, Any]:
    """The settings for a sheet, or for none. The factors of either do not go for the other."""
    settings = study().settings
    if bool(sheet) == bool(settings.sheet):
        return {"sheet": sheet}
    cleared = {"design.factors": [], "design.between_people": []}
    systems = settings.systems or ["minimal"] * (not settings.is_describing)
    return {"sheet": sheet, "systems": systems} | cleared


def for_corpus(corpus: str) -> dict[str, Any]:
    """The settings for a corpus. Those that suited another one would not suit this."""
    settings = study().settings
    if corpus == settings.corpus:
        return {"corpus": corpus}
    changes: dict[str, Any] = dict.fromkeys(("pictures", *FILTERS), "")
    changes["outputs"] = [one for one in settings.outputs if not is_example(one)]
    return {"corpus": corpus} | changes | (_sheet("") if is_example(settings.sheet) else {})


def _example() -> dict[str, str]:
    return {name: str(file) for name, file in kind().example.items()}


def _for_example(example: dict[str, str]) -> dict[str, Any]:
    changes = for_corpus(example["corpus"])
    if "outputs" in example:
        changes["outputs"] = [example["outputs"]]
    return changes | (_sheet(example["sheet"]) if "sheet" in example else {})


def _usual_factors(columns: dict[str, bool]) -> list[str]:
    return [name for name, is_factor in columns.items() if is_factor]


def _factor_columns(columns: dict[str, bool]) -> list[str]:
    named = set(map(column_key, study().settings.design.asked_factors))
    return [name for name in columns if column_key(name) in named] or _usual_factors(columns)
