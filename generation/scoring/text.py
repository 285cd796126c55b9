"""How like its references a phrase is in words: BLEU, chrF, ROUGE-L, CIDEr-D and edit distance.

The values are sacreBLEU's and pycocoevalcap's. Those count one phrase at a time, and so take
several times as long.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from ...files.arrays import ratio_or_zero
from ..spelling import is_unspaced
from .ngrams import Counts, counts_by_order, most_in_group, overlaps

WORD_ORDERS, CHARACTER_ORDERS = 4, 6
CHRF_BETA, ROUGE_BETA = 2, 1.2
CIDER_SIGMA, CIDER_SCALE = 6, 10
PLAIN = re.compile("[a-z0-9 ]*")  # as most phrases are


class TextScores(NamedTuple):
    bleu: float
    chrf: float
    rouge_l: float
    cider: float
    edit_distance: float


def tokens(text: str) -> list[str]:
    """Without case or punctuation. A script that has no spaces gives a token a character."""
    text = unicodedata.normalize("NFC", text.casefold())
    return (text if PLAIN.fullmatch(text) else "".join(map(_spaced, text))).split()


@cache
def _spaced(character: str) -> str:
    kind = unicodedata.category(character)
    if kind[0] in "PZC":
        return "" if kind == "Cf" else " "  # such as a soft hyphen, which parts no word
    return f" {character} " if kind[0] == "S" or is_unspaced(character) else character


def score_texts(
    said: Sequence[tuple[str, str]], references: Mapping[str, Sequence[str]]
) -> list[TextScores | None]:
    """For each (item, phrase), or None where the item has no reference in words.

    CIDEr weighs an n-gram by how few of the items in `said` have it in a reference.
    """
    return ScoredTexts(said, references).each()


class ScoredTexts:
    """Each distinct text is counted once, and each phrase paired with each of its references."""

    def __init__(
        self, said: Sequence[tuple[str, str]], references: Mapping[str, Sequence[str]]
    ) -> None:
        listed = {item: references.get(item, ()) for item, _ in said}
        texts = dict.fromkeys(chain((phrase for _, phrase in said), *listed.values()))
        number, words = dict(zip(texts, count())), [tokens(text) for text in texts]
        theirs = {
            item: kept
            for item, given in listed.items()
            if (kept := [number[text] for text in given if words[number[text]]])
        }
        scored = dict(zip(dict.fromkeys(one for one in said if one[0] in theirs), count()))
        self._places = [scored.get(one) for one in said]
        if not scored:
            return
        items = dict(zip(theirs, count()))
        self._own = np.array([number[phrase] for _, phrase in scored])
        self._item = np.array([items[item] for item, _ in scored])
        self._sizes = np.array([len(theirs[item]) for item, _ in scored])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._mine = np.repeat(self._own, self._sizes)
        self._theirs = np.array([text for item, _ in scored for text in theirs[item]])
        self._count_words(words, list(theirs.values()))
        self._count_characters(["".join(text) for text in words])

    def each(self) -> list[TextScores | None]:
        if all(place is None for place in self._places):
            return [None for _ in self._places]
        columns = (_bleu(self._bleu, True), _chrf(self._chrf), *self._others)
        rows = [*map(TextScores._make, np.column_stack(columns).tolist())]
        return [None if place is None else rows[place] for place in self._places]

    def pooled(self, chosen: Sequence[int]) -> tuple[float, float] | None:
        """BLEU and chrF of these of the phrases as one corpus, which is not their mean."""
        if not (rows := [at for one in chosen if (at := self._places[one]) is not None]):
            return None
        bleu, chrf = (part[rows].sum(axis=0, keepdims=True) for part in (self._bleu, self._chrf))
        return _bleu(bleu, False).item(), _chrf(chrf).item()

    def _count_words(self, words: list[list[str]], by_item: list[list[int]]) -> None:
        codes: dict[str, int] = {}
        coded = [[codes.setdefault(word, len(codes)) for word in text] for text in words]
        lengths = np.array([len(text) for text in coded])
        references = np.array([*chain(*by_item)])
        owners = np.repeat(np.arange(len(by_item)), [len(one) for one in by_item])
        matches, cosines = [], []
        for counts in counts_by_order(
            np.array([*chain(*coded)], int), lengths, WORD_ORDERS, narrow=True
        ):
            allowed = most_in_group(counts[references], owners, len(by_item))
            matches.append(overlaps(counts, self._own, allowed, self._item))
            cosines.append(self._cosines(counts, allowed))

        mine, theirs = lengths[self._mine], lengths[self._theirs]
        closest = theirs[self._best(2 * abs(mine - theirs) + (theirs > mine))]  # or the shorter
        totals = _totals(lengths[self._own], WORD_ORDERS)
        self._bleu = np.column_stack([*matches, totals, closest])

        gap = np.maximum(mine, 1) - theirs  # CIDEr-D takes a length to be the number of bigrams
        cider = np.mean(cosines, axis=0) * np.exp(-(gap**2) / (2 * CIDER_SIGMA**2)) * CIDER_SCALE
        pairs = [
            (coded[a], coded[b])
            for a, b in zip(self._mine.tolist(), self._theirs.tolist(), strict=True)
        ]
        common = np.array([LCSseq.similarity(a, b) for a, b in pairs])
        edits = np.array([Levenshtein.distance(a, b) for a, b in pairs])
        precision, recall = (
            np.maximum.reduceat(ratio_or_zero(common, length), self._starts)
            for length in (mine, theirs)
        )
        self._others = _f_score(precision, recall, ROUGE_BETA), self._mean(cider), self._mean(edits)

    def _cosines(self, counts: Counts, by_item: Counts) -> np.ndarray:
        holders = np.bincount(by_item.indices, minlength=by_item.shape[1])
        weights = counts.copy()
        weights.data *= np.log(by_item.shape[0] / np.maximum(holders, 1))[weights.indices]
        norms = np.sqrt((weights * weights).sum(axis=1))
        shared = overlaps(weights, self._mine, weights, self._theirs, weighted=True)
        return ratio_or_zero(shared, norms[self._mine] * norms[self._theirs])

    def _count_characters(self, texts: list[str]) -> None:
        lengths = np.array([len(text) for text in texts])
        symbols = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")
        matches = [
            overlaps(counts, self._mine, counts, self._theirs)
            for counts in counts_by_order(symbols, lengths, CHARACTER_ORDERS, narrow=False)
        ]
        mine, theirs = (_totals(lengths[at], CHARACTER_ORDERS) for at in (self._mine, self._theirs))
        by_pair = np.column_stack([*matches, mine * (theirs > 0), theirs])
        self._chrf = by_pair[self._best(-_chrf(by_pair))]

    def _best(self, costs: np.ndarray) -> np.ndarray:
        """Each phrase's cheapest pair, the first of equals."""
        return np.lexsort((costs, np.repeat(self._starts, self._sizes)))[self._starts]

    def _mean(self, by_pair: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_pair, self._starts) / self._sizes


def _bleu(counted: np.ndarray, effective_order: bool) -> np.ndarray:
    """From matches and totals by order, and the reference's length. Each order without a match
    gets half as much of one as the last. `effective_order` skips those too long for a phrase."""
    matches, totals, closest = np.split(counted, [WORD_ORDERS, 2 * WORD_ORDERS], axis=1)
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=1))
    precisions = np.where(totals > 0, ratio_or_zero(smoothed, totals), float(effective_order))
    orders = np.maximum((totals > 0).sum(axis=1), 1)
    brevity = np.exp(np.minimum(0, 1 - ratio_or_zero(closest[:, 0], totals[:, 0])))
    return 100 * brevity * precisions.prod(axis=1) ** (1 / orders) * matches.any(axis=1)


def _chrf(counted: np.ndarray) -> np.ndarray:
    """From matches, the phrase's totals and the reference's, by order."""
    matches, mine, theirs = np.split(counted, 3, axis=1)
    orders = ((mine > 0) & (theirs > 0)).sum(axis=1)
    precision, recall = (
        ratio_or_zero(ratio_or_zero(matches, n).sum(axis=1), orders) for n in (mine, theirs)
    )
    return 100 * _f_score(precision, recall, CHRF_BETA)


def _totals(lengths: np.ndarray, orders: int) -> np.ndarray:
    return np.maximum(lengths[:, None] - np.arange(orders), 0)


def _f_score(precision: np.ndarray, recall: np.ndarray, beta: float) -> np.ndarray:
    return ratio_or_zero((1 + beta**2) * precision * recall, beta**2 * precision + recall)
