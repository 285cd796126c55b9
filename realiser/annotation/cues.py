"""What the lexicon, and the names of the scenes' own values, say that words mean."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from ...generation.scene import COLUMN, LOCATION, ROW, Property, Scene
from ...generation.spelling import SYNONYMS, fold
from ..lexicon import Lexicon
from ..loading import SLOT
from .words import NOT, Reader, Words, split, words_of_name

SHORTEST_STEM = 4
PARTLY = 0.8  # how well a word matches another form of it, or a compound that holds it
UNTRUE = 0.15  # how readily a word is taken to say something false, beside something true
MOST_SENSES = 3  # attributes. A word of more, such as "with", points to none
ABSENT = ("0", "none")  # values


class Cue(NamedTuple):
    """The lexicon's evidence for a property in a text, each from 0 to 1."""

    word: float = 0  # its most telling word
    whole: float = 0  # the share of one of its entries' words
    attribute: float = 0  # the same as `word` for any value, if the speaker says what is true


def wordings(
    lexicon: Lexicon | None, properties: Collection[Property], grid: tuple[int, int]
) -> Iterator[tuple[Property, Words]]:
    for stated in sorted(properties):
        if lexicon:
            yield from ((stated, words) for words in _listed(lexicon, stated, grid))
        if _is_presence(stated):
            yield stated, words_of_name(stated.name)[-1:]
        elif stated.value not in ABSENT:
            spellings = (word for word, value in SYNONYMS.items() if value == stated.value != "1")
            yield from ((stated, words_of_name(word)) for word in (stated.value, *spellings))


def _listed(lexicon: Lexicon, stated: Property, grid: tuple[int, int]) -> Iterator[Words]:
    """In "with a dark beard", the colour has only the words that "with a beard" lacks."""
    for entry in lexicon.entries.get(fold(*stated), ()):
        others = entry.says - {fold(*stated)}
        taken = {
            word
            for other in others
            for plain in lexicon.entries[other]
            if plain.says <= others
            for word in split(plain.words)
        }
        yield tuple(word for word in split(SLOT.sub("", entry.words)) if word not in taken)
    for size in (grid[stated.name == ROW], None) if stated.name in LOCATION else ():
        yield split(lexicon.position(stated, size) or "")


def _is_presence(stated: Property) -> bool:
    return stated.value == "1" and stated.name not in LOCATION


def with_positions(properties: Iterable[Property], scene: Scene) -> frozenset[Property]:
    """With every column and row, if the scene has positions."""
    sides = {COLUMN: scene.columns, ROW: scene.rows} if scene.target.cell else {}
    every = (Property(name, str(at + 1)) for name, size in sides.items() for at in range(size))
    return frozenset(properties).union(every)


class Cues:
    """For the properties of one domain on one grid."""

    def __init__(self, said: Iterable[tuple[Property, Words]], reader: Reader) -> None:
        entries = {(one, marked) for one, words in said if (marked := reader.negated(words))}
        # What says that something is there, negated, says that it is not.
        entries |= {
            (Property(stated.name, "0"), tuple(NOT + word for word in words))
            for stated, words in entries
            if _is_presence(stated)
        }
        self._entries = defaultdict[Property, list[Words]](list)
        uses = defaultdict[str, Counter[Property]](Counter)
        for stated, words in sorted(entries):
            self._entries[stated].append(words)
            for word in dict.fromkeys(words):
                uses[word][stated] += 1
        # A word tells of a property as far as more of that one's entries have it than of others'.
        self._telling: dict[str, dict[Property, float]] = {}
        for word, counts in uses.items():
            shares = {p: (times / len(self._entries[p])) ** 2 for p, times in counts.items()}
            self._telling[word] = {p: share / sum(shares.values()) for p, share in shares.items()}
        self._matches = cache(self._find_matches)

    def knows(self, word: str) -> bool:
        return bool(self._matches(word))

    def in_text(self, words: Words, true: Collection[Property]) -> dict[Property, Cue]:
        found: dict[str, float] = {}
        for word in words:
            for known, match in self._matches(word):
                found[known] = max(match, found.get(known, 0))
        by_attribute = defaultdict[str, float](float)
        for word, match in found.items():
            senses = defaultdict[str, float](float)
            for stated, share in self._telling[word].items():
                senses[stated.name] += share * (1 if stated in true else UNTRUE)
            for name, share in senses.items() if len(senses) <= MOST_SENSES else ():
                told = match * (share / sum(senses.values())) ** 2
                by_attribute[name] = max(by_attribute[name], told)
        cues = {}
        for stated in {stated for word in found for stated in self._telling[word]}.union(true):
            word, whole = 0.0, 0.0
            for entry in self._entries.get(stated, ()):
                weights = [self._telling[one][stated] for one in entry]
                heard = [self._telling[one][stated] * found.get(one, 0) for one in entry]
                word, whole = max(word, *heard), max(whole, sum(heard) / sum(weights))
            cues[stated] = Cue(word, whole, by_attribute[stated.name])
        return cues

    def _find_matches(self, word: str) -> list[tuple[str, float]]:
        if word in self._telling:
            return [(word, 1.0)]
        return [(known, PARTLY) for known in self._telling if _are_forms(word, known)]


def _are_forms(word: str, known: str) -> bool:
    """Such as larger and large, dotted and dots, or armchair and chair."""
    if word.startswith(NOT) != known.startswith(NOT):
        return False
    shorter, longer = sorted((word.removeprefix(NOT), known.removeprefix(NOT)), key=len)
    stem = len([*takewhile(bool, map(str.__eq__, shorter, longer, strict=False))])
    shares_stem = stem >= len(shorter) - 1 and (stem >= SHORTEST_STEM or len(longer) <= 2 * stem)
    return len(shorter) >= SHORTEST_STEM and (shares_stem or longer.endswith(shorter))
