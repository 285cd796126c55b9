"""The designer: systems, factors and numbers, with the lists that they give."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from ....analysis.render.languages import language_name
from ....errors import InputError
from ....files.names import column_key
from ....frozen.factors import Factor
from ...design.estimates import Estimate, estimate
from ...design.factors import between_items
from ...design.latin import Numbers
from ...settings.kinds import FILTERS
from ...settings.model import Settings
from ...storage.designs import read_design
from ...study.drafting import default_texts, translate_unedited_texts
from ..catalogue import Catalogue
from . import work
from .forms import SettingsForm, settings_in_force
from .frame import go, require_unlaunched, show, status, study
from .labels import DESIGN, Label
from .square import Square, draw_square

blueprint = Blueprint("design", __name__, url_prefix="/design")

# A sheet's own trials of a role take the place of those that these settings would make.
MADE_BY = {"practice": "design.practice", "catch": "design.catch", "filler": "design.filler_ratio"}


class Plan(NamedTuple):
    """What a choice of numbers comes to: a square and an estimate, or an obstacle."""

    numbers: Numbers | None  # None if the factors cannot be crossed
    factors: Sequence[Factor] = ()
    most_items: int | None = None
    square: Square | None = None
    estimate: Estimate | None = None
    obstacle: str | None = None
    nearest: Numbers | None = None  # beside a square: those with which no picture comes twice
    practice: int | None = None  # to go with `nearest`


@blueprint.get("")
def page() -> str:
    if status().launched:
        return _frozen()
    found = work.catalogue()
    if not found.result:
        return show("design", work=found)
    form = _form(found.result)
    offered = [name for names in _families(found.result).values() for name in names]
    # A draft's systems may be unable to describe the corpus that has been uploaded since.
    chosen = [
        name for name in form.settings.systems if name.casefold() in map(str.casefold, offered)
    ]
    return _designer(_fitted(form, found.result, chosen or offered), found.result)


@blueprint.post("")
def save() -> ResponseReturnValue:
    form, offered = _posted()
    if form.problems or _plan(form.settings, offered).obstacle:
        return _designer(form, offered, refused=True), 422
    earlier = default_texts(study())
    form.save()
    translate_unedited_texts(study(), earlier)
    return go("design.page", "Saved.")


@blueprint.post("/plan")
def plan() -> str:
    """The part of the page that follows the numbers as they are typed. It saves nothing."""
    form, offered = _posted()
    return show("plan", form=form, plan=None if form.problems else _plan(form.settings, offered))


def _fitted(form: SettingsForm, offered: Catalogue, systems: list[str]) -> SettingsForm:
    """With what the materials allow, where the study's own systems or numbers do not suit them."""
    if not _has_no_systems(offered):
        if not systems:
            return form
        form.propose({"systems": systems})
    plan = _plan(form.settings, offered)
    if plan.obstacle and plan.nearest:
        numbers = {"items": plan.nearest.items, "trials": plan.nearest.trials}
        numbers["practice"] = plan.practice or 0
        form.propose({f"design.{name}": value for name, value in numbers.items()})
    elif plan.numbers:  # a sheet may have fewer items than the trials that were asked for
        form.propose({"design.trials": plan.numbers.trials})
    return form


def _designer(form: SettingsForm, offered: Catalogue, refused: bool = False) -> str:
    chosen = form.typed.get("systems", form.settings.systems) if _families(offered) else []
    settings = form.settings.model_copy(update={"systems": chosen})
    return show(
        "design",
        form=form,
        families=_families(offered),
        chosen={name.casefold() for name in chosen},
        crossable=_crossable(offered, settings),
        plan=_plan(settings, offered)
        if not form.problems and (chosen or settings.sheet or settings.is_describing)
        else None,
        refused=refused,
    )


def _frozen() -> str:
    frozen, design = settings_in_force(), read_design(study().db)
    numbers, counts = Numbers.of(design.factors, frozen.design), design.counts
    firsts = {one.item: one for one in design.trials if one.role == "main"}
    strata = [between_items(one.levels, design.factors) for one in firsts.values()]
    return show(
        "design",
        form=SettingsForm(_labels([frozen.language], {}), frozen),
        families={"Compared": frozen.systems} if frozen.systems else {},
        chosen={name.casefold() for name in frozen.systems},
        plan=Plan(
            numbers,
            design.factors,
            square=draw_square(numbers, design.factors, frozen.seed, strata),
            estimate=estimate(numbers, frozen, counts.practice + counts.catch + counts.fillers),
        ),
    )


def _posted() -> tuple[SettingsForm, Catalogue]:
    require_unlaunched()
    offered = work.catalogue().result
    if not offered:
        raise InputError("The materials have changed meanwhile. Open the designer again.")
    form, ticked = _form(offered), request.form.getlist("systems")
    known = [name for names in _families(offered).values() for name in names if name in ticked]
    # The order decides the lists, so the systems that were there keep theirs.
    kept = [name for name in form.settings.systems if name.casefold() in map(str.casefold, known)]
    systems = kept + [name for name in known if name.casefold() not in map(str.casefold, kept)]
    between = request.form.getlist("design.between_people")
    crossed = [name for name in form.settings.design.factors if _is_column(name, offered)]
    crossed += [name for name in request.form.getlist("design.factors") if name not in crossed]
    optional = [factor.name for factor in offered.offer.optional]
    named = [one.partition("=")[0].strip() for one in crossed]
    crossed += [name for name in between if name in optional and name not in named]
    systems = form.settings.systems if _has_no_systems(offered) else systems
    form.read(systems=systems, **{"design.factors": crossed, "design.between_people": between})
    if "systems" in form.problems:
        form.problems["systems"] = "Choose from 1 to 200 systems."
    return form, offered


def _form(offered: Catalogue) -> SettingsForm:
    settings, filters = study().settings, {}
    for setting in FILTERS:
        name = setting.removeprefix("design.")
        values = {getattr(stock.facets, name) for stock in offered.stock}
        if (current := getattr(settings.design, name)) or len(values) > 1:
            options = {value: value or "All" for value in sorted({"", current, *values})}
            filters[setting] = options
    labels = _labels([*offered.languages, settings.language], filters)
    replaced = [MADE_BY[role] for role in offered.sheet_roles if role in MADE_BY]
    labels = {name: label for name, label in labels.items() if name not in replaced}
    unlabelled = ("systems", "design.factors", "design.between_people")
    return SettingsForm(labels, settings, unlabelled=unlabelled)


def _crossable(offered: Catalogue, settings: Settings) -> dict[str, dict[str, str]]:
    """For each of the two settings, what can be ticked, with a note on it."""
    offer, wanted = offered.offer, settings.design
    crossable = offer.optional_for(settings)
    optional = {
        one.name: one.summary
        for one in crossable
        if one.name not in wanted.asked_factors or one.name in wanted.factors
    }
    people = ["system"] * (not _has_no_systems(offered))
    people += [one.name for one in (*offer.sheet, *crossable) if one.kind != "items"]
    return {
        "factors": {
            name: note
            for name, note in (dict.fromkeys(wanted.factors, "") | optional).items()
            if not _is_column(name, offered)
        },
        "between_people": dict.fromkeys(
            [*people, *wanted.between_people], "Each person gets one level"
        ),
    }


def _is_column(factor: str, offered: Catalogue) -> bool:
    """Of the sheet. Those are ticked under Materials."""
    return any(column_key(factor) == column_key(one.name) for one in offered.offer.sheet)


def _labels(languages: list[str], filters: dict[str, dict[str, str]]) -> dict[str, Label]:
    """The designer's controls. A filter is shown only if it has `filters` to choose from."""
    options = {"language": {code: language_name(code) or code for code in languages}} | filters
    return {
        name: label._replace(options=options.get(name, label.options))
        for name, label in DESIGN.items()
        if name in filters or name not in FILTERS
    }


def _has_no_systems(offered: Catalogue) -> bool:
    return offered.offer.is_worded or study().settings.is_describing


def _families(offered: Catalogue) -> dict[str, list[str]]:
    """The systems on offer, and any others that the study file names, such as ia@10."""
    if _has_no_systems(offered):
        return {}
    listed = {name.casefold() for names in offered.systems.values() for name in names}
    others = [name for name in study().settings.systems if name.casefold() not in listed]
    if not offered.systems["2007 challenge"]:  # the corpus has no attributes for them
        others = []
    return {
        family: names for family, names in (offered.systems | {"Other": others}).items() if names
    }


def _plan(settings: Settings, offered: Catalogue) -> Plan:
    if settings.is_describing:
        settings = settings.model_copy(update={"systems": []})
    wanted = settings.design
    try:
        factors, in_sheet = offered.offer.chosen(settings), len(offered.offer.sheet_items)
    except InputError as error:
        return Plan(None, obstacle=" ".join(error.problems))
    with_levels = offered.offer.most_items(factors)
    most = int(min(offered.most_items(settings.systems, wanted), with_levels))
    numbers = Numbers.of(factors, wanted, in_sheet)
    obstacle = numbers.imbalance(most)
    if (
        offered.seen_once
        and not in_sheet
        and wanted.to_be_made(offered.supplied) > offered.easy_scenes
    ):
        easy = offered.easy_scenes
        obstacle = obstacle or f"only {easy} photographs can give a practice or catch trial"
    if obstacle:
        fitting = offered.with_fitting_practice(settings.systems, wanted)
        room = int(min(offered.most_items(settings.systems, fitting), with_levels))
        fewer = replace(numbers, items=max(1, min(numbers.items, room)))
        nearest = fewer.nearest_unrepeated(offered.main_scenes(settings.systems, fitting))
        nearest = nearest or numbers.nearest(room)
        return Plan(
            numbers, factors, most, obstacle=obstacle, nearest=nearest, practice=fitting.practice
        )
    square = draw_square(
        numbers, factors, settings.seed, offered.offer.strata(factors, numbers.items)
    )
    sizes = offered.main_scenes(settings.systems, wanted)
    better = numbers.nearest_unrepeated(sizes) if numbers.repeats_scenes(sizes) else None
    cost = estimate(numbers, settings, offered.other_trials(settings.systems, wanted))
    return Plan(numbers, factors, most, square, cost, nearest=better)
