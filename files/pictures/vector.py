"""SVG files. One that could act is refused; of any other we copy only what a browser draws."""

import base64
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import count
from xml.etree.ElementTree import Element, tostring

from ...errors import InputError
from ..markup import bounded_xml
from .picture import Picture
from .raster import clean_raster

MOST_BYTES = 2_000_000
MOST_ELEMENTS = 50_000  # a reused element counts every time
MOST_EMBEDDED = 20

SVG = "http://www.w3.org/2000/svg"
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"

_WITH_TEXT = {"a", "style", "text", "textPath", "tspan"}
_DRAWN = re.compile(
    "svg|g|defs|symbol|use|switch|image|path|rect|circle|ellipse|line|polyline|polygon|marker|mask"
    f"|clipPath|pattern|linearGradient|radialGradient|stop|filter|fe[A-Z].*|{'|'.join(_WITH_TEXT)}"
)
_ACTIVE = re.compile("script|foreignobject|handler|iframe|embed|object|set|animate.*", re.I)
_LABEL = re.compile("(data|aria)-.*|role|name|title|alt|label")

_EMBEDDED = re.compile(r"data:image/[\w+]+;base64,(.*)", re.I | re.S)
_COMMENT = re.compile(r"/\*.*?(\*/|\Z)", re.S)
_OUTSIDE = re.compile(
    r"""url\((?![\s"']*(#|data:(font/|application/(x-)?font)))|@import|image-set\(|src\(""", re.I
)
_LINK = re.compile(r"""(url\([\s"']*#)([^\s"'()]+)""", re.I)
_SELECTOR = re.compile(r"([#.])(-?[^\W\d][\w-]*)")


def clean_svg(data: bytes) -> Picture:
    if len(data) > MOST_BYTES:
        raise InputError(f"the SVG is over {MOST_BYTES // 10**6} MB. Save it as PNG.")
    root = bounded_xml(data, MOST_ELEMENTS)
    if _tag(root) != "svg":
        raise InputError("this is a web page or other XML, not an SVG picture.")
    copier = _Copier()
    clean = copier.copy(root)
    problems = [*_active_content(root), *copier.problems]
    if "viewBox" not in root.attrib and not {"width", "height"} <= root.attrib.keys():
        problems.append("the SVG has no size. Give it a viewBox, or a width and a height.")
    if problems:
        raise InputError(*dict.fromkeys(problems))
    _check_reuse(clean)
    clean.set("xmlns", SVG)
    return Picture(tostring(clean, encoding="unicode").encode(), ".svg")


def _too_complex() -> InputError:
    return InputError(f"the SVG draws over {MOST_ELEMENTS:,} elements. Save it as PNG.")


def _tag(element: Element) -> str:
    """Return an SVG element's plain name. Those of other vocabularies keep their namespace."""
    return element.tag.removeprefix(f"{{{SVG}}}")


def _active_content(root: Element) -> list[str]:
    found = []
    for element in root.iter():
        if _ACTIVE.fullmatch(tag := element.tag.rpartition("}")[2]):
            found.append(f"a <{tag}> element")
        found += [f"the event handler {key}" for key in element.attrib if key[:2].lower() == "on"]
    return [f"the SVG holds {what}. Remove it, or save the picture as PNG." for what in found]


class _Copier:
    """Copies what is drawn. Ids and classes, which often name the subject, become numbers."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        numbers = count()
        self._alias: dict[str, str] = defaultdict(lambda: f"n{next(numbers)}")
        self._embedded = 0

    def copy(self, source: Element) -> Element:
        tag = _tag(source)
        copy = Element(tag)
        for key, value in source.attrib.items():
            if key in ("id", "class"):
                copy.set(key, " ".join(self._alias[word] for word in value.split()))
            elif key in ("href", _XLINK_HREF):
                copy.set("href", self._target(value.strip()))
            elif key == _XML_SPACE or not (key.startswith("{") or _LABEL.fullmatch(key)):
                copy.set(key, self._style(value))
        copy.text = source.text if tag in _WITH_TEXT else None
        for child in source:
            if tag != "style" and _DRAWN.fullmatch(_tag(child)):
                copy.append(self.copy(child))
            if tag in _WITH_TEXT and child.tail:
                if len(copy):
                    copy[-1].tail = (copy[-1].tail or "") + child.tail
                else:
                    copy.text = (copy.text or "") + child.tail
        if tag == "style":
            copy.text = self._style_sheet(copy.text or "")
        return copy

    def _target(self, href: str) -> str:
        if href.startswith("#"):
            return f"#{self._alias[href[1:]]}"
        embedded = _EMBEDDED.match(href)
        if not embedded:
            self._refers_outside(href)
            return ""
        self._embedded += 1
        if self._embedded > MOST_EMBEDDED:
            raise InputError(f"the SVG embeds over {MOST_EMBEDDED} pictures. Save it as PNG.")
        try:
            picture = clean_raster(base64.b64decode(embedded[1]))
        except ValueError as error:
            self.problems.append(f"a picture inside the SVG cannot be used: {error}")
            return ""
        return f"data:{picture.media_type};base64,{base64.b64encode(picture.data).decode()}"

    def _style(self, css: str) -> str:
        # A space in a comment's place keeps the words on its two sides from forming a new one.
        css = _COMMENT.sub(" ", css)
        if outside := _OUTSIDE.search(css):
            self._refers_outside(css[outside.start() :])
        if "keyframes" in css.lower():
            self.problems.append("the SVG is animated, which would draw the eye. Save it as PNG.")
        if "\\" in css:  # an escape could spell a reference that the pattern misses
            self.problems.append("the SVG has a backslash in a style. Save the picture as PNG.")
        return _LINK.sub(lambda link: link[1] + self._alias[link[2]], css)

    def _style_sheet(self, css: str) -> str:
        # Selectors are what stands before "{". Elsewhere "#" starts a colour.
        return "".join(
            _SELECTOR.sub(lambda name: name[1] + self._alias[name[2]], piece)
            if piece.endswith("{")
            else piece
            for piece in re.split("(?<=[{}])", self._style(css))
        )

    def _refers_outside(self, reference: str) -> None:
        self.problems.append(
            f"the SVG refers to something outside itself ({reference[:40]!r}). "
            "Embed or remove it, or save the picture as PNG."
        )


def _check_reuse(root: Element) -> None:
    """Refuse a few lines that expand, by <use> within <use>, to more than a browser can draw."""
    by_id = {f"#{element.get('id')}": element for element in reversed(list(root.iter()))}
    parts = {element: list(element) for element in root.iter()}
    for use in root.iter("use"):
        if (href := use.get("href", "")) in by_id:
            parts[use].append(by_id[href])
    drawn: dict[Element, int] = {}
    try:
        for element in TopologicalSorter(parts).static_order():
            drawn[element] = 1 + sum(drawn[part] for part in parts[element])
            if drawn[element] > MOST_ELEMENTS:
                raise _too_complex()
    except CycleError as error:
        raise _too_complex() from error
