import random
from dataclasses import replace
from itertools import product
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from refexp.generation import (
    Adaptive,
    Learned,
    Property,
    Reference,
    SearchBudgetError,
    Trained,
    dice,
    score,
    score_systems,
    synthetic_corpus,
)
from refexp.generation.algorithms import learned_regression
from refexp.generation.algorithms.learned_choice import best_set, dice_gains, likely_sets
from refexp.generation.algorithms.learned_features import PROGRESS_COLUMNS, Targets, progress_of
from refexp.generation.algorithms.learned_regression import Group, Weights, design, fit
from refexp.generation.algorithms.learned_speakers import Habits
from refexp.generation.search import Budget
from support.corpus_files import load_once
from support.scenes import best_possible_sets, item_of, said, scene_of, scenes, training

SCENE = scene_of("type=mug hue=red rim=gold", "type=mug hue=blue rim=plain")
BOTH = pytest.mark.parametrize("system", ["learned", "adaptive"])


def spoken(speaker, *references, condition=None):
    return [replace(i, speaker=speaker, condition=condition) for i in training(SCENE, *references)]


def names(model, **details):
    return sorted(p.name for p in model.describe(item_of(SCENE, **details)).attributes)


def rules_out(scene):
    columns = sorted(scene.target.properties)
    return np.array([[p not in other.properties for other in scene.distractors] for p in columns])


@given(scenes(), st.integers(0, 999))
def test_the_choice_has_the_highest_expected_dice_by_brute_force(scene, seed):
    rng, columns = np.random.default_rng(seed), sorted(scene.target.properties)
    sets, weights = rng.random((8, len(columns))) < 0.35, rng.dirichlet(np.ones(8))
    other = Property("other", "other")
    references = [{other, *(columns[at] for at in np.flatnonzero(row))} for row in sets]

    def expected(attributes):
        return weights @ [dice(attributes, reference) for reference in references]

    every = np.ones(len(columns), bool)
    places = best_set(dice_gains(sets, weights, 1), rules_out(scene), Budget(scene), every, ~every)
    chosen, candidates = frozenset(columns[at] for at in places), best_possible_sets(scene)
    assert chosen in candidates
    assert expected(chosen) == pytest.approx(max(map(expected, candidates)))


def test_a_search_past_its_budget_stops():
    gains = np.outer(1 / np.arange(1, 5), [0.0, 0.0, 0.0])
    with pytest.raises(SearchBudgetError):
        best_set(
            gains, rules_out(SCENE), Budget(SCENE, steps=20), np.ones(3, bool), np.zeros(3, bool)
        )


def test_likely_sets_are_exact_when_few():
    sets, weights = likely_sets(3, lambda earlier: 0.2 + 0.3 * earlier.sum(axis=1))
    found = dict(zip(map(tuple, sets.tolist()), weights, strict=True))
    assert set(found) == set(product([False, True], repeat=3))
    assert found[True, False, True] == pytest.approx(0.2 * 0.5 * 0.5)


def test_thinning_keeps_the_rates_of_25_unlikely_attributes():
    sets, weights = likely_sets(25, lambda earlier: np.full(len(earlier), 0.3))
    assert len(sets) <= 256
    assert weights.sum() == pytest.approx(1)
    assert weights @ sets == pytest.approx(np.full(25, 0.3), abs=0.12)  # 4 SE of 256 draws
    assert (weights @ sets).mean() == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize(("earlier", "expected"), [(False, 1 - 0.6 * 0.8), (True, 1 - 0.8)])
def test_risk_is_the_chance_that_later_attributes_miss_what_this_one_rules_out(earlier, expected):
    # b rules out the first two distractors. Without it, one needs c (or a) and the other d.
    scene = scene_of("a=1 b=1 c=1 d=1", "a=0 b=0 c=0 d=1", "a=1 b=0 c=1 d=0", "a=1 b=1 c=0 d=1")
    targets = Targets.of([scene], [sorted(scene.target.properties)])
    *_, risk, _ = progress_of(targets, np.array([[earlier]]), np.array([0.1, 0.3, 0.6, 0.8]))[0]
    assert risk == pytest.approx(expected)


def test_with_fixed_priors_the_fit_is_ridge_logistic_regression(monkeypatch):
    monkeypatch.setattr(learned_regression, "ADAPTING", ())
    rng = np.random.default_rng(1)
    shared, own = rng.normal(size=(2, 2, 60, 3))
    outcomes = rng.random((2, 60)) < 1 / (1 + np.exp(-shared[..., 0] - own[..., 1]))
    designs = [design(np.zeros(60), [Group(shared[k], 1)], [Group(own[k], 1)]) for k in (0, 1)]
    ours = fit(designs, outcomes)
    whole = np.block([[shared[0], own[0], 0 * own[0]], [shared[1], 0 * own[1], own[1]]])
    theirs = LogisticRegression(fit_intercept=False, tol=1e-10).fit(whole, outcomes.ravel())
    assert np.concatenate([ours.shared, *ours.own]) == pytest.approx(theirs.coef_[0], abs=1e-5)


def test_a_group_of_useless_features_is_shrunk_harder(monkeypatch):
    rng = np.random.default_rng(1)
    signal, noise = rng.normal(size=(200, 1)), rng.normal(size=(200, 20))
    outcome = rng.random(200) < 1 / (1 + np.exp(-2 * signal[:, 0]))
    features = design(
        np.zeros(200), [Group(np.ones((1, 1)), 1)], [Group(signal, 1), Group(noise, 1)]
    )
    adapted = fit([features], [outcome]).own[0]
    monkeypatch.setattr(learned_regression, "ADAPTING", ())
    fixed = fit([features], [outcome]).own[0]
    assert np.abs(adapted[1:]).mean() < 0.7 * np.abs(fixed[1:]).mean()
    assert adapted[0] == pytest.approx(2, abs=0.5)


@BOTH
def test_it_repeats_what_everyone_says_but_still_distinguishes(system):
    assert said(system, SCENE, training(SCENE, *["type hue rim"] * 9)) == "hue rim type"
    assert said(system, SCENE, training(SCENE, *["rim"] * 9)) == "rim"
    assert said(system, SCENE, training(SCENE, *["type"] * 9, "type rim")) == "rim type"


def test_adaptive_follows_the_speaker_and_is_learned_for_a_stranger():
    items = [
        item
        for k in range(6)
        for item in spoken(f"s{k}", *["type hue" if k < 4 else "type rim"] * 6)
    ]
    adaptive, learned = Trained(Adaptive(), items), Trained(Learned(), items)
    assert names(adaptive, speaker="s0") == ["hue", "type"]
    assert names(adaptive, speaker="s5") == ["rim", "type"]
    assert names(learned, speaker="s5") == names(learned, speaker="s0") != ["rim", "type"]
    assert names(adaptive, speaker="new") == names(adaptive) == names(learned)


def test_adaptive_follows_the_condition():
    items = [
        item
        for k in range(30)
        for told in ("hue", "rim")
        for item in spoken(f"s{k % 3}", f"type {told}", condition=told)
    ]
    adaptive = Trained(Adaptive(), items)
    for told in ("hue", "rim"):
        assert names(adaptive, speaker="s0", condition=told) == [told, "type"]


@BOTH
def test_changing_a_test_items_reference_cannot_change_the_output_for_it(system):
    corpus = synthetic_corpus(3, items_per_domain=20)

    def outputs(items):
        rows = score_systems(replace(corpus, items=tuple(items)), [system], folds=2).rows
        return {row.item: row.attributes for row in rows}

    before, others_moved = outputs(corpus.items), False
    for item in corpus.items[::10]:
        opposite = Reference(item.scene.target.properties - item.references[0].attributes)
        changed = replace(item, references=(opposite,) * 5)
        after = outputs(changed if other is item else other for other in corpus.items)
        assert after[item.id] == before[item.id]
        others_moved |= after != before
    assert others_moved  # the change was big enough to matter wherever it was trained on


@settings(max_examples=30)
@given(st.lists(scenes(names=("a", "b", "type")), max_size=4), scenes(), st.randoms())
def test_any_training_set_gives_a_best_possible_description_of_any_scene(seen, scene, rng):
    items = [
        item_of(s, " ".join(str(p) for p in sorted(s.target.properties) if rng.random() < 0.5))
        for s in seen
    ]
    model = Trained(Adaptive(), [replace(item, speaker="s") for item in items])
    for speaker in ("s", None):
        chosen = model.describe(item_of(scene, speaker=speaker)).attributes
        assert chosen in best_possible_sets(scene)


def test_25_attributes_and_100_distractors():
    rng = random.Random(1)

    def item(number):
        looks = [" ".join(f"a{k}={rng.randrange(3)}" for k in range(25)) for _ in range(101)]
        words = [
            w for k, w in enumerate(looks[0].split()) if rng.random() < (0.95 if k < 6 else 0.05)
        ]
        return item_of(scene_of(*looks), " ".join(words), id=str(number), speaker=str(number % 5))

    items = [item(number) for number in range(70)]
    model = Trained(Adaptive(), items[:60])
    scores = [score(model.describe(item), item) for item in items[60:]]
    assert all(each.unique for each in scores)
    assert fmean(each.dice for each in scores) > 0.8


def test_both_beat_the_incremental_algorithm_on_tuna(tuna_path):
    rows = score_systems(load_once(tuna_path), ["ia", "learned", "adaptive"], folds=3).rows
    for domain in ("furniture", "people"):
        ia, learned, adaptive = (
            fmean(row.dice for row in rows if (row.system, row.domain) == (system, domain))
            for system in ("ia", "learned", "adaptive")
        )
        assert ia < learned < adaptive - 0.08
    assert all(row.unique for row in rows)


def test_the_shortcut_for_a_speakers_habits_equals_the_whole_design():
    rng, columns = np.random.default_rng(1), 4
    habits = Habits(
        *rng.normal(size=(2, 1, columns)), rng.normal(size=(1, 3)), np.array([[False, True]])
    )
    progress, of_scene = rng.normal(size=(1, PROGRESS_COLUMNS)), Group(np.zeros((1, 5)), 1)
    designs = [
        design(np.zeros(1), *([of_scene, *part] for part in habits.groups(at, progress)))
        for at in range(columns)
    ]
    weights = Weights(
        rng.normal(size=designs[0].shared.size), [rng.normal(size=one.own.size) for one in designs]
    )
    constants, slopes = habits.effects(weights, columns)
    whole = [weights.log_odds(one, at).item() for at, one in enumerate(designs)]
    assert constants + progress @ slopes == pytest.approx(whole)
