"""A text as words: in one spelling, with typos mended and with what is negated marked."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...generation.spelling import is_unspaced

NOT = "¬"  # in front of a negated word
STOP = "."  # stands for any mark that ends a clause
NEGATED_WORDS = 3  # the most that one negation reaches
MOST_WORDS = 200  # of a text; a description has a dozen
SHORTEST_MENDED, LONG_WORD = 4, 8  # letters. A long word may have two slips

Words = tuple[str, ...]


def split(text: str) -> Words:
    spaced = "".join(map(_spaced, unicodedata.normalize("NFKD", text.casefold())))
    return tuple(spaced.split()[:MOST_WORDS])


@cache
def _spaced(character: str) -> str:
    kind = unicodedata.category(character)
    if character in "'’`" or "\u0300" <= character <= "\u036f":  # people leave out accents
        return ""
    if kind[0] in "PSZC":
        return f" {STOP} " if character in ".,;:!?()。、" else " "
    return f" {character} " if is_unspaced(character) else character


def words_of_name(name: str) -> Words:
    """An attribute's, value's or relation's own words: "hasGlasses" has two."""
    return split(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


class Reader:
    """`sure` words are right however rare they are. Others are, once they recur in the `texts`."""

    def __init__(
        self,
        sure: Collection[str],
        texts: Iterable[str],
        negations: Iterable[str],
        conjunction: str,
    ) -> None:
        self._negations = {word for negation in negations for word in split(negation)}
        self._ends = {STOP, *split(conjunction)}
        self._counts = Counter(word for text in set(texts) for word in set(split(text)))
        self._sure = {*sure, *self._negations}
        known = self._sure.union(word for word, times in self._counts.items() if times > 2)
        self._known = sorted(known, key=lambda word: (-self._counts[word], word))
        self._mended = {word: word for word in known}

    def read(self, text: str) -> Words:
        return self.negated(map(self._mend, split(text)))

    def negated(self, words: Iterable[str]) -> Words:
        marked, reach = [], 0
        for word in words:
            if word in self._negations:
                reach = NEGATED_WORDS
            else:
                reach = 0 if word in self._ends else reach
                marked.append(NOT + word if reach else word)
                reach = max(0, reach - 1)
        return tuple(marked)

    def _mend(self, word: str) -> str:
        if word not in self._mended:
            slips = (len(word) >= SHORTEST_MENDED) + (len(word) >= LONG_WORD)
            near = process.extractOne(word, self._known, scorer=OSA.distance, score_cutoff=slips)
            self._mended[word] = near[0] if near and word.isalpha() else word
        return self._mended[word]
