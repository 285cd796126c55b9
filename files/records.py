"""JSON from users, checked against the types that it should have."""

from typing import Any, TypeVar

import msgspec

from ..errors import InputError

T = TypeVar("T")


def parse_json(data: bytes | str, kind: type[T] | Any, source: object) -> T:
    """Numbers may be written as text. An error names the place, as in `$.images[3].width`."""
    try:
        return msgspec.json.decode(data, type=kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{source}: {error}.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{source}: this is not whole JSON in UTF-8 ({error}).") from None
    except RecursionError:
        raise InputError(f"{source}: its values are nested too deeply.") from None
