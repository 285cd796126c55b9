"""A study's frozen scenes and its speakers' words, as the files of a corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path

lazy from PIL import Image, ImageDraw  # a server needs no Pillow

from ...files.output import write_csv
from ...frozen.design import Design
from ...frozen.display import Display, Thing
from ...generation.corpora.materials.folder import PICTURES
from ...generation.scene import TYPE
from ...generation.spelling import label
from .speakers import Said, scene_names

Pictures = Mapping[str, bytes]


def write_materials(
    folder: Path, design: Design, said: Iterable[Said], pictures: Pictures, *, synthetic: bool
) -> None:
    """Without `pictures`, the scenes have none."""
    shown = {name for display in design.displays for name in display.pictures if pictures}
    if shown:
        (folder / PICTURES).mkdir(exist_ok=True)
    for name in shown:
        (folder / PICTURES / name).write_bytes(pictures[name])
    about = (design.language, "yes" if synthetic else "no")
    if design.photographs:
        _write_regions(folder, design, said, pictures, about[1])
        return
    _write_scenes(folder, design, with_pictures=bool(shown))
    columns = ("scene", "speaker", "condition", "text", "notes", "language", "synthetic")
    write_csv(folder / "references.csv", columns, ((*one, *about) for one in said))
    for name, text in design.lexicons.items():
        (folder / Path(name).name).write_text(text, encoding="utf-8", newline="")


def _write_scenes(folder: Path, design: Design, *, with_pictures: bool) -> None:
    """Everything stands where the speakers saw it."""
    entities: dict[object, tuple[str, Thing]] = {}
    namesakes = Counter[str]()
    own = {trial.item: trial.columns for trial in design.trials if trial.role == "main"}
    scenes, relations = [], []

    def entity(thing: Thing) -> str:
        plain = label(thing.id.partition("#")[0].rstrip("'"))
        if (key := (plain, thing.label, thing.picture)) not in entities:
            namesakes[plain] += 1
            entities[key] = plain + f" ({namesakes[plain]})" * (namesakes[plain] > 1), thing
        return entities[key][0]

    for (item, at, target), scene in scene_names(design).items():
        display, copies = design.displays[at], Counter[str]()
        names = [entity(thing) for thing in display.things]
        is_in_cells = display.is_in_cells
        about = (f"{display.width}x{display.height}" if is_in_cells else "", display.domain)
        about += tuple(own[item].get(column) or "" for column in design.own_columns)
        ids = {}
        for place, (thing, name) in enumerate(zip(display.things, names, strict=True)):
            copies[name] += 1
            ids[thing.id] = f"{name}#{copies[name]}" if names.count(name) > 1 else name
            cell = (int(thing.box[0]) + 1, int(thing.box[1]) + 1) if is_in_cells else ("", "")
            scenes.append((scene, name, "x" * (place == target), *cell, *about))
        relations += (
            (scene, ids[thing.id], relation, ids[other])
            for thing in display.things
            for relation, other in thing.relations
        )
    attributes = list(dict.fromkeys(n for _, thing in entities.values() for n in thing.attributes))
    write_csv(
        folder / "entities.csv",
        ("entity", "picture", *attributes),
        (
            (name, (with_pictures and thing.picture) or "", *map(thing.attributes.get, attributes))
            for name, thing in entities.values()
        ),
    )
    columns = ("scene", "entity", "target", "column", "row", "grid", "domain", *design.own_columns)
    write_csv(folder / "scenes.csv", columns, scenes)
    if relations:
        write_csv(folder / "relations.csv", ("scene", "entity", "relation", "other"), relations)


def _write_regions(
    folder: Path, design: Design, said: Iterable[Said], pictures: Pictures, synthetic: str
) -> None:
    """A row for each region, and one more for each description of it."""
    by_scene = defaultdict[str, list[Said]](list)
    for one in said:
        by_scene[one.scene].append(one)
    items = {(at, target): name for (_, at, target), name in scene_names(design).items()}
    rows = []
    for at in dict.fromkeys(at for at, _ in items):
        display = design.displays[at]
        for place, region in enumerate(_regions(folder, display, pictures)):
            item, category = items.get((at, place), ""), display.things[place].attributes.get(TYPE)
            cells = (item, f"{PICTURES}/{display.backdrop}", *region, category, display.domain)
            rows.append((*cells, "", "", "", "", synthetic))
            rows += (
                (*cells, one.text, one.speaker, one.condition, one.flags, synthetic)
                for one in by_scene[item]
            )
    columns = ("item", "image", "x", "y", "width", "height", "mask", "category", "domain")
    columns += ("reference", "speaker", "condition", "notes", "synthetic")
    write_csv(folder / "regions.csv", columns, rows)


def _regions(folder: Path, display: Display, pictures: Pictures) -> Iterable[tuple[object, ...]]:
    """Each thing's box, and any mask picture, in the photograph at the size that was sent."""
    backdrop = display.backdrop or ""
    scale = Image.open(BytesIO(pictures[backdrop])).width / display.width
    for place, thing in enumerate(display.things):
        mask = ""
        if spans := display.spans(place):
            mask = f"{Path(backdrop).stem}-{place}.png"
            image = Image.new("1", (display.width, display.height))
            pen = ImageDraw.Draw(image)
            for column, top, bottom in spans:
                pen.line((column, top, column, bottom - 1), fill=1)
            image.save(folder / PICTURES / mask)
        yield *(round(side * scale, 2) for side in thing.box), mask and f"{PICTURES}/{mask}"
