from collections import defaultdict
from dataclasses import replace

import pytest

from refexp.errors import InputError
from refexp.generation import Corpus, Description, System, score_curves, synthetic_corpus
from support.scenes import item_of, scene_of, training

CORPUS = synthetic_corpus(1, items_per_domain=25)


def watched(**options):
    """For each copy of a system: the items that it trained on, and those that it described."""
    log = []

    class Spy(System):
        def train(self, items):
            self.described = []
            log.append((items, self.described))

        def describe(self, item):
            self.described.append(item)
            return Description(item.scene.target.properties)

    score_curves([(CORPUS, None)], [Spy()], **options)
    return log


def test_training_sets_are_cumulative_and_never_hold_a_test_item():
    log = watched(sizes=[10, 1, 5, 20, 30], samples=3)
    by_domain = defaultdict(list)
    for trained, described in log:
        (domain,) = {item.scene.domain for item in [*trained, *described]}
        assert len(described) == 5
        assert {item.id for item in trained}.isdisjoint(item.id for item in described)
        by_domain[domain].append({item.id for item in trained})
    assert len(by_domain) == 2
    for sets in by_domain.values():
        assert list(map(len, sets)) == [1, 1, 1, 5, 5, 5, 10, 10, 10, 20]  # 20 is all there is
        assert all(sets[k] < sets[k + 3] < sets[k + 6] < sets[9] for k in range(3))
        assert sets[6] != sets[7] != sets[8]


def test_held_out_speakers_are_strangers():
    for trained, described in watched(sizes=[5], samples=1, split="speakers"):
        assert {item.speaker for item in trained}.isdisjoint(item.speaker for item in described)


def test_scores_orders_and_costs_of_a_case_worked_by_hand():
    scene = scene_of("type=mug hue=red rim=gold", "type=mug hue=blue rim=plain")
    corpus = Corpus("mugs", tuple(training(scene, "type rim", "type rim")))
    test = Corpus("test", (item_of(scene, "type=mug rim=gold hue=red"),))
    curves = score_curves([(corpus, test)], sizes=[1], samples=1)
    # {type, rim} shares two of 2 + 3 properties with the reference, and {hue} one of 1 + 3.
    assert {row[3:5]: row[-2] for row in curves.scores} == {
        **{(system, size): 0.8 for system in ("ia", "graph") for size in ("1", "all")},
        ("full-brevity", None): 0.5,
        ("greedy", None): 0.5,
    }
    assert [(row[3], *row[-2:]) for row in curves.preferences if row[4] == "all"] == [
        ("ia", "rim", None),
        ("ia", "type", None),
        ("ia", "hue", None),
        ("graph", "rim=gold", 0),
        ("graph", "type=mug", 0),
    ]


def test_all_problems_are_named_at_once():
    with pytest.raises(InputError) as error:
        score_curves([(CORPUS, None)], ["greedy", "ia@5"], sizes=[0], samples=0)
    assert len(error.value.problems) == 4


def test_a_corpus_that_cannot_train_is_refused():
    silent = replace(CORPUS, items=tuple(replace(i, references=()) for i in CORPUS.items))
    with pytest.raises(InputError, match="no item has a reference"):
        score_curves([(silent, None)])
    with pytest.raises(InputError, match="left to train on"):
        score_curves([(CORPUS, CORPUS)])
