"""Builds scenes from the sheets of scenes and relations."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...identity import scene_id
from ...meaning import GRID_RELATIONS, lies_towards
from ...scene import COLUMN, ROW, Entity, Property, Relation, Scene
from ...spelling import fold_name, fold_value, label, parse_grid
from .sheets import NO, YES, CheckedSheet, SheetRow, agreed

TARGET_MARKS = (*YES, "target")
DISTRACTOR_MARKS = (*NO, "distractor")


def build_scenes(
    sheet: CheckedSheet, relations: CheckedSheet, entities: Mapping[str, Entity], domain: str
) -> dict[str, Scene | None]:
    """Every scene that the sheet names; None for one whose problems have been reported."""
    rows_of: dict[str, list[SheetRow]] = defaultdict(list)
    for row in sheet:
        if name := row.name("scene"):
            rows_of[name].append(row)
    if not sheet.rows:
        sheet.report("scene", "there are no scenes.")
    members = {name: _members(name, rows, entities, rows_of) for name, rows in rows_of.items()}
    default = _smallest_grid([placed for placed in members.values() if placed])
    scenes: dict[str, Scene | None] = dict.fromkeys(rows_of)
    for name, placed in members.items():
        rows = rows_of[name]
        own_domain = label(agreed(rows, "domain")) or domain
        if placed and (grid := _grid(rows, placed, default)):
            scenes[name] = Scene(name, own_domain, placed[0], tuple(placed[1:]), *grid)
    if relations.rows:
        scenes = _with_relations(relations, scenes)
    # The same things in other cells are no new scene, to a statistic or to a trained system.
    first_names: dict[str, str] = {}
    return {
        name: scene and replace(scene, id=first_names.setdefault(_content(scene), name))
        for name, scene in scenes.items()
    }


def _content(scene: Scene) -> str:
    """Which things it has, and how they are related. Two with equal attributes may look unlike."""
    target, *others = (
        Entity(e.id, frozenset([Property("is", e.id.partition("#")[0])]), relations=e.relations)
        for e in scene.entities
    )
    return scene_id(scene.domain, target, others)


def _members(
    name: str,
    rows: Sequence[SheetRow],
    entities: Mapping[str, Entity],
    scenes: Mapping[str, object],
) -> list[Entity] | None:
    """A scene's entities in their cells, the target first."""
    problems = rows[0].sheet.problems
    reported = len(problems)
    targets = [row for row in rows if _is_target(row)]
    if len(rows) == 1:
        hint = rows[0].hint(name, (other for other in scenes if other != name))
        rows[0].report("scene", f"scene '{name}' has only this row, so no distractor.{hint}")
    elif not targets:
        rows[0].report("target", f"scene '{name}' has no target. Put an x on one of its rows.")
    for row in targets[1:]:
        row.report("target", f"scene '{name}' already has a target, in row {targets[0].number}.")
    positioned = any(row["column"] or row["row"] for row in rows)
    taken: dict[frozenset[Property], SheetRow] = {}
    totals = Counter(label(row["entity"]) for row in rows)
    copies: Counter[str] = Counter()
    placed: list[Entity] = []
    for row in rows:
        cell = _cell(row) if positioned else frozenset()
        if len(cell) == 2 and (first := taken.setdefault(cell, row)) is not row:
            row.report("column", f"the entity of row {first.number} is in this same cell.")
        if key := row.choice("entity", entities, "the entities sheet"):
            copies[key] += 1
            own_id = f"{key}#{copies[key]}" if totals[key] > 1 else key
            entity = replace(entities[key], id=own_id, properties=entities[key].properties | cell)
            placed.insert(0 if targets and row is targets[0] else len(placed), entity)
    return placed if len(problems) == reported else None


def _is_target(row: SheetRow) -> bool:
    mark = fold_value(row["target"])
    if mark not in (*TARGET_MARKS, *DISTRACTOR_MARKS):
        row.report("target", f"'{row['target']}' is unclear. Put x for the target, else nothing.")
    return mark in TARGET_MARKS


def _cell(row: SheetRow) -> frozenset[Property]:
    cell = set()
    for column, attribute in (("column", COLUMN), ("row", ROW)):
        value = fold_value(row[column])
        if not value:
            row.report(column, "is empty. Give a position to all of a scene's entities, or none.")
        elif re.fullmatch(r"0?[1-9]\d{0,2}([.,]00?)?", row[column]):
            cell.add(Property(attribute, str(int(value))))
        else:
            row.report(column, f"'{row[column]}' is not a whole number from 1 to 999.")
    return frozenset(cell)


def _smallest_grid(scenes: Sequence[Sequence[Entity]]) -> tuple[int, int]:
    """One grid for all scenes, so that "at the bottom" means the same row in each."""
    cells = [cell for placed in scenes for entity in placed if (cell := entity.cell)]
    most = max(map(len, scenes), default=1)
    columns = max((cell[0] for cell in cells), default=math.ceil(math.sqrt(most)))
    return columns, max([math.ceil(most / columns), *(cell[1] for cell in cells)])


def _grid(
    rows: Sequence[SheetRow], placed: Sequence[Entity], default: tuple[int, int]
) -> tuple[int, int] | None:
    written = agreed(rows, "grid")
    if not written:
        return default
    row = next(row for row in rows if row["grid"])
    grid = parse_grid(written)
    if grid is None:
        row.report("grid", f"'{written}' is no grid size. Write columns, x, rows, as in 4x2.")
        return None
    cells = [cell for entity in placed if (cell := entity.cell)]
    if len(placed) > grid[0] * grid[1] or any(x > grid[0] or y > grid[1] for x, y in cells):
        row.report("grid", f"the scene does not fit in {grid[0]} columns and {grid[1]} rows.")
        return None
    return grid


def _with_relations(
    sheet: CheckedSheet, scenes: Mapping[str, Scene | None]
) -> dict[str, Scene | None]:
    """The scenes with the sheet's relations, and with the converse of each spatial one."""
    edges: dict[tuple[str, str], set[Relation]] = defaultdict(set)
    members = {name: {e.id: e for e in scene.entities} for name, scene in scenes.items() if scene}
    for row in sheet:
        name = row.choice("scene", scenes, "the scenes sheet")
        relation = fold_name(row.name("relation"))
        if name is None or name not in members:
            continue
        one, other = (
            members[name].get(row.choice(column, members[name], f"scene '{name}'") or "")
            for column in ("entity", "other")
        )
        if one and other and relation and _is_possible(row, one, relation, other):
            edges[name, one.id].add(Relation(relation, other.id))
            if relation in GRID_RELATIONS:
                edges[name, other.id].add(Relation(GRID_RELATIONS[relation].converse, one.id))

    def related(name: str, scene: Scene) -> Scene:
        target, *distractors = (
            replace(entity, relations=frozenset(edges.get((name, entity.id), ())))
            for entity in scene.entities
        )
        return replace(scene, target=target, distractors=tuple(distractors))

    return {name: scene and related(name, scene) for name, scene in scenes.items()}


def _is_possible(row: SheetRow, one: Entity, relation: str, other: Entity) -> bool:
    if one is other:
        row.report("other", "is the entity itself.")
    elif relation in GRID_RELATIONS and not lies_towards(one, relation, other):
        row.report("relation", f"by their positions, '{one.id}' is not {relation} '{other.id}'.")
    else:
        return True
    return False
