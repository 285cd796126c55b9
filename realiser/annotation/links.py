"""Where a text turns from an entity to its landmark, and by which relation."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...generation.spelling import fold_name
from ..lexicon import Lexicon
from .regression import Case, Regression
from .words import Words, split, words_of_name

SIGN = 0.6  # a word is a sign of a landmark if this share of the examples with it have one
RARELY_LAST = 0.2  # a noun can be such a sign too, but a relation's words seldom end a text
REACH = 6  # words that can name the relation
GUESS = (-4.0, 2.0, 5.0)  # the weights of a constant, of being true, and of being in the lexicon
SD_WORD = 1.5


class Linked(NamedTuple):
    """A confirmed example."""

    words: Words
    holding: frozenset[str]  # the relations that its entity has
    relation: str | None  # the first that it says


class Links:
    def __init__(
        self, examples: Sequence[Linked], relations: Collection[str], lexicon: Lexicon | None
    ) -> None:
        self._relations = sorted(relations)
        listed = lexicon.relations if lexicon else {}
        self._phrases = {
            name: {split(listed.get(fold_name(name), "")), words_of_name(name)} - {()}
            for name in self._relations
        }
        self._signs = _signs(examples)
        self._openers = set[Words]().union(*self._phrases.values())
        self._sizes = sorted({1, *map(len, self._openers)}, reverse=True)  # learned ones have 1
        self._learn_openers([one.words for one in examples if one.relation])
        taught = [
            (self._case(words, name, holding), name == relation)
            for words, holding, relation in dict.fromkeys(examples)
            if self.parted(words)[1]
            for name in self._relations
        ]
        self._model = Regression(taught, GUESS, 1)

    def parted(self, words: Words) -> tuple[Words, Words]:
        """Those before the first relation's words, and those after: none if it has no such."""
        spans = ((at, at + size) for at in range(len(words)) for size in self._sizes)
        found = (
            span for span in spans if span[1] <= len(words) and words[slice(*span)] in self._openers
        )
        start, end = next(found, (len(words),) * 2)
        while end < len(words) and (words[end],) in self._openers:
            end += 1
        return words[:start], words[end:]

    def relation(self, words: Words, holding: Collection[str]) -> tuple[str | None, float]:
        """The likeliest, or none, with its chance."""
        if not self.parted(words)[1]:
            return None, 1
        chances = self._model.chances([self._case(words, one, holding) for one in self._relations])
        if sum(chances) < 0.5:
            return None, 1 - sum(chances)
        return self._relations[chances.index(max(chances))], max(chances) / max(1, sum(chances))

    def _learn_openers(self, texts: list[Words]) -> None:
        """As few more words as will part all of these texts."""
        while texts := [words for words in texts if not self.parted(words)[1]]:
            new = (word for words in texts for word in dict.fromkeys(words[1:-1]))
            uses = Counter(w for w in new if w in self._signs and (w,) not in self._openers)
            if not uses:
                return
            self._openers.add((max(uses, key=lambda word: (uses[word], self._signs[word])),))

    def _case(self, words: Words, name: str, holding: Collection[str]) -> Case:
        near = words[max(0, len(self.parted(words)[0]) - 2) :][:REACH]
        spans = {near[at:end] for at in range(len(near)) for end in range(len(near) + 1)}
        features: dict[Hashable, float] = dict.fromkeys((*near, *pairwise(near)), SD_WORD)
        return Case((1, name in holding, bool(spans & self._phrases[name])), name, features)


def _signs(examples: Sequence[Linked]) -> dict[str, float]:
    uses = Counter(word for one in examples for word in set(one.words))
    hits = Counter(word for one in examples if one.relation for word in set(one.words))
    last = Counter(word for one in examples for word in one.words[-1:])
    shares = {word: hits[word] / (uses[word] + 0.5) for word in hits}
    return {w: s for w, s in shares.items() if s > SIGN and last[w] < RARELY_LAST * uses[w]}
