"""Pictures of pixels. They are decoded and saved as JPEG or PNG, so only their looks survive."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile, get_sampling
from pillow_heif import register_heif_opener

from ...errors import InputError
from .picture import Picture

CAMERA_FORMATS = ("AVIF", "HEIF")  # which not every browser shows
FORMATS = ("GIF", "PNG", "JPEG", "WEBP", *CAMERA_FORMATS)
MOST_PIXELS = 25_000_000
LONGEST_SIDE = 1000  # more than a grid cell shows on any screen

_DAMAGE = (
    *(OSError, SyntaxError, ValueError, EOFError, IndexError, TypeError, RuntimeError),
    struct.error,
)

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def clean_raster(data: bytes) -> Picture:
    with opened_raster(data, MOST_PIXELS) as image:
        return saved_anew(image, LONGEST_SIDE)


@contextmanager
def opened_raster(data: bytes, most_pixels: int, name: str = "") -> Iterator[Image.Image]:
    """Whatever goes wrong with it inside the block is an `InputError`, under this `name`."""

    def opened() -> Image.Image:
        image = Image.open(BytesIO(data), formats=FORMATS)  # reads only the header
        if image.width * image.height > most_pixels:
            raise Image.DecompressionBombError
        return image

    try:
        # Pillow warns of large pictures, which we refuse, and of broken metadata, which we drop.
        with warnings.catch_warnings(action="ignore"):
            opened().verify()
            yield opened()
        return
    except InputError as error:
        problem = str(error)
    except UnidentifiedImageError:
        problem = "this is not a GIF, PNG, JPEG, WebP, HEIC or AVIF picture."
    except Image.DecompressionBombError:
        problem = f"the picture has over {most_pixels // 10**6} million pixels. Save it smaller."
    except _DAMAGE:
        problem = "the picture is damaged or incomplete. Save or copy it again."
    raise InputError(f"{name}: {problem}" if name else problem)


def saved_anew(image: Image.Image, longest_side: int) -> Picture:
    file, profile = BytesIO(), image.info.get("icc_profile")
    # A phone's further frames are other views of its one picture.
    if getattr(image, "is_animated", False) and image.format not in ("MPO", "HEIF"):
        raise InputError("the picture is animated, which would draw the eye. Save one frame.")
    bare = _upright_and_bare(image, longest_side)
    if isinstance(image, JpegImageFile):
        # The original's own tables lose next to nothing, and keep the file as small as it was.
        tables, sampling = image.quantization, get_sampling(image)
        bare.save(file, "JPEG", qtables=tables, subsampling=sampling, icc_profile=profile)
    elif image.format in CAMERA_FORMATS and bare.mode in ("RGB", "L"):
        bare.save(file, "JPEG", quality=90, icc_profile=profile)
    else:
        bare.save(file, "PNG", pnginfo=_colour_chunks(image))
        return Picture(file.getvalue(), ".png")
    return Picture(file.getvalue(), ".jpg")


def _upright_and_bare(image: Image.Image, side: int) -> Image.Image:
    image.draft(None, (side, side))  # lets a large JPEG decode at a smaller size
    bare = ImageOps.exif_transpose(image) or image
    if max(bare.size) > side:
        if bare.mode in ("1", "P") or "transparency" in bare.info:
            bare = bare.convert("RGBA")  # these cannot be scaled smoothly as they are
        bare.thumbnail((side, side), reducing_gap=None)
    bare.info = {key: bare.info[key] for key in ("transparency", "icc_profile") if key in bare.info}
    return bare


def _colour_chunks(image: Image.Image) -> PngImagePlugin.PngInfo:
    """Return what tells a browser how to show a PNG's colours, which Pillow would leave out."""
    chunks = PngImagePlugin.PngInfo()
    if "srgb" not in image.info:
        for key, chunk in (("gamma", b"gAMA"), ("chromaticity", b"cHRM")):
            value = image.info.get(key)
            if isinstance(value, float | tuple):
                numbers = value if isinstance(value, tuple) else (value,)
                chunks.add(chunk, b"".join(round(n * 100_000).to_bytes(4) for n in numbers))
    return chunks
