"""COCO's instances file, alone or with the refs file of RefCOCO, RefCOCO+ or RefCOCOg."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from unicodedata import normalize

from msgspec import Meta, Raw, Struct

from ....errors import InputError
from ....files.members import PICTURE_SUFFIXES, Member, files_in, name_of, on_disk, open_members
from ....files.pickles import unpickling
from ....files.records import parse_json
from ....files.zips import is_zip
from ...scene import AttributeSet, Columns, Corpus, Entity, Item, Photograph, Region
from .scenes import NOTHING, Gathering, in_words, of_category

INSTANCES = re.compile(r"(.*instances.*|_?annotations(\.coco)?)\.json", re.IGNORECASE)
REFS = re.compile(r"refs.*\.(p|pkl|pickle)", re.IGNORECASE)
SUFFIXES = (".json", ".p", ".pkl", ".pickle")
USUAL_REFS = "refs(unc).p"  # RefCOCO's own toolkit takes this one unless it is told otherwise
# Where the pictures are, from the folder of the instances file. {part} is such as val2017.
PICTURE_PLACES = (
    *("{part}", "images/{part}", "images", "pictures", "."),
    *("../{part}", "../images/{part}", "../images/mscoco/images/{part}", "../images"),
)

type Id = int | str
type Side = Annotated[int, Meta(ge=1)]


class _Image(Struct, gc=False):
    id: Id
    file_name: str
    width: Side | None = None
    height: Side | None = None


class _Annotation(Struct, gc=False):
    id: Id
    image_id: Id
    bbox: tuple[float, float, float, float]
    category_id: Id | None = None
    iscrowd: bool | float = False
    segmentation: Raw = Raw(b"null")  # most of the file, and parsed only for the regions shown
    properties: Any = None  # its category's, filled in by us

    def __call__(self) -> Entity:
        return Entity(str(self.id), self.properties, region=Region(self.bbox, self.segmentation))


class _Category(Struct, gc=False):
    id: Id
    name: str


class _Instances(Struct, gc=False):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: tuple[_Category, ...] = ()


class _Sentence(Struct, gc=False):
    raw: str = ""  # as the speaker typed it
    sent: str = ""  # in lower case, without punctuation


class _Ref(Struct, gc=False):
    ref_id: Id
    ann_id: Id
    image_id: Id
    sentences: list[_Sentence]
    split: str | None = None


class _Regions(NamedTuple):
    annotations: dict[Id, _Annotation]
    photographs: dict[Id, Gathering]


def read_coco(path: Path) -> Corpus | None:
    """None unless `path` is one of these files, or a folder or zip that holds one."""
    if is_zip(path):
        with open_members(path, SUFFIXES) as members:
            return _read(path, members, None)
    if path.is_dir():
        return _read(path, _listed(path, path / "annotations"), None)
    if path.suffix.lower() in SUFFIXES and path.is_file():
        return _read(path.resolve().parent, _listed(path.parent), on_disk(path))
    return None


def _listed(*folders: Path) -> list[Member]:
    return [on_disk(file) for folder in folders for file in files_in(folder, SUFFIXES)]


def _read(top: Path, members: Sequence[Member], named: Member | None) -> Corpus | None:
    instances = [one for one in members if INSTANCES.fullmatch(one.path.name)]
    refs = [one for one in members if REFS.fullmatch(one.path.name)]
    if named and named.path.suffix.lower() == ".json":
        instances, refs = [named], []
    elif named:
        refs = [named]
    refs = [one for one in refs if one.path.name.lower() == USUAL_REFS] or refs
    if not instances and refs:
        raise InputError(f"{refs[0].path}: there is no instances.json beside it.")
    if not instances:
        return None
    for several in (found for found in (instances, refs) if len(found) > 1):
        raise InputError(
            f"{top}: both {several[0].path.name} and {several[1].path.name} are here, with other "
            "items. Give the one that you mean as the corpus, or remove the other."
        )
    name = name_of(top)
    if refs:
        with unpickling(refs[0].read, refs[0].path) as as_json:
            regions = _regions(instances[0])
            listed = parse_json(as_json(), list[_Ref], refs[0].path)
        items = tuple(_referred(listed, regions, name, refs[0].path))
    else:
        items = tuple(_every_region(_regions(instances[0]), name))
    if not items:
        raise InputError(f"{(refs or instances)[0].path}: holds no region that can be a target.")
    pictures = top if top.is_file() and _holds_pictures(top) else None
    return Corpus(
        name,
        items,
        oddities=tuple(f"The items and splits are those of {one.path.name}." for one in refs),
        pictures=pictures or _find_pictures(top, instances[0].path, items),
        companions=(instances[0].path,) if named and refs else (),
    )


def _regions(file: Member) -> _Regions:
    found = parse_json(file.read().removeprefix(codecs.BOM_UTF8), _Instances, file.path)
    categories: dict[Id | None, AttributeSet] = {
        one.id: of_category(normalize("NFC", " ".join(one.name.split())))
        for one in found.categories
    }
    photographs = {
        one.id: Gathering(
            one.file_name,
            Photograph(
                one.file_name, (one.width, one.height) if one.width and one.height else None
            ),
        )
        for one in found.images
    }
    if len({one.name for one in photographs.values()}) < len(found.images):
        raise InputError(f"{file.path}: two of its images have the same id or file_name.")
    annotations = {}
    for one in found.annotations:
        if (photograph := photographs.get(one.image_id)) is None:
            raise InputError(f"{file.path}, annotation {one.id}: there is no image {one.image_id}.")
        if annotations.setdefault(one.id, one) is not one:
            raise InputError(f"{file.path}: two annotations have the id {one.id}.")
        one.properties = categories.get(one.category_id, NOTHING)
        photograph.add(one, file.path)
    return _Regions(annotations, photographs)


def _every_region(regions: _Regions, domain: str) -> Iterator[Item]:
    for one in regions.annotations.values():
        if not one.iscrowd:
            scene = regions.photographs[one.image_id].scene(one(), domain)
            yield Item(scene.target.id, scene, columns=_columns(one.properties))


def _referred(refs: Sequence[_Ref], regions: _Regions, domain: str, source: Path) -> Iterator[Item]:
    if len({ref.ref_id for ref in refs}) < len(refs):
        raise InputError(f"{source}: two of its refs have the same ref_id.")
    for ref in refs:
        one = regions.annotations.get(ref.ann_id)
        if one is None or one.image_id != ref.image_id:
            raise InputError(
                f"{source}, ref {ref.ref_id}: the instances file has no annotation {ref.ann_id} in "
                f"the image {ref.image_id}. Do the two files belong together?"
            )
        if not one.iscrowd:
            said = in_words([sentence.raw or sentence.sent for sentence in ref.sentences])
            scene = regions.photographs[one.image_id].scene(one(), domain)
            yield Item(
                str(ref.ref_id),
                scene,
                said,
                split=ref.split,
                columns=_columns(one.properties, ref.split),
            )


@lru_cache(maxsize=4096)
def _columns(properties: AttributeSet, split: str | None = None) -> Columns:
    category = [("category", name) for _, name in properties]
    return (*category, ("split", split)) if split else tuple(category)


def _holds_pictures(package: Path) -> bool:
    with open_members(package, PICTURE_SUFFIXES) as members:
        return bool(members)


def _find_pictures(top: Path, instances: Path, items: Sequence[Item]) -> Path | None:
    """The usual place that holds some of them, or else the corpus's own folder."""
    names = {item.scene.id for item in items}
    part = re.search(r"(train|val|test)20\d\d", f"{instances.name} {items[0].scene.id}")
    home = instances.resolve().parent if top.is_dir() else top.resolve().with_suffix("")
    places = (
        (home / place.format(part=part[0] if part else ".")).resolve() for place in PICTURE_PLACES
    )
    for place in filter(Path.is_dir, dict.fromkeys(places)):
        if not names.isdisjoint(os.listdir(place)):  # noqa: PTH208 (ten times as quick)
            return place
    return top if top.is_dir() else None
