"""A picture as it is sent to a participant's browser."""

import base64
from dataclasses import dataclass, field

MEDIA_TYPES = {
    ".gif": "image/gif",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}


@dataclass(frozen=True, slots=True)
class Picture:
    """The bytes of a picture file, and the suffix that names their format, such as ".svg"."""

    data: bytes = field(repr=False)
    suffix: str

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.suffix]


def data_url(name: str, content: bytes) -> str:
    """A picture for an <img>, where even an SVG from elsewhere can run no script."""
    suffix = name.rpartition(".")[2].lower()
    kind = {"svg": "svg+xml", "jpg": "jpeg"}.get(suffix, suffix)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
