"""A picture as it is sent to a participant's browser."""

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
