"""Text metrics against sacreBLEU, pycocoevalcap and a brute force, on the same tokens."""

from functools import cache
from random import Random
from statistics import fmean

import pytest
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pytest import approx
from sacrebleu.metrics import BLEU, CHRF

from refexp.analysis.columns import SIGNATURES
from refexp.generation import load_corpus, score_texts
from refexp.generation.scoring import ngrams
from refexp.generation.scoring.text import ScoredTexts, tokens

WORDS = ["the", "a", "red", "reddish", "chair", "left", "of", "é", "椅", "子", "x"]
SENTENCE_BLEU, CHARACTERS = BLEU(tokenize="none", effective_order=True), CHRF()


@cache
def edits(a, b):
    if not (a and b):
        return len(a + b)
    return min(edits(a[1:], b) + 1, edits(a, b[1:]) + 1, edits(a[1:], b[1:]) + (a[0] != b[0]))


def assert_as_the_references(phrases, references):
    scored = ScoredTexts(list(phrases.items()), references)
    mine = {item: [" ".join(tokens(phrase))] for item, phrase in phrases.items()}
    theirs = {item: [" ".join(tokens(one)) for one in references[item]] for item in phrases}
    rouge, cider = (metric.compute_score(theirs, mine)[1] for metric in (Rouge(), Cider()))
    for at, (item, found) in enumerate(zip(phrases, scored.each(), strict=True)):
        (phrase,), texts = mine[item], theirs[item]
        expected = (
            SENTENCE_BLEU.sentence_score(phrase, texts).score,
            CHARACTERS.sentence_score(phrase, texts).score,
            rouge[at],
            cider[at],
            fmean(edits(tuple(phrase.split()), tuple(one.split())) for one in texts),
        )
        assert found == approx(expected, abs=1e-9), (phrase, texts)
    most = max(map(len, theirs.values()))
    streams = [[(one + [None] * most)[at] for one in theirs.values()] for at in range(most)]
    whole = (
        metric.corpus_score([phrase for (phrase,) in mine.values()], streams).score
        for metric in (BLEU(tokenize="none"), CHARACTERS)
    )
    assert scored.pooled(range(len(phrases))) == approx(tuple(whole), abs=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_random_phrases_short_empty_and_repetitive(seed, monkeypatch):
    monkeypatch.setattr(ngrams, "CELLS_AT_ONCE", 200)
    random = Random(seed)
    longest = random.choice([1, 3, 12])

    def text(shortest):
        return " ".join(random.choices(WORDS[: 2 + seed], k=random.randint(shortest, longest)))

    items = [f"i{n}" for n in range(random.choice([1, 2, 30]))]
    references = {item: [text(1) for _ in range(random.randint(1, 4))] for item in items}
    assert_as_the_references({item: text(0) for item in items}, references)


def test_tunas_own_words(tuna_path):
    items = load_corpus(tuna_path).items[::3]
    said = {item.id: item.references[0].text for item in items}
    others = {
        a.id: [said[b.id] for b in items if b is not a and b.scene.id == a.scene.id][:3]
        for a in items
    }
    assert_as_the_references(said, others)


def test_an_item_counts_once_for_cider_however_many_systems_describe_it():
    references = {"a": ["the red chair"], "b": ["the fan"], "c": ["...", ""], "unused": ["red"]}
    alone = score_texts([("a", "red chair"), ("b", "a fan")], references)
    said = [("a", "red chair"), ("a", "chair"), ("c", "x"), ("b", "a fan"), ("d", "x")]
    together = score_texts(said, references)
    assert [together[0], together[3]] == alone and alone[0].cider > 0
    assert together[2] is together[4] is None
    assert score_texts([("c", "x")], references) == [None]


def test_tokens_ignore_case_punctuation_and_how_an_accent_is_stored():
    assert tokens("The LEFT-hand cafe\u0301,  2nd!") == ["the", "left", "hand", "café", "2nd"]
    assert tokens("青いマグ。") == list("青いマグ")
    assert tokens("लाल कुर्सी") == ["लाल", "कुर्सी"]


def test_the_signatures_state_what_sacrebleu_would():
    for name, metric in (("bleu", SENTENCE_BLEU), ("chrf", CHARACTERS)):
        metric.sentence_score("a", ["a"])
        stated = dict(part.split(":") for part in SIGNATURES[name].split("|"))
        theirs = dict(part.split(":") for part in str(metric.get_signature()).split("|"))
        for setting in theirs.keys() - {"nrefs", "case", "tok", "version"}:
            assert stated[setting] == theirs[setting]
