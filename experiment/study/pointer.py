"""Pointer paths: thinned for the trial table, and whole as the R package mousetrap reads them."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from typing import Any

from ...analysis.columns import factor_column
from ...frozen.design import Design

POINTS_IN_TRIAL_TABLE = 60
POINT_COLUMNS = ("mt_id", "mt_seq", "timestamps", "xpos", "ypos")
TRIAL_DETAILS = ("participant", "position", "item", "system", "outcome", "status", "flags")
STAGE = ("stage_width", "stage_height")


def thinned(path: str | None) -> str | None:
    if not path or path.count(" ") < POINTS_IN_TRIAL_TABLE:
        return path
    points = path.split()
    return " ".join(points[:: ceil(len(points) / POINTS_IN_TRIAL_TABLE)])


def path_details(design: Design) -> list[str]:
    """The trial table's columns that follow each point."""
    factors = (factor_column(factor.name) for factor in design.factors)
    return list(dict.fromkeys([*TRIAL_DETAILS, *STAGE, "role", *factors]))


def path_rows(trial: Mapping[str, Any], details: Sequence[str]) -> Iterator[tuple[object, ...]]:
    """A row for each point of a trial's path, which ends with its press. Times never repeat."""
    stored = (point.split(":") for point in (trial["path"] or "").split())
    points = {int(ms): (float(x), float(y)) for ms, x, y in stored}
    if points and trial["rt_ms"] is not None and trial["click_x"] is not None:
        end = round(trial["rt_ms"])
        points = {ms: place for ms, place in points.items() if ms < end}
        points[end] = trial["click_x"], trial["click_y"]
    name = f"{trial['participant']}_{trial['position']}"
    for number, ms in enumerate(sorted(points), 1):
        yield (name, number, ms, *points[ms], *(trial[column] for column in details))
