"""Portraits. A person's attributes decide what is drawn; his looks only tell him from others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from random import Random

from .heads import FRONT, TURNED, Head
from .markup import SIDE, group, oval, path, shade

_FLAG = ("0", "1")
VALUES = {
    "type": ("person",),
    "age": ("young", "old"),
    "orientation": ("front", "left", "right"),
    "hairColour": ("dark", "light"),
    **dict.fromkeys(("hasHair", "hasBeard", "hasGlasses", "hasShirt", "hasSuit", "hasTie"), _FLAG),
}

INK = "#33282a"
# Each skin stands out against both dark and light hair, and each tie against all that is under it.
SKINS = ("#f9d2b6", "#efbb94", "#e0a778", "#c98d5f", "#b0764d")
DARK_HAIR = ("#1d1a1c", "#2e1f19", "#3d281c")
WHITE_HAIR = ("#fafafa", "#ececee", "#e0e1e4")
BLOND_HAIR = ("#fbe48a", "#f8dc78", "#fdeb9e")
SHIRTS = ("#ffffff", "#d5e7fa", "#fbe0e4", "#def1de", "#e7e0f7")
JUMPERS = ("#3f8a62", "#2f8794", "#7d62a8", "#7c8a3c", "#4f7fc0")
SUITS = ("#27344f", "#3a3d44", "#4a382f", "#22252b", "#424e63")
TIES = ("#d92b2b", "#f08a1d", "#e5407a", "#f0b81f")

TRUNK = "M-18 0L-52 13Q-70 20-73 75H73Q70 20 52 13L18 0ZM-49 46l-2 29M49 46l2 29"
TURNED_TRUNK = "M-15 0L-46 13Q-64 22-65 75H61Q58 22 42 13L16 0ZM-35 46l-1 29"
TIE = "M-7 15H7L4 26L10 62L0 73L-10 62L-4 26ZM-4 26H4"
COLLAR = "M-17-4L0 16L-13 30L-25 6ZM17-4L0 16L13 30L25 6Z"
LAPELS = "M-20 0L-36 20L-29 27L-35 33L-13 75L-22 14ZM20 0L36 20L29 27L35 33L13 75L22 14Z"


@dataclass(frozen=True, slots=True)
class Looks:
    """What no description mentions. Each number, from 0 up to 1, picks one of some alternatives."""

    skin: float
    face: float
    width: float
    nose: float
    mouth: float
    hairstyle: float
    hair_shade: float
    beard: float
    lenses: float
    top: float
    suit: float
    tie: float


def looks_from(seed: str) -> Looks:
    # Of Random's methods, only random() is promised to repeat itself in every version of Python.
    random = Random(seed)
    return Looks(*(random.random() for _ in fields(Looks)))


def draw_person(values: Mapping[str, str], looks: Looks) -> str:
    turned = values["orientation"] != "front"
    width = _pick((0.88, 0.93, 0.98), looks.width)
    portrait = group(
        group(*_body(values, looks, turned), transform="translate(100 122)"),
        group(
            *_head(values, looks, TURNED if turned else FRONT),
            transform=f"translate(100 69)scale({width} .93)",
        ),
        stroke=INK,
        stroke_width=1.6,
    )
    if values["orientation"] == "left":
        return group(portrait, transform=f"matrix(-1 0 0 1 {SIDE} 0)")
    return portrait


def _pick[T](alternatives: Sequence[T], share: float) -> T:
    return alternatives[int(share * len(alternatives))]


def _head(values: Mapping[str, str], looks: Looks, head: Head) -> Iterator[str]:
    old = values["age"] == "old"
    skin = _pick(SKINS, looks.skin)
    light_hair = WHITE_HAIR if old else BLOND_HAIR
    hair = _pick(DARK_HAIR if values["hairColour"] == "dark" else light_hair, looks.hair_shade)

    yield path(_pick(head.faces, looks.face), fill=skin)
    if old:
        yield path(head.wrinkles, stroke=shade(skin, -0.62), stroke_width=1.9)
    else:
        yield path(head.cheeks, fill="#f0605a", stroke="none", opacity=0.45)
    if values["hasBeard"] == "1":
        yield path(_pick(head.beards, looks.beard), fill=hair)
        yield path(head.whiskers, stroke="#8a8078", stroke_width=1.2)
        yield path(head.lips, fill=skin, stroke="none")
    if values["hasHair"] == "1":
        yield path(_pick(head.hairstyles, looks.hairstyle), fill=hair)
    else:
        yield path(head.fringe, fill=hair)
        yield path(head.shine, stroke=shade(skin, 0.6), stroke_width=4)
    yield path(head.ears, fill=skin) + path(head.ear_folds, stroke=shade(skin, -0.35))
    if old:
        yield path(head.bushy_brows, fill=hair, stroke_width=1.2)
    else:
        yield path(head.brows, stroke_width=4) + path(head.brows, stroke=hair, stroke_width=2.4)
    lenses = _pick(head.lenses, looks.lenses) if values["hasGlasses"] == "1" else ""
    yield path(lenses, fill="#e2f2ff", opacity=0.6)
    yield path(head.eyes, fill="#fff", stroke="none") + path(head.pupils, fill=INK, stroke="none")
    yield path(_pick(head.noses, looks.nose), fill=skin)
    yield path(_pick(head.mouths, looks.mouth), fill="#fff", stroke="#7a2f2b", stroke_width=2)
    yield path(lenses and lenses + head.frame, stroke="#111", stroke_width=3.2)


def _body(values: Mapping[str, str], looks: Looks, turned: bool) -> Iterator[str]:
    """Draw from the neck, at the origin, down. Without a shirt a man wears a knitted jumper."""
    shirt, suit, tie = (values[name] == "1" for name in ("hasShirt", "hasSuit", "hasTie"))
    skin, jacket = _pick(SKINS, looks.skin), _pick(SUITS, looks.suit)
    top = _pick(SHIRTS if shirt else JUMPERS, looks.top)

    yield path(TURNED_TRUNK if turned else TRUNK, fill=jacket if suit else top)
    chest = [
        path("M-19 0L-25 8L-13 75H13L25 8L19 0Z", fill=top) if suit else "",
        path("M-16-26V2L0 20L16 2V-26Z", fill=shade(skin, -0.12)),
        *(_shirt(suit) if shirt else _jumper(top, suit)),
        path(TIE, fill=_pick(TIES, looks.tie)) if tie else "",
        path(LAPELS, fill=shade(jacket, 0.2)) if suit else "",
        path(COLLAR, fill=shade(top, 0.6)) if shirt else "",
    ]
    yield group(*chest, transform="matrix(.88 0 .13 1 2 0)" if turned else "scale(1)")


def _shirt(covered: bool) -> Iterator[str]:
    yield path("M-4 18V75M4 18V75", stroke_width=1)
    yield path("".join(oval(0, y, 1.8, 1.8) for y in (32, 48, 64)), fill=INK, stroke="none")
    if not covered:
        yield path("M20 42H40V60L30 64L20 60ZM20 47H40", stroke_width=1.2)


def _jumper(colour: str, covered: bool) -> Iterator[str]:
    if not covered:
        zigzag = "l7-7 7 7" * 6
        yield path(f"M-42 45{zigzag}M-42 57{zigzag}", stroke=shade(colour, 0.55), stroke_width=3)
    yield path("M-19-6Q0 8 19-6L21 9Q0 33-21 9Z", fill=shade(colour, -0.15))
    ribs = "M-14 1v11M-7 3v13M0 4v14M7 3v13M14 1v11"
    yield path(ribs, stroke=shade(colour, -0.4), stroke_width=1.2)
