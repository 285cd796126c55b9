"""HEIC and AVIF, as phones save them: turned by a tag, and with the place where they were taken."""

from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from refexp.errors import InputError
from refexp.experiment.storage.designs import read_design
from refexp.files.pictures.checking import checked_picture
from refexp.files.pictures.photographs import checked_photograph
from support.photographs import encoded, photograph_study, scene_picture

KINDS = pytest.mark.parametrize("kind", ["HEIF", "AVIF"])
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
UPRIGHT = scene_picture().resize((120, 90))


def from_a_phone(kind, orientation=1, stored=UPRIGHT):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSAreaInformation: b"Aberdeen"}
    xmp = b"<x:xmpmeta>Aberdeen</x:xmpmeta>"
    data = encoded(stored, kind, exif=exif.tobytes(), xmp=xmp, icc_profile=PROFILE, quality=90)
    assert data.count(b"Aberdeen") == 2
    return data


@KINDS
@pytest.mark.parametrize(
    ("orientation", "stored_as"),
    [
        (6, Image.Transpose.ROTATE_90),
        (3, Image.Transpose.ROTATE_180),
        (5, Image.Transpose.TRANSPOSE),
    ],
)
def test_a_browser_gets_an_upright_jpeg_without_the_place(kind, orientation, stored_as):
    data = from_a_phone(kind, orientation, UPRIGHT.transpose(stored_as))
    photograph = checked_photograph("a", data, None)
    assert photograph.size == UPRIGHT.size
    for picture in (photograph.picture, checked_picture("a", data)):
        shown = Image.open(BytesIO(picture.data))
        assert (picture.suffix, shown.format, shown.info["icc_profile"]) == (
            ".jpg",
            "JPEG",
            PROFILE,
        )
        assert b"Aberdeen" not in picture.data and not shown.getexif()
        assert abs(np.asarray(shown, float) - np.asarray(UPRIGHT)).mean() < 8


@KINDS
def test_transparency_is_kept(kind):
    picture = checked_picture("a", encoded(Image.new("RGBA", (64, 64), (255, 0, 0, 0)), kind))
    assert Image.open(BytesIO(picture.data)).getpixel((5, 5))[3] == 0


@KINDS
def test_a_file_that_is_cut_short_is_refused(kind):
    with pytest.raises(InputError, match=r"^a: "):
        checked_photograph("a", from_a_phone(kind)[:-200], None)


def test_a_study_finds_them_by_name(tmp_path):
    rows = ["item,image,x,y,width,height,reference"]
    for name, kind in (("a.HEIC", "HEIF"), ("b.avif", "AVIF")):
        (tmp_path / name).write_bytes(from_a_phone(kind))
        rows.append(f"{name},{name},80,10,30,30,the dog")
    (tmp_path / "regions.csv").write_text("\n".join(rows), encoding="utf-8")
    with photograph_study(tmp_path / "study", tmp_path / "regions.csv") as study:
        assert {name[-4:] for name in read_design(study.db).picture_sizes} == {".jpg"}
