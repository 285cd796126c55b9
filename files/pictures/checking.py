"""A researcher's own picture files: checked, and stripped of all but their looks."""

from ...errors import InputError
from .picture import Picture
lazy from .raster import clean_raster  # with Pillow, which drawing does not need
lazy from .vector import clean_svg

MOST_BYTES = 10_000_000
_BEFORE_MARKUP = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # byte order marks, and space in UTF-8 or 16


def checked_picture(name: str, data: bytes) -> Picture:
    """Return the picture in `data` without metadata, or raise an `InputError` that names it.

    The content decides the format, so the picture's suffix may differ from that of `name`.
    """
    try:
        if not data:
            raise InputError("the file is empty. Save or copy it again.")
        if len(data) > MOST_BYTES:
            raise InputError(f"the file is over {MOST_BYTES // 10**6} MB. Save it smaller.")
        is_markup = data.lstrip(_BEFORE_MARKUP).startswith(b"<")
        return clean_svg(data) if is_markup else clean_raster(data)
    except InputError as error:
        raise InputError(*(f"{name}: {problem}" for problem in error.problems)) from error
