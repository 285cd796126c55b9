"""Inputs of any size from a seed, for timing. Their speakers, participants and models are made up.

`python inputs.py NAME SIZE SEED ADDRESS` writes one of `INPUTS` into the working folder, under its
name. ADDRESS is the one that a model's replies are kept for.
"""

import json
import random
import sqlite3
import sys
import wave
from collections.abc import Callable, Mapping
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch
from xml.etree.ElementTree import Element, ElementTree, SubElement

import msgspec
from PIL import Image

from refexp import experiment
from refexp.experiment import ModelSettings, Study, create_study
from refexp.experiment.llm import calls
from refexp.experiment.study.demonstration import mark_as_demonstration
from refexp.files.output import write_csv
from refexp.generation import synthetic_corpus
from refexp.generation.scene import AttributeSet

# At size 1.
PAPER_ITEMS, PHOTOGRAPHS, SHEET_ITEMS = 624, 40, 24
THINGS, CORNERS = ("cup", "dog", "chair"), 24  # in each photograph; of each outline
WORDS = ("small", "large", "red", "pale", "left", "right", "nearest", "other", "striped", "old")
RATING = {"name": "clarity", "text": "How clear?", "points": 7, "low": "not", "high": "very"}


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


def write_photographs(folder: Path, scale: int, seed: int) -> None:
    """COCO's format, with noise for pictures. Two systems' phrases are in NAME.csv."""
    (folder / "images").mkdir(parents=True)
    rng, images, regions = random.Random(seed), [], []
    noise = Image.frombytes("RGB", (80, 60), rng.randbytes(80 * 60 * 3)).resize((1280, 960))
    for number in range(PHOTOGRAPHS * scale):
        x, y = rng.randrange(640), rng.randrange(480)
        noise.crop((x, y, x + 640, y + 480)).save(folder / f"images/{number}.jpg")
        images.append({"id": number, "file_name": f"{number}.jpg", "width": 640, "height": 480})
        for kind in range(len(THINGS)):
            middle, radius = complex(110 + 210 * kind, rng.uniform(100, 380)), rng.uniform(40, 95)
            corners = (middle + radius * 1j ** (4 * at / CORNERS) for at in range(CORNERS))
            outline = [round(n, 2) for one in corners for n in (one.real, one.imag)]
            box = [middle.real - radius, middle.imag - radius, 2 * radius, 2 * radius]
            own = {"id": len(regions), "image_id": number, "category_id": kind}
            regions.append(own | {"bbox": box, "segmentation": [outline]})
    categories = [{"id": at, "name": name} for at, name in enumerate(THINGS)]
    whole = {"images": images, "annotations": regions, "categories": categories}
    (folder / "instances.json").write_text(json.dumps(whole), encoding="utf-8")
    phrases = (
        (system, one["id"], " ".join(["the", *rng.sample(WORDS, n), THINGS[one["category_id"]]]))
        for system, n in (("brief", 1), ("wordy", 3))
        for one in regions
    )
    write_csv(folder.with_suffix(".csv"), ("system", "item", "phrase"), phrases)


def write_sheet(folder: Path, scale: int, seed: int) -> None:
    """A 2 by 2 in trials.csv, with a quarter of a second of noise as each row's recording."""
    folder.mkdir()
    rng, scenes, rows = random.Random(seed), synthetic_corpus().items, []
    for item, *levels in product(range(SHEET_ITEMS * scale), ("brief", "full"), ("fluent", "um")):
        name = f"{len(rows)}.wav"
        with wave.open(str(folder / name), "wb") as sound:
            sound.setparams((1, 2, 16_000, 0, "NONE", ""))
            sound.writeframes(rng.randbytes(8000))
        phrase = " ".join(rng.sample(WORDS, rng.randint(2, 6)))
        rows.append((f"i{item}", *levels, scenes[item % len(scenes)].id, phrase, name))
    columns = ("item", "detail", "fluency", "scene", "phrase", "audio")
    write_csv(folder / "trials.csv", columns, rows)


def write_study(folder: Path, repeats: int, seed: int) -> None:
    """The paper's design. Beside it are a backup, a measure and Prolific's export."""
    with create_study(folder, seed=seed) as study:
        design, rng = _collect(study, 30 * repeats), random.Random(seed)
    scores = ((one.system, one.item, rng.random()) for one in design.trials if one.role == "main")
    write_csv(Path("measures.csv"), ("system", "item", "score"), scores)
    with closing(sqlite3.connect(folder / "study.db")) as db, db:
        db.execute("INSERT INTO recruit SELECT id, printf('%024x', id) FROM run")
        ids = [name for (name,) in db.execute("SELECT recruiter_id FROM recruit")]
    statuses = ((name, "APPROVED" if at % 20 else "RETURNED") for at, name in enumerate(ids))
    write_csv(Path("prolific.csv"), ("Participant id", "Status"), statuses)
    experiment.backup(folder, "backup.db")


def write_photograph_study(folder: Path, scale: int, seed: int) -> None:
    write_photographs(corpus := Path("few-photographs"), 1, seed)
    with create_study(folder, corpus=corpus, outputs=[f"{corpus}.csv"], seed=seed) as study:
        _collect(study, 60 * scale)


def write_spoken_study(folder: Path, scale: int, seed: int) -> None:
    write_sheet(sheet := Path("short-sheet"), 1, seed)
    with create_study(folder, sheet=sheet / "trials.csv", seed=seed) as study:
        _collect(study, 96 * scale, ratings=[RATING])


def write_speakers(folder: Path, scale: int, seed: int) -> None:
    with create_study(folder, task="describe", seed=seed) as study:
        _collect(study, 24 * scale)


def write_draft(folder: Path, _scale: int, seed: int) -> None:
    create_study(folder, seed=seed)


def _collect(study: Study, people: int, **settings: Any) -> Any:
    """Launch it with so many people, and room for more. Returns its design."""
    mark_as_demonstration(study)
    lists = len(experiment.prepare(study).design.lists)
    settings |= {"design.repeats": people // lists + 100, "procedure.colour_check": False}
    experiment.edit_study(study, settings)
    design = experiment.launch(study)
    experiment.simulate(study, participants=people)
    # The monitor and enrolment look only at people, so here simulations have to pose as them.
    with closing(sqlite3.connect(study.folder / "study.db")) as db, db:
        db.execute("UPDATE run SET pool = 'human'")
        db.execute("UPDATE tally SET counted = ? * (pool = 'human')", [people // lists])
    return design


def write_model_study(folder: Path, scale: int, seed: int) -> None:
    """Every item of `photographs`, with a model as its one system, and that model's replies as
    describer and listener kept. Another program's answers are in answers.csv."""
    model, rng = ModelSettings(address=sys.argv[4], model="scripted"), random.Random(seed)

    def scripted(needed: Mapping[str, calls.Call], _: object, cache: Path, __: object) -> Any:
        replies = {}
        for key, call in needed.items():
            point = f"{rng.randrange(640)}, {rng.randrange(480)}"
            said = point if "Description:" in call.text else " ".join(rng.sample(WORDS, 3))
            replies[key] = calls.Reply("scripted", call.text, said)
            (file := calls._file(cache, key)).parent.mkdir(exist_ok=True)
            file.write_bytes(msgspec.json.encode(replies[key]))
        return replies

    options: dict[str, Any] = {"models": [model], "participants": 30 * scale, "seed": seed}
    with patch.object(calls, "_make", scripted):
        study = create_study(folder, corpus="photographs", **options)
        experiment.listen(study, model)
    trials = experiment.prepare(study).design.trials
    answers = ((one.system, one.item, rng.randrange(640), rng.randrange(480)) for one in trials)
    write_csv(Path("answers.csv"), ("system", "item", "x", "y"), answers)


INPUTS: dict[str, Callable[[Path, int, int], None]] = {
    "corpus": write_corpus,
    "photographs": write_photographs,
    "sheet": write_sheet,
    "draft": write_draft,
    "study": write_study,
    "photograph-study": write_photograph_study,
    "spoken-study": write_spoken_study,
    "speakers": write_speakers,
    "model-study": write_model_study,
}

if __name__ == "__main__":
    INPUTS[sys.argv[1]](Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
