"""Masks from COCO's segmentations and from mask pictures, in the one form that a design stores."""

from typing import Any, NamedTuple

import msgspec
import numpy as np
from PIL import Image, ImageOps
from pycocotools import mask as coco

from ...errors import InputError
from .photographs import MOST_PIXELS, Size, same_shape
from .raster import CAMERA_FORMATS, opened_raster
from .run_lengths import require_filling, run_lengths

MOST_OUTLINE_PX = 2_000_000  # pycocotools takes memory for each pixel of a polygon's edge


class Mask(NamedTuple):
    packed: str
    box: tuple[float, float, float, float]


class _RunLengths(msgspec.Struct):
    size: tuple[int, int]  # height first
    counts: str | list[int]


_SEGMENTATION = msgspec.json.Decoder(list[list[float] | float] | _RunLengths | None)


def mask_of_segmentation(segmentation: Any, size: Size) -> Mask | None:
    """From the JSON of polygons or run lengths. None if it covers no pixel of the picture."""
    try:
        parts = _SEGMENTATION.decode(segmentation)
    except msgspec.MsgspecError as error:
        raise InputError(f"its segmentation cannot be read ({error}).") from None
    width, height = size
    if isinstance(parts, _RunLengths):
        if parts.size != (height, width):
            raise InputError(f"its mask is {parts.size[1]} by {parts.size[0]}, unlike the picture.")
        runs = run_lengths(parts.counts) if isinstance(parts.counts, str) else parts.counts
        require_filling(runs, width, height)  # pycocotools would read past their end
        unpacked: Any = {"size": [height, width], "counts": runs}
        return _mask(coco.frPyObjects(unpacked, height, width))
    polygons: Any = _polygons(parts or [], size)
    return _mask(coco.merge(coco.frPyObjects(polygons, height, width))) if polygons else None


def mask_of_picture(name: str, data: bytes, size: Size) -> Mask | None:
    """The pixels that are not transparent or, if none is, those that are not black."""
    with opened_raster(data, MOST_PIXELS, name) as image:
        black = 127 if image.format in ("JPEG", *CAMERA_FORMATS) else 0  # for their grey fringe
        coloured = ImageOps.exif_transpose(image).convert("RGBA")
        if not same_shape(coloured.size, size):
            raise InputError(
                f"it is {coloured.width} by {coloured.height} pixels, and its photograph "
                f"{size[0]} by {size[1]}."
            )
    pixels = np.asarray(coloured.resize(size, Image.Resampling.NEAREST))
    opaque = pixels[..., 3] > 0
    inside = pixels[..., :3].max(axis=2) > black if opaque.all() else opaque
    return _mask(coco.encode(np.asfortranarray(inside, np.uint8)))


def _polygons(parts: list[list[float] | float], size: Size) -> list[list[float]]:
    """One polygon may stand without its list. Fewer than three corners enclose nothing."""
    bare: list[float] = [part for part in parts if not isinstance(part, list)]
    polygons = [part for part in (*parts, bare) if isinstance(part, list) and len(part) >= 6]
    for numbers in polygons:
        if len(numbers) % 2:
            raise InputError("its polygon has an x without a y.")
        corners = np.reshape(numbers, (-1, 2))
        if abs(corners).max() > 10 * max(size):
            raise InputError("its polygon reaches far outside the picture.")
    edge = sum(abs(np.diff(np.reshape(one, (-1, 2)), axis=0)).sum() for one in polygons)
    if edge > MOST_OUTLINE_PX or len(polygons) > 1000:
        raise InputError(f"its outline has over 1,000 parts or {MOST_OUTLINE_PX:,} pixels.")
    return polygons


def _mask(encoded: Any) -> Mask | None:
    left, top, width, height = map(float, coco.toBbox(encoded))
    return Mask(encoded["counts"].decode(), (left, top, width, height)) if width else None
