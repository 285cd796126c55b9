"""Bytes and text from users' files, within size limits."""

import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy import chardet

from ..errors import InputError
from .limits import MEGABYTE, too_large
from .zips import open_zip, zip_at

# Each further candidate makes a wrong guess about a short Western file more likely.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16"),
    *("cp1252", "latin-1", "cp1250", "cp1251", "cp1254", "mac-roman", "cp850", "gb18030"),
)
ACCENT, LEAD_IN = re.compile(rb"[\x80-\xff]"), 100

# A key such as a.b.c costs the TOML parser the square of its length, so 20 parts is the limit.
LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){20}""")


class BrokenRow(Exception):
    """The next row of a table cannot be read. The message says why."""


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file of at most `limit` bytes, which may be in a zip."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            data = file.read(size + 1) if size <= limit else b""
    except OSError as error:
        if not (package := zip_at(path.parent)):
            raise InputError(f"{path}: {error.strerror}.") from None
        with open_zip(package) as zipped:
            return zipped.read(path, limit)
    if max(size, len(data)) > limit:
        raise too_large(path, limit)
    return data


def decode_with_encoding(data: bytes, source: object) -> tuple[str, str]:
    """The text, and the name of the encoding that it was taken to be in."""
    if data.isascii() and b"\0" not in data:  # nothing to guess, which would take far longer
        return data.decode(), "ascii"
    # chardet judges by the first 16 kB that it gets, which must not all be plain ASCII.
    accent = ACCENT.search(data)
    telling = data[max(0, accent.start() - LEAD_IN) :] if accent else data
    encoding = chardet.detect(
        telling, max_bytes=len(data) + 1, include_encodings=ENCODINGS, prefer_superset=True
    )["encoding"]
    with suppress(UnicodeError):
        if encoding and "\0" not in (text := data.decode(encoding)):
            return text, encoding
    raise InputError(f"{source}: this is not text in a known encoding. Save it as UTF-8.")


def decode(data: bytes, source: object) -> str:
    """Text in any encoding that editors and spreadsheets commonly save."""
    return decode_with_encoding(data, source)[0]


def read_text(path: Path, limit: int = MEGABYTE) -> str:
    return decode(read_bytes(path, limit), path)


def read_toml(path: Path) -> dict[str, Any]:
    text = re.sub(r"\r\n?", "\n", read_text(path))
    if LONG_KEY.search(text):
        raise InputError(f"{path}: its keys are nested too deeply.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}.{_quote_line(text, str(error))}") from None
    except RecursionError:
        raise InputError(f"{path}: its values are nested too deeply.") from None
    except ValueError:
        raise InputError(f"{path}: it holds a number with too many digits.") from None


def _quote_line(text: str, message: str) -> str:
    """The line that a parser's message points to, for people whose editor shows no numbers."""
    at = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(at[1]) - 1].strip() if at else ""
    advice = ' Use straight quotes ("), not curly ones.' if re.search(r"[“”„‘’]", line) else ""
    if "\N{NO-BREAK SPACE}" in line:
        advice += " It has a no-break space, as text from a web page may. Type that space anew."
    return f"{advice} The line is: {line[:100]}" if line else ""
