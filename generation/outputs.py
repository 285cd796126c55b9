"""Files of system outputs: a spreadsheet, JSON, or the challenges' XML."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from ..errors import MOST_PROBLEMS_SHOWN, InputError, suggest
from ..files.output import output_file, write_csv
from .algorithms.base import System
from .corpora.tuna import add_meaning, annotations_in, read_meaning, strings_in
from .meaning import GRID_RELATIONS, is_phrase_only, relations_in, stated_relations
from .notation import format_description, parse_description
from .scene import PLACEHOLDERS, Corpus, Description, Item, Property
from .spelling import fold_name, fold_value, label
from .submissions import Submitted, item_key, read_entries

MOST_PHRASE_LENGTH = 2000
MOST_NAMES_COMPARED = 2000
XML_ROOT = "SUBMISSION"
# What spreadsheets, in any language, and programs write where they have no value.
NO_VALUE = re.compile(
    r"#(\S+[!?]|\w/\w|nv|nd|#*|getting_data)|err:\d+|nan|n/a|na|<na>|none|null|undefined|[-–.?]+"
)
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")  # XML cannot hold most of these


class ListedSystem(System):
    """A system that ran elsewhere, known only by what it said about each item."""

    def __init__(self, name: str, descriptions: Mapping[str, Description], source: Path) -> None:
        self.name, self.descriptions, self.source = name, descriptions, source

    def can_describe(self, item: Item) -> bool:
        return item.id in self.descriptions

    def describe(self, item: Item) -> Description:
        if not self.can_describe(item):
            raise InputError(f"{self.source}: {self.name} has no output for the item {item.id}.")
        return self.descriptions[item.id]


def require_same_items(systems: Iterable[System], items: Sequence[Item]) -> list[Item]:
    """Dropping the items on which a system failed would flatter that system.

    Returns the items about which no outside system says anything.
    """
    listed = [system for system in systems if isinstance(system, ListedSystem)]
    covered = {item for system in listed for item in system.descriptions}
    if problems := [
        f"{system.source}: {system.name} has nothing for the item {item.id}, which another "
        "outside system describes. Add it, with an empty phrase if the system failed there, or "
        "leave the item out for every system."
        for system in listed
        for item in items
        if item.id in covered and not system.can_describe(item)
    ]:
        raise InputError(*problems)
    return [item for item in items if listed and item.id not in covered]


class Vocabulary:
    """The corpus's own spelling of its items, properties and relations."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._hints_left = MOST_PROBLEMS_SHOWN  # looking for a near miss is slow
        self._items = _items_by_name(corpus)
        self._item_names = {label(name): name for name in self._items}

    # Finished phrases need none of these, and a corpus of photographs is large.
    @cached_property
    def _said(self) -> set[Description]:
        return {one.description for item in self._corpus.items for one in item.annotated}

    @cached_property
    def _relations(self) -> dict[str, str]:
        relations = relations_in(self._said).union(
            *(stated_relations(item.scene) for item in self._corpus.items)
        )
        return {fold_name(name): name for name in (*GRID_RELATIONS, *relations)}

    @cached_property
    def _values(self) -> dict[str, dict[str, str]]:
        items = self._corpus.items
        properties = {Property(name, name) for name in PLACEHOLDERS}.union(
            *(entity.properties for item in items for entity in item.scene.entities),
            *(part.attributes for said in self._said for part in said.parts),
        )
        values = defaultdict[str, dict[str, str]](lambda: {v: v for v in PLACEHOLDERS})
        for name, value in properties:
            values[name][fold_value(value)] = value
        return values

    @cached_property
    def _names(self) -> dict[str, str]:
        return {fold_name(name): name for name in self._values}

    def items(self, text: str) -> list[str]:
        if not text:
            raise InputError("no item is named.")
        return self._items[self._find(self._item_names, item_key(text), f"item '{text}'")]

    def relation(self, text: str) -> str:
        return self._find(self._relations, fold_name(text), f"relation '{text}'")

    def property(self, name: str, value: str) -> Property:
        name = self._find(self._names, fold_name(name), f"attribute '{name}'")
        return Property(
            name, self._find(self._values[name], fold_value(value), f"{name} '{value}'")
        )

    def _find(self, known: Mapping[str, str], key: str, what: str) -> str:
        if key in known:
            return known[key]
        self._hints_left -= 1
        near = islice(known.values(), MOST_NAMES_COMPARED)
        hint = suggest(key, near) if self._hints_left >= 0 else ""
        raise InputError(f"the corpus has no {what}.{hint}")


def _items_by_name(corpus: Corpus) -> dict[str, list[str]]:
    """An item's id names it. A scene's id names all of its items, if they look the same, and a
    region's id those of its speakers."""
    by_scene = defaultdict[str, list[Item]](list)
    for item in corpus.items:
        if not item.scene.photograph:  # its name would not say which of its things is meant
            by_scene[item.scene.id].append(item)
        elif item.speaker:
            by_scene[item.scene.target.id].append(item)
    return {
        name: [item.id for item in items]
        for name, items in by_scene.items()
        if all(item.scene == items[0].scene for item in items)
    } | {item.id: [item.id] for item in corpus.items}


def read_system_outputs(path: Path | str, corpus: Corpus) -> list[ListedSystem]:
    """The systems in spreadsheets, JSON or challenge XML: one file, a folder tree or a zip.

    A spreadsheet has the columns `system`, `item`, and `attributes`, `phrase` or both. An output
    with neither is that system's failure.
    """
    path, vocabulary = Path(path), Vocabulary(corpus)
    names: dict[str, str] = {}
    outputs = defaultdict[str, dict[str, Description]](dict)
    problems: list[str] = []
    for entry in read_entries(path, problems):
        try:
            items, description = vocabulary.items(entry.item), _description(entry, vocabulary)
            if not (name := _on_one_line(entry.system)):
                raise InputError("the system has no name.")
            name = names.setdefault(label(name), name)
            for item in items:
                if outputs[name].setdefault(item, description) != description:
                    raise InputError(f"{name} already has another output for the item {item}.")
        except InputError as error:
            problems.append(f"{entry.place}: {error}")
    if problems or not outputs:
        raise InputError(*problems or [f"{path}: holds no system outputs."])
    return [ListedSystem(name, _with_failures(said), path) for name, said in outputs.items()]


def write_outputs(path: Path, systems: Iterable[ListedSystem]) -> None:
    """As the spreadsheet that `read_system_outputs` reads."""
    rows = (
        (system.name, item, format_description(said), said.phrase)
        for system in systems
        for item, said in system.descriptions.items()
    )
    write_csv(path, ("system", "item", "attributes", "phrase"), rows)


def write_challenge_xml(path: Path, outputs: Iterable[tuple[str, str, Description]]) -> None:
    """Write (system, item id, description) as one TRIAL each."""
    root = Element(XML_ROOT)
    for system, item, description in outputs:
        trial = SubElement(root, "TRIAL", ID=item, SYSTEM=system)
        if not is_phrase_only(description):
            add_meaning(SubElement(trial, "ATTRIBUTE-SET"), description)
        if description.phrase is not None:
            SubElement(trial, "WORD-STRING").text = description.phrase
    indent(root)
    with output_file(path) as draft:
        ElementTree(root).write(draft, encoding="utf-8", xml_declaration=True)


def checked_phrase(typed: str) -> str:
    """On one line. Raises `InputError`, with a clause to follow the place."""
    phrase = _on_one_line(typed)
    if len(phrase) > MOST_PHRASE_LENGTH:
        raise InputError(f"the phrase is longer than the limit of {MOST_PHRASE_LENGTH} letters.")
    if NO_VALUE.fullmatch(phrase.casefold()):
        raise InputError(
            f"'{phrase}' stands for a missing value, and is not a phrase. "
            "If the system said nothing, leave it empty."
        )
    return phrase


def _on_one_line(text: str) -> str:
    plain = UNPRINTABLE.sub(" ", TERMINAL_COLOUR.sub("", text))
    return unicodedata.normalize("NFC", " ".join(plain.split()))


def _description(entry: Submitted, vocabulary: Vocabulary) -> Description:
    phrase = checked_phrase(entry.phrase)
    if isinstance(entry.attributes, str):
        meaning = parse_description(entry.attributes, vocabulary.property, vocabulary.relation)
    else:
        meaning = _read_trial(entry.attributes, vocabulary)
    return replace(meaning, phrase=phrase or None, columns=entry.columns)


def _with_failures(said: Mapping[str, Description]) -> dict[str, Description]:
    """An empty output is scored as an empty set of attributes, if the system's others are sets."""
    phrase = None if any(one.attributes or one.landmarks for one in said.values()) else ""
    return {
        item: replace(one, phrase=phrase, failed=True) if one == Description() else one
        for item, one in said.items()
    }


def _read_trial(trial: Element, vocabulary: Vocabulary) -> Description:
    annotations = annotations_in(trial)
    if len(annotations) > 1 or len(strings_in(trial)) > 1:
        raise InputError("holds more than one description.")
    if not (annotations or strings_in(trial)):  # such as the challenge's input, given by mistake
        raise InputError("there are neither attributes nor a phrase.")
    if not annotations:
        return Description()
    return read_meaning(annotations[0], vocabulary.property, vocabulary.relation)
