"""Whatever is done to a file, its reader gives a result or a message, and never a traceback."""

import io
import json
import random
import re
import wave
import zipfile
from contextlib import suppress
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from PIL import Image

from refexp.errors import InputError
from refexp.files.finding import MediaFolder
from refexp.files.pictures.checking import checked_picture
from refexp.files.pictures.masks import mask_of_picture, mask_of_segmentation
from refexp.files.pictures.photographs import checked_photograph
from refexp.files.pictures.run_lengths import outline_of, spans_of
from refexp.files.sounds import checked_sound
from refexp.files.tables import read_table
from refexp.files.workbooks import write_workbook
from refexp.generation import load_corpus, take_inventory
from support.corpus_files import trial
from support.materials import ENTITIES, SCENES
from support.photographs import SIZE, TRIANGLE, encoded, instances, scene_picture

ROUNDS = 60
WORDS = (
    *(b"", b"-1", b"0", b"1e308", b"9" * 30, b"9" * 5000, b"null", b"[]", b"{}", b'""', b"nan"),
    *(b"\0", b"\xff", b"\n", b",", b'"', b"..", b"/", b"&#0;", b"\\ud800", "²٣".encode()),
)
SMALL = scene_picture().resize((64, 48))
IBEX = b"# Columns below this comment are as follows:\n# 1. a.\n# 2. b.\nx,1\n# 2. c.\ny,2\n"
REGIONS = b"""item,image,x,y,width,height,mask,reference,speaker
cup,a.png,1,2,3,4,,it,anna
,a.png,,,,,m.png,,"""
SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><style>.a{fill:url(#g)}</style>
<g id="g"><text class="a">x<tspan>y</tspan>z</text></g><use href="#g"/>
<image href="data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw=="/></svg>"""
MATERIALS = {
    "k/entities.csv": ENTITIES.encode(),
    "k/scenes.csv": SCENES.encode(),
    "k/relations.csv": b"scene,entity,relation,other\none,mug,left-of,pot\n",
    "k/references.csv": b"scene,speaker,text,attributes\none,a,pot,type=teapot; x-dimension=2\n",
    "k/annotations.csv": b"item,text,attributes,confidence,confirmed\none/a,pot,type=mug,0.5,no\n",
}


def damaged(data, chance):
    for _ in range(chance.randint(1, 3)):
        words = [word.span() for word in re.finditer(rb"[\w.]+", data)] or [(0, 0)]
        at, (start, end) = chance.randint(0, len(data)), chance.choice(words)
        data = chance.choice(
            [
                data[:at] + chance.randbytes(1) + data[at + 1 :],
                data[:at] + chance.choice([b"\0\0\0\0", b"\xff\xff\xff\x7f"]) + data[at + 4 :],
                data[:start] + chance.choice(WORDS) + data[end:],
                data[:start] + data[slice(*chance.choice(words))] + data[end:],
                data[:at] + data[at + chance.randint(1, 40) :],
            ]
        )
    return data


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in files.items():
            package.writestr(zipfile.ZipInfo(name), data)
    return file.getvalue()


def workbook_parts(folder):
    write_workbook(folder / "a.xlsx", ["a", "b"], [("x", 1.5), ("y", True)])
    with zipfile.ZipFile(folder / "a.xlsx") as package:
        return {name: package.read(name) for name in package.namelist() if "theme" not in name}


def parquet():
    row = {"image": {"bytes": b"x"}, "file_name": "a", "bbox": [1.0] * 4, "segmentation": TRIANGLE}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row] * 2), file := io.BytesIO())
    return file.getvalue()


def recording():
    with wave.open(file := io.BytesIO(), "wb") as out:
        out.setparams((1, 2, 8000, 0, "NONE", ""))
        out.writeframes(b"\1\2" * 40)
    return file.getvalue()


def table(data, _):
    read_table(Path("t"), ["a"], ["b"], numbers=["b"], content=data)


def corpus(name):
    def read(data, folder):
        (folder / name).write_bytes(data)
        take_inventory(found := load_corpus(folder / name))
        if (photograph := found.items[0].scene.photograph) and found.pictures:
            with suppress(InputError):
                list(MediaFolder(found.pictures).read([photograph.file]))

    return read


def outline(data, _):
    if mask := mask_of_segmentation(data, SIZE):
        outline_of(spans_of(mask.packed, *SIZE))


def pictures(data, _):
    for read in (checked_photograph, mask_of_picture):
        with suppress(InputError):
            read("a", data, SMALL.size)
    checked_picture("a", data)


def in_zip(read):
    return lambda files, folder: read(zipped(files), folder)


def packed_mask():
    counts = mask_of_segmentation(json.dumps([TRIANGLE]), SIZE).packed
    return json.dumps({"size": SIZE[::-1], "counts": counts}).encode()


def turned(kind):
    exif = Image.Exif()
    exif[274] = 3
    return encoded(SMALL, kind, exif=exif.tobytes())


# Each is a sound file, or the parts of a zip, and how it is read.
CASES = {
    "csv": (lambda _: b'Title\na;b\n"x;y";1,5\nz;2\n', table),
    "ibex": (lambda _: IBEX, table),
    "workbook": (lambda folder: zipped(workbook_parts(folder)), table),
    "workbook's parts": (workbook_parts, in_zip(table)),
    "zip": (lambda _: zipped(MATERIALS), corpus("a.zip")),
    "materials": (lambda _: MATERIALS, in_zip(corpus("a.zip"))),
    "tuna": (lambda _: trial().encode(), corpus("a.xml")),
    "coco": (lambda _: json.dumps(instances(1)).encode(), corpus("a.json")),
    "regions": (lambda _: REGIONS, corpus("a.csv")),
    "parquet": (lambda _: parquet(), corpus("a.parquet")),
    "zipped parquet": (lambda _: zipped({"a.parquet": parquet()}), corpus("a.zip")),
    "polygon": (lambda _: json.dumps([TRIANGLE]).encode(), outline),
    "runs": (lambda _: b'{"size": [300, 400], "counts": [0, 6000, 114000]}', outline),
    "packed runs": (lambda _: packed_mask(), outline),
    "svg": (lambda _: SVG, pictures),
    "sound": (lambda _: recording(), lambda data, _: checked_sound("a", data)),
} | {
    kind: (lambda _, kind=kind: turned(kind), pictures)
    for kind in ("JPEG", "PNG", "WEBP", "HEIF", "AVIF")
}


@pytest.mark.filterwarnings("ignore:Overlapped entries")
@pytest.mark.parametrize("case", CASES)
def test_a_damaged_file_gives_a_result_or_a_message(case, tmp_path):
    make, read = CASES[case]
    read(sound := make(tmp_path), tmp_path)
    chance, refused = random.Random(case), 0
    for _ in range(ROUNDS):
        if isinstance(sound, dict):
            name = chance.choice(sorted(sound))
            data = sound | {name: damaged(sound[name], chance)}
        else:
            data = damaged(sound, chance)
        try:
            read(data, tmp_path)
        except InputError:
            refused += 1
    assert refused


def test_no_damage_to_a_parquet_files_description_of_its_columns_ends_the_process(tmp_path):
    sound, read, refused = parquet(), corpus("a.parquet"), 0
    start = len(sound) - 8 - int.from_bytes(sound[-8:-4], "little")
    for at in range(start, start + 400):
        try:
            read(sound[:at] + bytes([sound[at] ^ 16]) + sound[at + 1 :], tmp_path)
        except InputError:
            refused += 1
    assert refused
