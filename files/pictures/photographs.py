"""A photograph as it is shown whole: upright, small enough to load soon, and with its own frame."""

from io import BytesIO
from typing import NamedTuple

from PIL import ExifTags, Image

from ...errors import InputError
from .picture import Picture
from .raster import opened_raster, saved_anew

MOST_PIXELS = 110_000_000  # as a phone's camera can give
LONGEST_SIDE = 1600
MOST_SENT_BYTES = 600_000  # one second at 5 Mbit/s
QUALITIES = (90, 80, 60)
SIDEWAYS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height

Size = tuple[int, int]


class ShownPhotograph(NamedTuple):
    picture: Picture
    size: Size  # of the frame in which its regions are given, whatever size is sent
    turned: str  # what became of its EXIF rotation, if it has one


def checked_photograph(name: str, data: bytes, stated: Size | None) -> ShownPhotograph:
    """Regions are taken to be in the upright picture, as any viewer shows it, unless the size that
    the corpus has `stated` fits only the stored one. A picture may have been scaled since."""
    with opened_raster(data, MOST_PIXELS, name) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        upright = (image.height, image.width) if orientation in SIDEWAYS else image.size
        turned = "shown upright" if orientation in range(2, 9) else ""
        if stated and not same_shape(upright, stated):
            if not same_shape(image.size, stated):
                raise InputError(
                    f"it is {upright[0]} by {upright[1]} pixels, but its regions are for one of "
                    f"{stated[0]} by {stated[1]}. Was it cropped or turned?"
                )
            del image.getexif()[ExifTags.Base.Orientation]
            turned = "shown unturned, as its regions were drawn"
        return ShownPhotograph(_small(saved_anew(image, LONGEST_SIDE)), stated or upright, turned)


def same_shape(one: Size, other: Size) -> bool:
    """Whether one is the other scaled, give or take rounding."""
    return abs(one[0] * other[1] - one[1] * other[0]) <= 1.5 * max(*one, *other)


def _small(picture: Picture) -> Picture:
    if len(picture.data) <= MOST_SENT_BYTES:
        return picture
    source = Image.open(BytesIO(picture.data))
    flat = Image.new("RGB", source.size, "white")
    flat.paste(coloured := source.convert("RGBA"), mask=coloured)
    profile = source.info.get("icc_profile") if source.mode.startswith("RGB") else None
    for quality in QUALITIES:
        flat.save(file := BytesIO(), "JPEG", quality=quality, icc_profile=profile)
        picture = Picture(file.getvalue(), ".jpg")
        if len(picture.data) <= MOST_SENT_BYTES:
            break
    return picture
