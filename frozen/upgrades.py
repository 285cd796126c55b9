"""Stored JSON of each format as that of the next. Formats 0001 and 0002 state none, and are alike.

These work on plain values, so that later changes to the types leave them as they are.
"""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
COMMON = ("name", "seed", "language", "corpus", "synthetic_references", "systems", "texts")


def design_to_0003(old: Json) -> Json:
    """A database's design. Trials keep their order, which each run's plan relies on."""
    layouts = old["layouts"]
    numbers = {item: at for at, item in enumerate(layouts)}
    kept = ("colour_check", "questions", "exclusions", "messages", "picture_sizes")
    return {name: old[name] for name in (*COMMON, *kept, "lists", "practice", "catch")} | {
        "format": "0003",
        "counts": {
            "lists": len(old["lists"]),
            "trials": len(old["lists"][0]),
            "practice": len(old["practice"]),
            "catch": len(old["catch"]),
            "duplicated_items": old["duplicated_items"],
        },
        "procedure": old["procedure"],
        "plausible_only": old.get("plausible_only", False),
        "displays": [_grid(layout, layout["cells"], "entity") for layout in layouts.values()],
        "trials": [
            {name: one[name] for name in ("item", "attributes", "unsaid", "fits")}
            | {
                "role": one["phase"],
                "levels": {"system": one["system"]} if one["phase"] == "main" else {},
                "display": numbers[one["item"]],
                "prompt": {"text": one["phrase"]},
                "target": layouts[one["item"]]["target"],
                "scores": {
                    name: one[name] + 0  # a truth value becomes 0 or 1
                    for name in ("dice", "masi", "unique", "minimal")
                    if one[name] is not None
                },
            }
            for one in old["stimuli"]
        ],
    }


def archive_to_0003(old: Json) -> Json:
    """An archive's design.json, which held the main trials and only counted the lists."""
    procedure = {name: old[name] for name in ("fixation_ms", "timeout_ms", "bell")}
    design = {name: old[name] for name in COMMON} | {
        "format": "0003",
        "counts": {
            "lists": old["lists"],
            "trials": old["trials_per_participant"],
            "practice": old["practice_trials"],
            "catch": old["catch_trials"],
            "duplicated_items": old["duplicated_items"],
        },
        "procedure": procedure | {"kind": old["procedure"]},
        "exclusions": old["frozen_rules"],
        "displays": [_grid(item, item["entities"], "id") for item in old["items"].values()],
        "trials": [
            {
                "item": name,
                "role": "main",
                "levels": {"system": system},
                "display": at,
                "prompt": {"text": phrase},
                "target": [entity["id"] for entity in item["entities"]].index(item["target"]),
            }
            for at, (name, item) in enumerate(old["items"].items())
            for system, phrase in item["phrases"].items()
        ],
    }
    state = {name: old[name] for name in ("design_hash", "repeats", "rules")}
    return {"format": "0003", **state, "design": design}


def design_to_0004(old: Json) -> Json:
    """Systems become a factor, and each list gets the practice and catch trials that all shared."""
    new = {name: old[name] for name in old if name not in ("systems", "practice", "catch")}
    if "lists" in old:  # the oldest archives only counted them
        new["extras"] = [old["practice"] + old["catch"]] * len(old["lists"])
    return new | {"format": "0004", "factors": [{"name": "system", "levels": old["systems"]}]}


def archive_to_0004(old: Json) -> Json:
    return old | {"format": "0004", "design": design_to_0004(old["design"])}


def _relabelled(later: str) -> Callable[[Json], Json]:
    """For a format whose new fields have defaults."""
    return lambda old: old | {"format": later}


ARCHIVE_STEPS = {
    None: archive_to_0003,
    "0003": archive_to_0004,
    "0004": _relabelled("0005"),
    "0005": _relabelled("0006"),
}


def _grid(layout: Json, cells: list[Json], id_field: str) -> Json:
    return {
        "kind": "grid",
        "scene": layout.get("scene", ""),
        "domain": layout.get("domain", ""),
        "width": layout["columns"],
        "height": layout["rows"],
        "things": [
            {
                "id": cell[id_field],
                "label": cell["label"],
                "box": [cell["column"] - 1, cell["row"] - 1, 1, 1],
                "picture": cell["picture"],
            }
            for cell in cells
        ],
        "remarks": {} if layout.get("positioned", True) else {"shuffled": "placed at random"},
    }
