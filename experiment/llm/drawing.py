"""A view as one raster picture, which is all that a vision model takes."""

from collections.abc import Mapping
from functools import lru_cache
from io import BytesIO

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps
from resvg_py import svg_to_bytes

from ...errors import InputError
from ...files.pictures.picture import data_url
from .views import ModelView

MARK, EDGE, MARGIN = "#ff0000", "#c5ccd6", 0.06  # the margin is a share of a cell
MARK_PX = 4


def as_data_url(view: ModelView, pictures: Mapping[str, bytes]) -> str:
    display, image = view.display, Image.new("RGB", view.size, "white")
    if display.backdrop:
        photograph = _opened(pictures[display.backdrop]).resize(view.size)
        image.paste(photograph, mask=photograph)
    pen = ImageDraw.Draw(image)
    for number, thing in enumerate(display.things, 1):
        if thing.picture:
            x, y, width, height = (side * view.scale for side in thing.box)
            gap = MARGIN * min(width, height)
            room = max(1, round(width - 2 * gap)), max(1, round(height - 2 * gap))
            tile = _tile(thing.picture, pictures[thing.picture], room)
            corner = round(x + (width - tile.width) / 2), round(y + (height - tile.height) / 2)
            image.paste(tile, corner, tile)
            pen.rectangle(
                (x + gap / 2, y + gap / 2, x + width - gap / 2, y + height - gap / 2), None, EDGE
            )
            if view.is_numbered:
                font = ImageFont.load_default(max(8, 2.5 * gap))
                pen.text(
                    (x + gap, y + gap / 2),
                    str(number),
                    "black",
                    font,
                    stroke_width=2,
                    stroke_fill="white",
                )
    if view.marked is not None:
        image.paste(MARK, mask=_outline(view, view.marked))
    image.save(file := BytesIO(), "JPEG", quality=92, subsampling=0)
    return data_url(".jpg", file.getvalue())


def _opened(data: bytes) -> Image.Image:
    return Image.open(BytesIO(data)).convert("RGBA")


@lru_cache(maxsize=512)
def _tile(name: str, data: bytes, room: tuple[int, int]) -> Image.Image:
    if name.endswith(".svg"):
        try:
            data = svg_to_bytes(data.decode(), width=room[0], height=room[1], dpi=96)
        except ValueError as error:
            raise InputError(f"An SVG cannot be drawn for a model: {error}. Use PNG.") from None
    return ImageOps.contain(_opened(data), room)


def _outline(view: ModelView, at: int) -> Image.Image:
    """Just outside a region, so that a small thing stays visible. Inside a cell."""
    thing, shape = view.display.things[at], Image.new("L", view.size)
    strips = [(x, top, 1, bottom - top) for x, top, bottom in view.display.spans(at)]
    pen, inset = ImageDraw.Draw(shape), (MARK_PX + 2) * bool(thing.picture)
    for strip in strips or [thing.box]:
        x, y, width, height = (side * view.scale for side in strip)
        left, top = x + inset, y + inset
        pen.rectangle((left, top, max(left, x + width - inset), max(top, y + height - inset)), 255)
    grown = shape.filter(ImageFilter.BoxBlur(MARK_PX)).point([0] + [255] * 255)
    return ImageChops.subtract(grown, shape)
