"""XML from strangers: with no entities, and bounded in size and depth."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from ..errors import InputError
from .text import decode

MOST_DEPTH = 100
MOST_ELEMENTS = 300_000
MOST_TAG_LENGTH = 100_000  # with the text that follows it


class _BoundedBuilder(TreeBuilder):
    def __init__(self, most_elements: int) -> None:
        super().__init__()
        self._most, self._depth, self._elements = most_elements, 0, 0

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        self._depth += 1
        self._elements += 1
        if self._depth > MOST_DEPTH:
            raise InputError(f"nested deeper than the limit of {MOST_DEPTH}.")
        if self._elements > self._most:
            raise InputError(f"more than the limit of {self._most:,} elements.")
        return super().start(tag, attrs)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag)


def bounded_xml(content: str | bytes, most_elements: int) -> Element:
    """The root element. A DOCTYPE is allowed, but the DTD that it names is never fetched."""
    parser = DefusedXMLParser(target=_BoundedBuilder(most_elements))
    parser.parser.AttlistDeclHandler = _refuse_defaults
    try:
        parser.feed(content)
        return parser.close()
    except InputError:
        raise
    except DefusedXmlException:
        raise InputError("its DOCTYPE declares entities or attributes, which is unsafe.") from None
    except (ParseError, LookupError, ValueError) as error:  # the last two: unusable encodings
        raise InputError(f"not well-formed XML: {error}.") from None


def parse_xml(data: bytes, source: Path) -> Element:
    """A corpus's or a system's XML, with upper-case names and stripped values."""
    text = decode(data, source).lstrip()
    # The parser builds a whole tag before we see it, so a million attributes must be stopped here.
    if re.search(f"<[^<]{{{MOST_TAG_LENGTH}}}", text):
        raise InputError(
            f"{source}: a tag is longer than the limit of {MOST_TAG_LENGTH:,} letters."
        )
    try:
        root = bounded_xml(text, MOST_ELEMENTS)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].upper()
        element.attrib = {name.upper(): value.strip() for name, value in element.attrib.items()}
    return root


def _refuse_defaults(*_declaration: object) -> None:
    # An inline DTD's defaults are copied into every element, so they multiply as entities do.
    raise DefusedXmlException


def words_in(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())
