"""JSON from users, with errors that name the place."""

import json
from typing import Any

import msgspec

from ..errors import InputError


def parse_json[T](data: bytes | str, kind: type[T] | Any, source: object) -> T:
    """Quick, and checked against the types of `kind`. Numbers may be written as text."""
    _require_content(data, source)
    try:
        return msgspec.json.decode(data, type=kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{source}: {error}.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{source}: this is not whole JSON in UTF-8 ({error}).") from None
    except RecursionError:
        raise InputError(f"{source}: its values are nested too deeply.") from None


def parse_loose_json(text: str, source: object) -> Any:
    """Any values, also as Python writes them: NaN is read as null."""
    _require_content(text, source)
    try:
        return json.loads(text, parse_constant=lambda _: None, strict=False)
    except ValueError as error:
        raise InputError(f"{source}: this is not whole JSON ({error}).") from None
    except RecursionError:
        raise InputError(f"{source}: its values are nested too deeply.") from None


def _require_content(data: bytes | str, source: object) -> None:
    if not data or data.isspace():
        raise InputError(f"{source}: the file is empty. Save or copy it again.")
