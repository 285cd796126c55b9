"""Presses on photographs, against pycocotools' masks and SciPy's distances."""

import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import ExifTags, Image, ImageOps
from pycocotools import mask as rle
from pycocotools.coco import COCO
from scipy.ndimage import distance_transform_edt

from refexp.errors import InputError
from refexp.experiment.displays.base import RefusedError
from refexp.experiment.displays.kinds import DISPLAYS
from refexp.experiment.displays.workbench import Workbench
from refexp.files.finding import MediaFolder
from refexp.files.pictures.masks import mask_of_picture, mask_of_segmentation
from refexp.files.pictures.photographs import checked_photograph
from refexp.files.pictures.run_lengths import outline_of, spans_of
from refexp.generation import load_corpus
from support.photographs import COLOURS, SIZE, encoded, scene_picture, write_coco

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")  # pycocotools' own
KIND = DISPLAYS["photograph"]


def built(source):
    corpus = load_corpus(source)
    bench = Workbench(MediaFolder(corpus.pictures), seed=1)
    return KIND.build(corpus.items, bench), bench


def place_of(display, name):
    return [thing.id for thing in display.things].index(name)


def pixels_of(spans, shape):
    pixels = np.zeros(shape, bool)
    for column, top, bottom in spans:
        pixels[top:bottom, column] = True
    return pixels


def test_every_shared_region_is_judged_as_pycocotools_has_it(shared_data):
    coco, rng = COCO(shared_data / "coco/instances.json"), np.random.default_rng(1)
    masks = {str(name): coco.annToMask(one) > 0 for name, one in coco.anns.items()}
    displays, checked = built(shared_data / "coco")[0], set()
    for item, display in displays.items():
        target, mask = place_of(display, item), masks[item]
        for at, thing in enumerate(display.things):
            if thing.id not in checked:
                assert (pixels_of(display.spans(at), mask.shape) == masks[thing.id]).all()
                checked.add(thing.id)
        away = distance_transform_edt(~mask)  # between pixels' centres
        zones = (mask, ~mask, ~mask & (away < 2 * display.tolerance))
        for zone in zones:
            for y, x in rng.choice(np.argwhere(zone), 12).tolist():
                hit = KIND.hit(display, target, (x + 0.5, y + 0.5))
                assert (hit.distance == 0) == mask[y, x]
                assert away[y, x] - 0.72 <= hit.distance <= away[y, x]
                under = [one.id for one in display.things if masks[one.id][y, x]]
                smallest = min(under, key=lambda name: masks[name].sum(), default=None)
                expected = item if hit.distance <= 0.01 * max(mask.shape) else smallest
                assert (None if hit.thing is None else display.things[hit.thing].id) == expected
    assert len(checked) == 110


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40)))
def test_any_mask_unpacks_to_its_pixels_and_its_outline_has_its_length(pixels):
    packed = rle.encode(np.asfortranarray(pixels, np.uint8))["counts"].decode()
    spans = spans_of(packed, *pixels.shape[::-1])
    assert (pixels_of(spans, pixels.shape) == pixels).all()
    framed = np.pad(pixels, 1)
    edges = sum(np.count_nonzero(np.diff(framed, axis=axis)) for axis in (0, 1))
    path = outline_of(spans)
    upright = sum(int(end) - int(start) for start, end in re.findall(r" (\d+)V(\d+)", path))
    assert upright + path.count("h1") == edges


@pytest.mark.parametrize(
    ("target", "press", "hit", "distance"),
    [
        ("12", (120, 190), "12", 0),
        ("11", (120, 190), "11", 0),  # the cup stands in the table's region
        ("13", (120, 190), "12", pytest.approx(167.6, abs=1)),  # the smaller of the two
        ("12", (143.9, 190), "12", 3.9),  # on the table, but within 1% of 400
        ("12", (144.1, 190), "11", 4.1),
        ("13", (370, 50), None, pytest.approx(56.6, abs=1)),  # in its box, off its mask
        ("13", (5, 5), "14", pytest.approx(277.2, abs=1)),  # a crowd can be hit
    ],
)
def test_overlap_tolerance_and_the_box_around_a_mask(target, press, hit, distance, tmp_path):
    display = built(write_coco(tmp_path, 1))[0][target]
    found = KIND.hit(display, place_of(display, target), press)
    assert found == (hit and place_of(display, hit), distance)
    for impossible in (0, (400.1, 3), (3, 301)):
        with pytest.raises(RefusedError):
            KIND.hit(display, 0, impossible)


def colour_at(shown, x, y, tmp_path):
    (tmp_path / "shown").write_bytes(shown.picture.data)
    picture = Image.open(tmp_path / "shown")
    assert not picture.getexif(), "A browser would turn it again."
    scale = picture.width / shown.size[0]
    return picture.convert("RGB").getpixel((x * scale, y * scale))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_regions_lie_on_their_things_whatever_the_rotation(kind, orientation, tmp_path):
    def tagged(picture, value):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = value
        return encoded(picture, kind, exif=exif)

    (tmp_path / "upright").write_bytes(
        tagged(scene_picture(), {6: 8, 8: 6}.get(orientation, orientation))
    )
    stored = ImageOps.exif_transpose(Image.open(tmp_path / "upright"))  # as a camera holds it
    cases = [(stored, None), (stored, SIZE), (stored.reduce(2), SIZE)]
    if orientation > 4:  # a corpus whose tools ignored the tag states the stored size
        cases.append((scene_picture(), SIZE))
    for picture, stated in cases:
        shown = checked_photograph("a", tagged(picture, orientation), stated)
        assert shown.size == SIZE
        assert bool(shown.turned) == (orientation > 1)
        assert colour_at(shown, 120, 190, tmp_path) == pytest.approx(COLOURS["cup"], abs=20)
        assert colour_at(shown, 295, 125, tmp_path) == pytest.approx(COLOURS["dog"], abs=20)


def test_a_large_photograph_is_sent_small_and_keeps_its_own_pixels(tmp_path):
    large = scene_picture().resize((2400, 1800))
    large.paste(Image.effect_noise((2400, 1800), 30).crop((0, 0, 1500, 800)))
    shown = checked_photograph("a", encoded(large, compress_level=1), None)
    assert (shown.size, shown.picture.suffix) == ((2400, 1800), ".jpg")
    assert len(shown.picture.data) <= 600_000
    assert colour_at(shown, 720, 1140, tmp_path) == pytest.approx(COLOURS["cup"], abs=20)
    with pytest.raises(InputError, match=r"a: it is 400 by 300 pixels, but .* 400 by 280"):
        checked_photograph("a", encoded(scene_picture()), (400, 280))


@pytest.mark.parametrize("style", ["white", "ones", "alpha", "JPEG", "half size"])
def test_a_mask_picture_as_tools_save_it(style):
    inside = np.zeros(SIZE[::-1], np.uint8)
    inside[168:216, 96:144] = 1
    picture = Image.fromarray(inside if style == "ones" else 255 * inside)
    if style == "alpha":
        picture = Image.merge("LA", (Image.new("L", SIZE), picture))
    picture = picture.reduce(2) if style == "half size" else picture
    mask = mask_of_picture("m", encoded(picture, "JPEG" if style == "JPEG" else "PNG"), SIZE)
    assert mask.box == (96, 168, 48, 48)
    assert (pixels_of(spans_of(mask.packed, *SIZE), inside.shape) == inside).all()


@pytest.mark.parametrize(
    ("segmentation", "cause"),
    [
        ({"size": [300, 400], "counts": [5, 10**12]}, "do not fill 400 by 300"),
        ({"size": [300, 400], "counts": "o" * 50}, "damaged"),
        ({"size": [3, 4], "counts": [12]}, "is 4 by 3, unlike the picture"),
        ([[0, 0, 1e9, 0, 5, 5]], "far outside"),
        ([[0, 0, 400, 300] * 10_000], "over 1,000 parts or 2,000,000 pixels"),
        ([[0, 0, 9, 0, 5, 5, 1]], "an x without a y"),
        ("round", "cannot be read"),
    ],
)
def test_a_bad_segmentation_never_reaches_pycocotools(segmentation, cause):
    with pytest.raises(InputError, match=cause):
        mask_of_segmentation(json.dumps(segmentation).encode(), SIZE)


@given(st.text(max_size=30))
def test_any_letters_give_a_mask_or_a_message(packed):
    try:
        spans = spans_of(packed, 3, 2)
    except InputError as error:
        assert "run lengths" in str(error)
    else:
        assert all(0 <= column < 3 and 0 <= top < bottom <= 2 for column, top, bottom in spans)
