"""Builds items from the sheet of references."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from ....errors import InputError, suggest
from ...domains import tuna_spelling
from ...meaning import GRID_RELATIONS, relations_in, stated_relations
from ...notation import parse_description
from ...scene import LOCATION, Columns, Description, Item, Property, Reference, Scene
from ...spelling import fold, fold_name, label
from .sheets import MOST_NAMES_COMPARED, CheckedSheet, SheetRow, agreed

NOTHING = "{}"  # the attributes of words that mention none; an empty cell is no annotation
MOST_STRANGE_SHOWN = 10


def build_items(
    scenes: Mapping[str, Scene | None], sheet: CheckedSheet, columns: Mapping[str, Columns]
) -> tuple[Item, ...]:
    """One item a scene, or one for each of its speakers where the references name them."""
    spoken: dict[str, dict[str, list[SheetRow]]] = defaultdict(lambda: defaultdict(list))
    for row in sheet:
        if scene := row.choice("scene", scenes, "the scenes sheet"):
            spoken[scene][label(row["speaker"])].append(row)
    return tuple(
        Item(
            item_name(name, speaker),
            scene,
            references,
            speaker or None,
            agreed(rows, "condition") or None,
            columns=columns.get(name, ()),
        )
        for name, scene in scenes.items()
        for speaker, rows in spoken.get(name, {"": []}).items()
        for references in [tuple(map(reference_of, rows))]
        if scene
    )


def item_name(scene: str, speaker: str) -> str:
    return f"{scene}/{speaker}" if speaker else scene


def reference_of(row: SheetRow) -> Reference:
    text = " ".join(row["text"].split()) or None
    if text and not row["attributes"]:
        return Reference(frozenset(), text, is_annotated=False)
    said = meaning_in(row, "attributes")
    return Reference(said.attributes, text, landmarks=said.landmarks)


def meaning_in(row: SheetRow, column: str) -> Description:
    try:
        return _parsed(row.name(column))
    except InputError as error:
        row.report(column, str(error))
        return Description()


@lru_cache(maxsize=4096)
def _parsed(attributes: str) -> Description:
    return parse_description(attributes, spelled, fold_name)


def spelled(name: str, value: str) -> Property:
    # TUNA's attributes keep TUNA's spelling, so that furniture and people need no pictures.
    return tuna_spelling(*fold(name, value))


def strange_values(items: Sequence[Item]) -> Iterator[str]:
    """What references say that holds of nothing. Speakers do that, but so do slips of the pen."""
    said = Counter(one.description for item in items for one in item.annotated)
    scenes = {id(item.scene): item.scene for item in items if said}.values()
    known = {str(p) for scene in scenes for entity in scene.entities for p in entity.properties}
    known = known.union(GRID_RELATIONS, *map(stated_relations, scenes))
    strange = Counter[str]()
    for one, times in said.items():
        stated = {p for part in one.parts for p in part.attributes if not p.is_placeholder}
        values = {str(p) for p in stated if not (p.name in LOCATION and p.value.isdecimal())}
        strange.update(dict.fromkeys(sorted((values | relations_in([one])) - known), times))
    for value, times in strange.most_common(MOST_STRANGE_SHOWN):
        hint = suggest(value, islice(sorted(known), MOST_NAMES_COMPARED))
        yield f"No entity has '{value}', which {times:,} reference(s) say.{hint}"
    if (more := len(strange) - MOST_STRANGE_SHOWN) > 0:
        yield f"References say {more:,} more value(s) that no entity has."
