"""Words that the lexicon lacks, matched to properties by the scenes in which people use them.

Each word is put down to one of the properties that its text might be mentioning, or to none (IBM
model 1). So "couch" goes to `type=sofa` if it turns up with sofas that have no other noun, and that
needs no annotation.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...generation.scene import Property

ROUNDS = 12
NO_PROPERTY = Property("", "")
UNKNOWN, TINY = 1e-3, 1e-12  # a word that only its own text has must not count as certain
SMOOTHING = 0.5  # uses of words not yet met, for each property


class Use(NamedTuple):
    words: Sequence[str]
    chances: Mapping[Property, float]  # that each is mentioned with one of these words


class Synonyms:
    def __init__(self, uses: Mapping[Any, Use]) -> None:
        self._uses = uses
        links = [
            (at, word, stated, chance)
            for at, (word, use) in enumerate(
                (w, use) for use in uses.values() for w in dict.fromkeys(use.words)
            )
            for stated, chance in _sources(use).items()
        ]
        self._counts: dict[tuple[str, Property], float] = {}
        self._totals: dict[Property, float] = {}
        if not links:
            return
        tokens, words, sources, chances = zip(*links, strict=True)
        pairs, properties = {}, {}
        pair = np.array(
            [pairs.setdefault(one, len(pairs)) for one in zip(words, sources, strict=True)]
        )
        source = np.array([properties.setdefault(one, len(properties)) for one in sources])
        token, prior = np.array(tokens), np.array(chances)
        weights = counts = totals = prior
        for _ in range(ROUNDS):
            shares = weights / np.bincount(token, weights)[token]
            counts, totals = np.bincount(pair, shares), np.bincount(source, shares)
            weights = prior * counts[pair] / (totals[source] + SMOOTHING) + TINY
        self._counts = dict(zip(pairs, counts.tolist(), strict=True))
        self._totals = dict(zip(properties, totals.tolist(), strict=True))

    def evidence(self, use: Use, key: object) -> dict[Property, float]:
        """For each property, the chance that one of the words is for it. What the use with this
        `key` has taught is left out."""
        found, counted_as = dict.fromkeys(use.chances, 0.0), self._uses.get(key)
        for word in dict.fromkeys(use.words):
            own = self._shares(word, counted_as, {}) if counted_as else {}
            for stated, share in self._shares(word, use, own).items():
                found[stated] = max(share, found.get(stated, 0))
        return found

    def _shares(self, word: str, use: Use, less: Mapping[Property, float]) -> dict[Property, float]:
        weights = {
            stated: chance
            * max(0, self._counts.get((word, stated), 0) - less.get(stated, 0))
            / (self._totals.get(stated, 0) + SMOOTHING)
            for stated, chance in _sources(use).items()
        }
        total = sum(weights.values()) + (UNKNOWN if less else TINY)
        return {stated: weight / total for stated, weight in weights.items()}


def _sources(use: Use) -> dict[Property, float]:
    return {NO_PROPERTY: 1.0, **use.chances}
