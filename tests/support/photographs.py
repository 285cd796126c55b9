"""Corpora of photographs for tests. Every phrase here is model-written."""

import io
import json
import pickle
from pathlib import Path

from PIL import Image, ImageDraw
from pillow_heif import register_heif_opener

from refexp.experiment import Study, create_study, prepare
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.study.demonstration import mark_as_demonstration
from refexp.files.output import write_csv

ROOMS = Path(__file__).resolve().parents[2] / "examples" / "rooms"
SIZE = (400, 300)
# A cup stands on a table, whose box it lies in. The dog is a triangle in its box's lower left.
BOXES = {"table": (40, 150, 200, 100), "cup": (100, 170, 40, 40), "dog": (280, 40, 100, 100)}
COLOURS = {"table": (0, 0, 255), "cup": (255, 0, 255), "dog": (0, 160, 0)}
TRIANGLE = [280.0, 40.0, 280.0, 140.0, 380.0, 140.0]


def scene_picture(shade=0):
    picture = Image.new("RGB", SIZE, (255, 255, 255 - shade))
    pen = ImageDraw.Draw(picture)
    for name in ("table", "cup"):
        x, y, width, height = BOXES[name]
        pen.rectangle((x, y, x + width - 1, y + height - 1), COLOURS[name])
    pen.polygon(TRIANGLE, COLOURS["dog"])
    return picture


def encoded(picture, kind="PNG", **options):
    register_heif_opener()
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def instances(count, name="COCO_train2014_{:012}.png"):
    """Picture 3 has the annotations 31 (table), 32 (cup) and 33 (dog), and a crowd, 34."""
    images = [
        {"id": n, "file_name": name.format(n), "width": SIZE[0], "height": SIZE[1]}
        for n in range(1, count + 1)
    ]
    crowd = {"size": [SIZE[1], SIZE[0]], "counts": [0, 6000, SIZE[0] * SIZE[1] - 6000]}
    regions = [
        {"category_id": 1, "bbox": BOXES["table"], "segmentation": [], "iscrowd": 0},
        {"category_id": 2, "bbox": BOXES["cup"], "iscrowd": 0},
        {"category_id": 3, "bbox": BOXES["dog"], "segmentation": [TRIANGLE], "iscrowd": 0},
        {"category_id": 2, "bbox": [0, 0, 20, 300], "segmentation": crowd, "iscrowd": 1},
    ]
    return {
        "images": images,
        "annotations": [
            region | {"id": 10 * image["id"] + at, "image_id": image["id"]}
            for image in images
            for at, region in enumerate(regions, 1)
        ],
        "categories": [{"id": at, "name": name} for at, name in enumerate(BOXES, 1)],
    }


def write_coco(folder, count=8, pictures="images"):
    data = instances(count)
    (folder / pictures).mkdir(parents=True, exist_ok=True)
    for image in data["images"]:
        scene_picture(image["id"]).save(folder / pictures / image["file_name"])
    (folder / "instances.json").write_text(json.dumps(data), encoding="utf-8")
    return folder


def refs(count):
    """One for each picture's cup, with the ref_id 100 + n. Odd pictures are in testA."""
    return [
        {
            "ref_id": 100 + n,
            "ann_id": 10 * n + 2,
            "image_id": n,
            "category_id": 2,
            "file_name": "not the name of any picture.jpg",
            "split": "testA" if n % 2 else "train",
            "sentences": [
                {"sent_id": 0, "raw": f"Pink  café cup {n}!", "sent": "pink cup", "tokens": []},
                {"sent_id": 1, "sent": "cup on table", "tokens": ["cup", "on", "table"]},
            ],
        }
        for n in range(1, count + 1)
    ]


def write_refcoco(root, count=8):
    """As it is downloaded, with the pictures beside the data set's folder."""
    (root / "refcoco").mkdir(parents=True)
    write_coco(root, count, "images/mscoco/images/train2014")
    (root / "instances.json").rename(root / "refcoco" / "instances.json")
    (root / "refcoco" / "refs(unc).p").write_bytes(pickle.dumps(refs(count), protocol=0))
    return root / "refcoco"


def write_outputs(path, said):
    """From {system: {item: phrase}}."""
    rows = [(system, *pair) for system, pairs in said.items() for pair in pairs.items()]
    write_csv(path, ["system", "item", "phrase"], rows)
    return path


def photograph_study(folder, corpus, said=None, settings=None, **options):
    outputs = [write_outputs(folder.with_suffix(".csv"), said)] if said else []
    with create_study(folder, corpus=corpus, outputs=outputs, **options) as made:
        mark_as_demonstration(made)
    quick = {"procedure.fixation_ms": 20, "procedure.colour_check": False}
    edit_settings(
        folder / "study.toml", quick | {"design.plausible_only": False} | (settings or {})
    )
    study = Study(folder)
    prepare(study)
    return study


def start_trial(page):
    """Press Start. Returns the phrase and the photograph's box on the screen, once it is there."""
    page.click("#start")
    box = page.wait_for_selector("#photograph img").bounding_box()
    page.evaluate(
        "() => new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))"
    )
    return page.text_content("#phrase-bar"), box


def press(page, x, y):
    page.wait_for_timeout(60)
    page.mouse.click(x, y)
    page.wait_for_selector("#photograph img", state="detached")
