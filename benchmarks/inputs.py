"""Inputs of any size from a seed, for timing. Their speakers and participants are all made up."""

import sqlite3
from contextlib import closing
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

from refexp.experiment import create_study, edit_study, launch, simulate
from refexp.experiment.study.demonstration import mark_as_demonstration
from refexp.generation import synthetic_corpus
from refexp.generation.scene import AttributeSet

PAPER_ITEMS = 624


def write_corpus(folder: Path, scale: int, seed: int) -> None:
    """A folder of TUNA files, `scale` times as many as the real trials at hand."""
    folder.mkdir()
    for number, item in enumerate(synthetic_corpus(seed, PAPER_ITEMS * scale // 2).items):
        name = f"s{number % 48}t{number}"
        trial = Element("TRIAL", ID=name, CONDITION=item.condition or "", DOMAIN=item.scene.domain)
        domain = SubElement(trial, "DOMAIN")
        for entity in item.scene.entities:
            role = "target" if entity is item.scene.target else "distractor"
            _add(SubElement(domain, "ENTITY", ID=entity.id, TYPE=role), entity.properties)
        _add(SubElement(trial, "ATTRIBUTE-SET"), item.references[0].attributes)
        ElementTree(trial).write(folder / f"{name}.xml")


def _add(element: Element, attributes: AttributeSet) -> None:
    for name, value in sorted(attributes):
        SubElement(element, "ATTRIBUTE", NAME=name, VALUE=value)


def write_study(folder: Path, repeats: int, seed: int) -> None:
    """The paper's design, launched, with `repeats` times its 30 participants and room for more."""
    with create_study(folder, seed=seed) as study:
        mark_as_demonstration(study)
        edit_study(study, {"design.repeats": repeats + 100, "procedure.colour_check": False})
        launch(study)
        simulate(study, participants=30 * repeats)
    # The monitor and enrolment look only at people, so here simulations have to pose as them.
    with closing(sqlite3.connect(folder / "study.db")) as db, db:
        db.execute("UPDATE run SET pool = 'human'")
        db.execute("UPDATE tally SET counted = ? * (pool = 'human')", [repeats])
