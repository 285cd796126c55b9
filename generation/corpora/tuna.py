"""One TUNA file, in the dialects of TUNA 1.0, the 2007 to 2009 challenges and D-TUNA."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import starmap, zip_longest
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from ...errors import InputError
from ...files.markup import words_in
from ..domains import guess_domain, tuna_spelling
from ..identity import scene_id
from ..scene import (
    LOCATION,
    AttributeSet,
    Description,
    Entity,
    Item,
    Landmark,
    Property,
    Reference,
    Relation,
    Scene,
    alphabetical,
)
from ..spelling import parse_grid

MOST_ENTITIES = 1000
MOST_ATTRIBUTES = 200
MOST_CELLS_A_SIDE = 100
GRID = (5, 3)

ATTRIBUTE_TAGS = ("ATTRIBUTE", "ATTR")
SPEAKER_IN_ID = re.compile(r"s?([a-z]*\d+)t\d+", re.IGNORECASE)

# A corpus repeats a few dozen properties many thousands of times: keep one copy of each.
_property = lru_cache(maxsize=4096)(tuna_spelling)
_NOTHING = Description()
_UNRELATED = frozenset[Relation]()


def trials_in(root: Element) -> list[Element]:
    """Each TRIAL, or the root itself where a file is a bare DOMAIN or wraps just one."""
    if trials := list(root.iter("TRIAL")):
        return trials
    domains = list(root.iter("DOMAIN"))
    return [root] if len(domains) == 1 else domains


def is_plural(trial: Element) -> bool:
    return sum(map(_is_target, trial.iter("ENTITY"))) > 1 or trial.get("CARDINALITY", "1") != "1"


def read_item(trial: Element, source: Path, default_id: str) -> Item:
    """A singular trial. Raises InputError with everything that is wrong in it."""
    item_id = trial.get("ID") or default_id
    speaker = SPEAKER_IN_ID.fullmatch(item_id)
    return Item(
        id=item_id,
        scene=_scene(trial, source, f"{source}, trial {item_id}"),
        references=_references(trial),
        speaker=speaker[1] if speaker else None,
        condition=trial.get("CONDITION") or None,
        modality=trial.get("MODALITY") or None,
    )


def annotations_in(trial: Element) -> list[Element]:
    """The elements that hold a description's attributes: ATTRIBUTE-SETs, or else DESCRIPTIONs."""
    if trial.tag in ("ATTRIBUTE-SET", "DESCRIPTION"):
        return [trial]
    return (
        trial.findall("ATTRIBUTE-SET")
        or trial.findall("DESCRIPTION")
        or trial.findall("ANNOTATED-WORD-STRING")
    )


def strings_in(trial: Element) -> list[str]:
    return [words_in(part) for part in trial if part.tag in ("STRING-DESCRIPTION", "WORD-STRING")]


def _references(trial: Element) -> tuple[Reference, ...]:
    references = []
    for element, text in zip_longest(annotations_in(trial), strings_in(trial)):
        said = Description() if element is None else read_meaning(element, _annotated, str)
        # An empty annotation of real words is a reference. With no words, it is a blank to fill.
        if said.attributes or said.landmarks or text:
            is_confirmed = element is None or element.get("CONFIRMED", "").lower() != "false"
            known = (element is not None, said.landmarks, is_confirmed)
            references.append(Reference(said.attributes, text or None, *known))
    return tuple(references)


def _annotated(name: str, value: str) -> Property:
    return _property(name or "unknown", value or "unknown")


def read_meaning(
    element: Element, make_property: Callable[[str, str], Property], relation: Callable[[str], str]
) -> Description:
    attributes, landmarks = set(), []
    for part in element:
        inner = read_meaning(part, make_property, relation) if len(part) else _NOTHING
        if part.tag == "RELATION":
            landmarks.append(Landmark(relation(part.get("NAME", "")), inner))
            continue
        attributes |= inner.attributes  # as inside a META-ATTRIBUTE
        if part.tag in ATTRIBUTE_TAGS:
            attributes.add(make_property(part.get("NAME", ""), part.get("VALUE", "")))
    return Description(frozenset(attributes), tuple(landmarks))


def add_meaning(element: Element, description: Description) -> None:
    for name, value in sorted(description.attributes, key=alphabetical):
        SubElement(element, "ATTRIBUTE", NAME=name, VALUE=value)
    for relation, landmark in description.landmarks:
        add_meaning(SubElement(element, "RELATION", NAME=relation), landmark)


def _is_target(entity: Element) -> bool:
    return entity.get("TYPE", "").lower() == "target"


def _scene(trial: Element, source: Path, place: str) -> Scene:
    elements = sorted(trial.iter("ENTITY"), key=_is_target, reverse=True)  # which is stable too
    if not elements:
        raise InputError(f"{place}: has no DOMAIN of entities. Is this a system's output?")
    if not _is_target(elements[0]):
        raise InputError(f'{place}: no ENTITY has TYPE="target".')
    if not 2 <= len(elements) <= MOST_ENTITIES:
        raise InputError(f"{place}: needs 2 to {MOST_ENTITIES} entities, and has {len(elements)}.")
    entities: dict[str, Entity] = {}
    problems: list[str] = []
    cells = []
    for number, element in enumerate(elements, 1):
        name = element.get("ID") or str(number)
        properties, cell, faults = _looks(
            *[(p.get("NAME", ""), p.get("VALUE", "")) for p in element if p.tag in ATTRIBUTE_TAGS]
        )
        if faults:
            problems += [f"{place}, entity {name}: {fault}." for fault in faults]
        if cell:
            cells.append(cell)
        while name in entities:  # an id may name a picture, and a picture may be shown twice
            name += "'"
        entities[name] = Entity(name, properties, element.get("IMAGE") or None, _relations(element))
    if problems:
        raise InputError(*problems)
    target, *distractors = entities.values()
    domain = (
        trial.get("DOMAIN", "").lower()
        or guess_domain(entities.values())
        or source.resolve().parent.name
    )
    frame = next(trial.iter("DOMAIN"), trial)
    grid = _grid(frame.get("COLUMNS"), frame.get("ROWS"))
    columns, rows = map(max, zip(grid, *cells, strict=True))
    name = scene_id(domain, target, distractors)
    return Scene(name, domain, target, tuple(distractors), columns, rows)


def _relations(entity: Element) -> frozenset[Relation]:
    if not (edges := entity.findall("RELATION")):
        return _UNRELATED
    return frozenset(Relation(edge.get("NAME", ""), edge.get("TO", "")) for edge in edges)


@lru_cache(maxsize=256)
def _grid(columns: str | None, rows: str | None) -> tuple[int, int]:
    return parse_grid(f"{columns}x{rows}") or GRID


@lru_cache(maxsize=32_768)
def _looks(*stated: tuple[str, str]) -> tuple[AttributeSet, tuple[int, int] | None, list[str]]:
    """An entity's properties, its cell, and what is wrong with them."""
    properties = frozenset(p for p in starmap(_property, stated) if not p.is_placeholder)
    faults = _faults(properties)
    return properties, None if faults else Entity("", properties).cell, faults


def _faults(properties: AttributeSet) -> list[str]:
    if not 1 <= len(properties) <= MOST_ATTRIBUTES:
        return [f"needs 1 to {MOST_ATTRIBUTES} attributes, and has {len(properties)}"]
    faults, seen = [], set()
    for stated in sorted(properties):
        if not (stated.name and stated.value):
            faults.append(f"the attribute '{stated}' lacks its NAME or VALUE")
        elif stated.name in seen:
            faults.append(f"'{stated.name}' has two values")
        elif stated.name in LOCATION and not _is_coordinate(stated):
            faults.append(f"'{stated}' is not a whole number from 1 to {MOST_CELLS_A_SIDE}")
        seen.add(stated.name)
    return faults


def _is_coordinate(stated: Property) -> bool:
    return bool(re.fullmatch(r"[1-9]\d{0,2}", stated.value)) and (
        int(stated.value) <= MOST_CELLS_A_SIDE
    )
