"""Another program's answers to a study's trials, from a sheet."""

from collections import defaultdict
from collections.abc import Mapping
from math import isnan, nan
from pathlib import Path
from typing import Any

import pandas as pd

from ...analysis.columns import factor_column
from ...errors import InputError, suggest
from ...files.numbers import MISSING, parse_numbers
from ...files.tables import read_table
from ...frozen.design import Design
from ...frozen.display import Display
from ...generation.spelling import label
from ...generation.submissions import item_key
from .listener import Answer, Units, in_frame, is_inside, unable_in
from .views import own_scale

CHOSEN = ("chosen", "entity")
PLACES = (("x", "y"), ("point_x", "point_y"), ("xmin", "ymin", "xmax", "ymax"))
NUMBER = r"[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?"
MOST_OUTSIDE = 0.2  # of the places; more than this are in other units
MOST_PROBLEMS = 20


def read_answers(path: Path, design: Design, units: Units) -> dict[int, Answer]:
    """By the index of their trial. A row stands for all the cells that agree with its columns."""
    factors = {factor_column(one.name): one.name for one in design.factors if len(one.levels) > 1}
    factors |= {"system": "system"} if design.systems else {}
    table = _read(path, ["system"] if design.systems else list(factors), list(factors))
    keys = [name for name in factors if name in table]
    trials = defaultdict[str, dict[str, list[int]]](dict)
    for at, one in enumerate(design.trials):
        if one.role == "main":
            cell = ", ".join(label(one.levels[factors[name]]) for name in keys)
            trials[label(one.item)].setdefault(cell, []).append(at)

    answers: dict[int, Answer] = {}
    problems, places = [], []
    for number, row in zip(table.index, table.to_dict("records"), strict=True):
        if not (cells := trials.get(item_key(row["item"]))) or len(problems) >= MOST_PROBLEMS:
            continue  # a program may have answered a whole corpus
        if (cell := ", ".join(label(row[name]) for name in keys)) not in cells:
            problems.append(
                f"{path}, row {number}: the study has no '{cell}'.{suggest(cell, cells)}"
            )
        filled = ([row.get(name, nan) for name in names] for names in PLACES)
        given = next((place for place in filled if not any(map(isnan, place))), [])
        for at in cells.get(cell, ()):
            display = design.display_of(design.trials[at])
            answer = _answer(row, given, display, units)
            if given:
                places.append((max(given), is_inside(answer.place, display)))
            if answers.setdefault(at, answer) != answer:
                problems.append(f"{path}, row {number}: an earlier row has another answer to this.")
    if problems or not answers:
        raise InputError(*problems or [f"{path}: it has none of the study's items."])
    _require_units(path, places, units)
    return answers


def _read(path: Path, required: list[str], factors: list[str]) -> pd.DataFrame:
    coordinates = [name for names in PLACES for name in names]
    table = read_table(path, ["item", *required], [*factors, *CHOSEN, *coordinates], others=False)
    if not any(set(names) <= set(table) for names in (*PLACES, *zip(CHOSEN))):
        raise InputError(
            f"{path}: it needs the column chosen, or x and y, or xmin, ymin, xmax and ymax."
        )
    for name in (name for name in coordinates if name in table):
        # A program's own slip is an unreadable answer, and no fault of the file.
        cells = table[name].where(table[name].str.fullmatch(NUMBER), "")
        table[name] = parse_numbers(cells, path, decimal_point=table.attrs["decimal_point"])
    return table


def _answer(row: Mapping[Any, Any], place: list[float], display: Display, units: Units) -> Answer:
    if place:
        return Answer(place=in_frame(place, display, units, own_scale(display)))
    chosen = next((row[name] for name in CHOSEN if row.get(name)), "")
    things = {label(thing.id): at for at, thing in enumerate(display.things)}
    if (name := item_key(chosen)) in things:
        return Answer(things[name])
    return Answer(unable=None if name in MISSING else unable_in(chosen))


def _require_units(path: Path, places: list[tuple[float, bool]], units: Units) -> None:
    if places and units != "fractions" and max(largest for largest, _ in places) <= 1:
        raise InputError(
            f"{path}: no number is over 1. If they are fractions, say --units fractions."
        )
    if (outside := sum(not inside for _, inside in places)) > max(1, MOST_OUTSIDE * len(places)):
        raise InputError(
            f"{path}: {outside:,} of {len(places):,} answers are outside their pictures, or are "
            f"boxes with their corners swapped. They were read as {units}: see --units."
        )
