"""XML from strangers: with no entities, and bounded in size and depth."""

import re
from contextlib import suppress
from itertools import chain
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers import expat

from ..errors import InputError
from .text import decode

MOST_DEPTH = 100
MOST_ELEMENTS = 300_000
MOST_TAG_LENGTH = 100_000  # with the text that follows it
LONG_TAG = re.compile(f"<[^<]{{{MOST_TAG_LENGTH}}}")


class _RootReached(Exception):
    """No declaration can follow."""


def bounded_xml(content: str | bytes, most_elements: int) -> Element:
    """The root element. A DOCTYPE is allowed, but the DTD that it names is never fetched.

    The limits are checked around the parser, since a check within it makes it four times slower.
    """
    if len(content) > most_elements and _opening_tags(content) > most_elements:
        raise InputError(f"more than the limit of {most_elements:,} elements.")
    try:
        if isinstance(content, bytes) or "<!" in content:  # bytes may be in any encoding
            _refuse_declarations(content)
        root = fromstring(content)
    except InputError:
        raise
    except (ParseError, expat.ExpatError, LookupError, ValueError) as error:  # or a bad encoding
        raise InputError(f"not well-formed XML: {error}.") from None
    level = [root]
    for _ in range(MOST_DEPTH):
        if not (level := list(chain.from_iterable(filter(len, level)))):
            return root
    raise InputError(f"nested deeper than the limit of {MOST_DEPTH}.")


def _opening_tags(content: str | bytes) -> int:
    text = content if isinstance(content, str) else content.decode("latin-1")
    return text.count("<") - sum(map(text.count, ("</", "<!", "<?")))


def _refuse_declarations(content: str | bytes) -> None:
    """Entities multiply, and so do an attribute's defaults, which are copied into every element."""

    def refuse(*_: object) -> None:
        raise InputError("its DOCTYPE declares entities or attributes, which is unsafe.")

    def stop(*_: object) -> None:
        raise _RootReached

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    parser.StartElementHandler = stop
    with suppress(_RootReached):
        parser.Parse(content, True)


def parse_xml(data: bytes, source: Path) -> Element:
    """A corpus's or a system's XML, with upper-case names and stripped values."""
    text = decode(data, source).lstrip()
    if LONG_TAG.search(text):  # such as one with a million attributes
        raise InputError(
            f"{source}: a tag is longer than the limit of {MOST_TAG_LENGTH:,} letters."
        )
    try:
        root = bounded_xml(text, MOST_ELEMENTS)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    elements = list(root.iter())
    if not _are_tidy(elements):
        for element in elements:
            element.tag = element.tag.rpartition("}")[2].upper()
            element.attrib = {name.upper(): value.strip() for name, value in element.items()}
    return root


def _are_tidy(elements: list[Element]) -> bool:
    """Most files are, and it takes far less to see that than to tidy them."""
    attributes = [element.attrib for element in elements]
    names = "".join({element.tag for element in elements}.union(*attributes))
    values = list(chain.from_iterable(map(dict.values, attributes)))
    return names.isupper() and "}" not in names and values == list(map(str.strip, values))


def words_in(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())
