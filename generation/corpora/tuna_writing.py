"""A corpus as TUNA's XML: a file for each description, and the pictures in images/."""

import shutil
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from ..scene import Corpus, Description, Item, Reference
from .tuna import add_meaning


def write_tuna(corpus: Corpus, folder: Path) -> None:
    """Its speakers' names must be letters and then digits, as they are part of the trials' ids."""
    scenes = {
        name: at for at, name in enumerate(dict.fromkeys(i.scene.id for i in corpus.items), 1)
    }
    met = Counter[tuple[str | None, str]]()
    for item in corpus.items:
        for reference in item.references:
            # As in TUNA, the number is the scene's. One that a speaker meets again gets a new one.
            number = scenes[item.scene.id] + len(scenes) * met[item.speaker, item.scene.id]
            met[item.speaker, item.scene.id] += 1
            name = f"s{item.speaker}t{number}"
            indent(trial := _trial(name, item, reference, corpus))
            ElementTree(trial).write(folder / f"{name}.xml", encoding="utf-8", xml_declaration=True)
    if corpus.pictures:
        shutil.copytree(corpus.pictures, folder / "images")


def _trial(name: str, item: Item, reference: Reference, corpus: Corpus) -> Element:
    scene = item.scene
    about = {"ID": name, "CARDINALITY": "1", "CONDITION": item.condition, "DOMAIN": scene.domain}
    about |= {"LANGUAGE": corpus.language, "SYNTHETIC": "true" * corpus.synthetic}
    trial = Element("TRIAL", {key: value for key, value in about.items() if value})
    domain = SubElement(trial, "DOMAIN", COLUMNS=str(scene.columns), ROWS=str(scene.rows))
    for entity in scene.entities:
        role = "target" if entity is scene.target else "distractor"
        element = SubElement(domain, "ENTITY", ID=entity.id, IMAGE=entity.picture or "", TYPE=role)
        add_meaning(element, Description(entity.properties))
        for relation, other in sorted(entity.relations):
            SubElement(element, "RELATION", NAME=relation, TO=other)
    SubElement(trial, "STRING-DESCRIPTION").text = reference.text
    if reference.is_annotated:
        confirmed = str(reference.is_confirmed).lower()
        add_meaning(SubElement(trial, "ATTRIBUTE-SET", CONFIRMED=confirmed), reference.description)
    return trial
