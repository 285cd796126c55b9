"""Which properties some words about one entity mention: a regression with a case for each."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

from ...generation.scene import TYPE, AttributeSet, Property
from .cues import Cue, Cues
from .regression import Case, Regression
from .synonyms import Synonyms, Use
from .words import Words


class Evidence(NamedTuple):
    """What speaks for a property. All but the first four are 0 unless it is true of the entity."""

    always: float
    word: float  # see `Cue`
    whole: float
    rival: float  # how much better the lexicon's words fit another value of its attribute
    is_true: float
    true_word: float
    true_whole: float
    attribute: float
    synonym: float  # a word that the lexicon lacks goes with it in all the texts
    aligned: float  # any word goes with it in the confirmed ones
    strange: float  # some word is in neither the lexicon nor the confirmed texts
    noun: float  # it is the type, and some word is not in the lexicon


# The weights before any example.
GUESS = Evidence(-6, 4, 2.5, -1.5, 3, 1, 0.5, 1.5, 4.5, 2, 0, 3.5)
SD_EVIDENCE, SD_WORD, SD_PAIR = 1.5, 1.5, 1.0
STEM = 4  # letters
CLEAR_CUE = 0.5
UNLISTED = 0.3  # the share of mentions that are taken to have a word which the lexicon lacks
NOUNS = 0.8  # the least share of phrases that are taken to name the type
LIKELY = 0.45  # a little under a half, since Dice loses more by a miss than by an extra


class Utterance(NamedTuple):
    words: Words
    true: AttributeSet  # of the entity
    cues: Cues
    mentioned: AttributeSet | None = None  # if it is a confirmed example


class Mentions:
    """Learns from the confirmed `utterances`, and from the words and entities of all of them."""

    def __init__(self, utterances: Sequence[Utterance]) -> None:
        self._cued: dict[Hashable, Mapping[Property, Cue]] = {}
        utterances = list(dict.fromkeys(utterances))  # a repeat teaches nothing new about its words
        examples = {one: one.mentioned for one in utterances if one.mentioned is not None}
        self._rates = self._mention_rates(utterances)
        self._seen = Counter(word for one in examples for word in set(one.words))
        self._synonyms = Synonyms({one: self._unlisted(one) for one in utterances})
        self._aligned = Synonyms(
            {one: Use(one.words, dict.fromkeys(sorted(said), 1)) for one, said in examples.items()}
        )
        taught = (
            (case, stated in said)
            for one, said in examples.items()
            for stated, case in self._cases(one).items()
        )
        self._model = Regression(list(taught), GUESS, SD_EVIDENCE)

    def propose(self, utterance: Utterance) -> tuple[AttributeSet, float]:
        """At most one value of each attribute, and the chance that all of it is right."""
        cases = self._cases(utterance)
        chances = dict(zip(cases, self._model.chances([*cases.values()]), strict=True))
        best = {stated.name: stated for stated in sorted(chances, key=chances.__getitem__)}
        chosen = frozenset(stated for stated in best.values() if chances[stated] > LIKELY)
        return chosen, prod(p if stated in chosen else 1 - p for stated, p in chances.items())

    def _cues_in(self, utterance: Utterance) -> Mapping[Property, Cue]:
        if (key := utterance[:3]) not in self._cued:
            self._cued[key] = utterance.cues.in_text(utterance.words, utterance.true)
        return self._cued[key]

    def _clearly_cued(self, utterance: Utterance) -> set[str]:
        return {p.name for p, cue in self._cues_in(utterance).items() if cue.word > CLEAR_CUE}

    def _mention_rates(self, utterances: Sequence[Utterance]) -> dict[str, float]:
        """How often each attribute is mentioned, by the annotations or else by the lexicon."""
        present, said = Counter[str](), Counter[str]()
        for one in utterances:
            present.update(p.name for p in one.true)
            is_known = one.mentioned is not None
            said.update(
                {p.name for p in one.mentioned or ()} if is_known else self._clearly_cued(one)
            )
        rates = {name: min(1, (said[name] + 1) / (times + 4)) for name, times in present.items()}
        return rates | {TYPE: max(rates.get(TYPE, 0), NOUNS)}

    def _unlisted(self, utterance: Utterance) -> Use:
        """The words that the lexicon lacks, and the properties that are still without a word."""
        chances = {p: self._rates.get(p.name, 0) for p in utterance.true}
        if utterance.mentioned is not None:
            chances = dict.fromkeys(utterance.mentioned, 1.0)
        cued = self._clearly_cued(utterance)
        return Use(
            [word for word in utterance.words if not utterance.cues.knows(word)],
            {p: UNLISTED * chances[p] for p in sorted(chances) if p.name not in cued},
        )

    def _cases(self, utterance: Utterance) -> dict[Property, Case]:
        """One for each of the entity's properties, and for each other that the words hint at.
        An example's own annotation counts for nothing in its case, as if it were a new text."""
        words, true, cued = utterance.words, utterance.true, self._cues_in(utterance)
        unlisted = self._unlisted(utterance._replace(mentioned=None))
        synonyms = self._synonyms.evidence(unlisted, utterance)
        rates = {p: self._rates.get(p.name, 0) for p in sorted(true)}
        aligned = self._aligned.evidence(Use(words, rates), utterance)
        strange = any(
            self._seen[word] <= (utterance.mentioned is not None) for word in unlisted.words
        )
        forms = (*words, *(word[:STEM] + "-" for word in words if len(word) >= STEM))
        grams = dict.fromkeys(forms, SD_WORD) | dict.fromkeys(pairwise(("", *words, "")), SD_PAIR)
        cases = {}
        for stated, cue in sorted(cued.items()):
            if not ((is_true := stated in true) or cue.word > CLEAR_CUE / 3):
                continue
            rival = max(other.word for p, other in cued.items() if p.name == stated.name)
            of_true = (1, *cue, synonyms.get(stated, 0), aligned.get(stated, 0), strange)
            of_true += (stated.name == TYPE and bool(unlisted.words),)
            evidence = (1, cue.word, cue.whole, rival - cue.word, *(is_true * e for e in of_true))
            # The value comes from the scene, so a word is learned once for its whole attribute.
            own = {None: 1.0, 0: aligned.get(stated, 0), **grams}
            cases[stated] = Case(evidence, (stated.name, is_true), own)
        return cases
