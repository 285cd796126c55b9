from collections import Counter
from dataclasses import replace
from statistics import fmean

import pytest

from refexp.errors import InputError
from refexp.generation import (
    CHALLENGE_SYSTEMS,
    CLASSIC_SYSTEMS,
    Corpus,
    Description,
    Filters,
    Overlap,
    Reference,
    System,
    Trained,
    create_system,
    describe_items,
    score,
    score_systems,
    synthetic_corpus,
)
from refexp.generation.algorithms.limited import Limited
from support.corpus_files import load_once
from support.scenes import item_of, props, scene_of

ORDER = "colour,hasGlasses,hasBeard,hairColour,hasHair,age,hasSuit,hasTie,hasShirt,orientation,size"
SMALL = synthetic_corpus(1, 20)


@pytest.fixture
def tuna(tuna_path):
    return load_once(tuna_path)


def make_spy():
    """A system, and a log of (item, the items that trained the copy which described it)."""
    log = []

    class Spy(System):
        def train(self, items):
            self.seen = list(items)

        def describe(self, item):
            log.append((item, self.seen))
            return Description()

    return Spy(), log


@pytest.mark.parametrize(
    ("domain", "mean", "exact"), [("furniture", 0.7254, 126), ("people", 0.5934, 66)]
)
def test_the_ia_with_a_fixed_order_meets_the_reference_figures(tuna, domain, mean, exact):
    rows = score_systems(
        tuna, ["IA"], order=ORDER.split(","), filters=Filters(domains=[domain])
    ).rows
    assert fmean(row.dice for row in rows) == pytest.approx(mean, abs=5e-5)
    assert sum(row.exact for row in rows) == exact


@pytest.mark.parametrize(("domain", "mean"), [("furniture", 0.6996), ("people", 0.6017)])
def test_the_ia_learned_and_scored_on_all_meets_the_reference_figures(tuna, domain, mean):
    model = Trained(create_system("ia"), tuna.items)
    scores = [score(model.describe(i), i).dice for i in tuna.items if i.scene.domain == domain]
    assert fmean(scores) == pytest.approx(mean, abs=5e-5)


@pytest.mark.parametrize(
    ("split", "kept_apart", "expected"),
    [
        ("items", lambda item: item.id, Overlap(624, 624 * 4 / 5, 1, 1)),
        ("speakers", lambda item: item.speaker, Overlap(624, 624 * 4 / 5, 1, 0)),
        ("scenes", lambda item: item.scene.id, Overlap(624, 624 - 48, 0, 1)),
    ],
)
def test_cross_validation_keeps_its_unit_apart(tuna, split, kept_apart, expected):
    spy, log = make_spy()
    assert score_systems(tuna, [spy], split=split).overlap == pytest.approx(expected)
    assert sorted(item.id for item, _ in log) == [item.id for item in tuna.items]
    for item, seen in log:
        assert not item.references
        assert kept_apart(item) not in map(kept_apart, seen)
        assert {other.scene.domain for other in seen} == {item.scene.domain}


def test_holdout_is_60_20_20_in_each_domain():
    spy, log = make_spy()
    result = score_systems(SMALL, [spy], split="holdout")
    for rows in (result.rows, result.development):
        assert Counter(row.domain for row in rows) == {"furniture": 4, "people": 4}
    trained_on = {other.id for _, seen in log for other in seen}
    assert len(trained_on) == 24
    assert len(trained_on | {row.item for row in result.rows + result.development}) == 40


def test_a_test_set_is_taken_out_of_training():
    spy, log = make_spy()
    result = score_systems(SMALL, [spy], test=replace(SMALL, items=SMALL.items[:5]))
    assert result.overlap == Overlap(5, 35, 0, 1)
    assert all(seen == list(SMALL.items[5:20]) for _, seen in log)
    with pytest.raises(InputError, match="nothing is left"):
        score_systems(SMALL, ["ia"], test=SMALL)


@pytest.mark.parametrize("step", [1, 4, 40])
def test_a_study_never_trains_on_the_item_at_hand_and_keeps_enough_to_train_on(step):
    spy, log = make_spy()
    items = SMALL.items[::step]
    assert set(describe_items(SMALL, [spy], items)) == {("Spy", item.id) for item in items}
    assert all(len(seen) >= 15 and item.id not in {i.id for i in seen} for item, seen in log)


def test_changing_an_items_reference_cannot_change_what_is_said_about_it():
    names = [*CLASSIC_SYSTEMS, *CHALLENGE_SYSTEMS, "graph@3"]
    tiny = synthetic_corpus(1, 5)  # so that one reference weighs heavily
    first, *rest = tiny.items
    odd = replace(first, references=(Reference(first.scene.target.properties),) * 9)
    before, after = (describe_items(replace(tiny, items=(i, *rest)), names) for i in (first, odd))
    changed = {item for (name, item) in before if before[name, item] != after[name, item]}
    assert changed
    assert first.id not in changed


def test_limited_systems_train_on_nested_seeded_samples():
    def sample(size, seed):
        spy, _ = make_spy()
        return Trained(Limited(spy, size, seed), SMALL.items).model("people").system.seen

    assert len(sample(10, 1)) == 10
    assert sample(5, 1) == sample(10, 1)[:5] != sample(5, 2)
    with pytest.raises(InputError, match=r"ia@17 needs 17 training descriptions a domain.*only 16"):
        describe_items(SMALL, ["ia@17"])


def test_plus_systems_leave_furniture_to_their_siblings():
    result = score_systems(SMALL, ["TITCH-AW-STAT-PLUS", "TITCH-AW-STAT"])
    assert {row.domain for row in result.rows if "PLUS" in row.system} == {"people"}
    siblings = [row[1:] for row in result.rows if row.domain == "furniture"]
    assert [row[1:] for row in result.borrowed] == siblings
    assert len(siblings) == 20


def test_filters(tuna):
    kept = Filters(conditions=["-loc"], domains=["People"], location=False)
    rows = score_systems(tuna, ["human", "greedy"], filters=kept).rows
    assert Counter((row.domain, row.condition) for row in rows) == {("people", "-LOC"): 2 * 144}
    assert not any("dimension" in row.attributes for row in rows)
    assert all(row.dice == 1 for row in rows if row.system == "human")


def test_functions_are_systems():
    def everything(scene):
        return scene.target.properties

    def wordy(_scene):
        return "that one"

    def guess(_scene):
        return {"hasBeard": True}

    rows = score_systems(SMALL, [everything, wordy, guess]).rows
    assert all(row.unique for row in rows if row.system == "everything")
    assert {row.dice for row in rows if row.system == "wordy"} == {None}
    assert {row.attributes for row in rows if row.system == "guess"} == {"hasBeard=1"}


def test_the_output_says_when_no_description_can_distinguish():
    scene = scene_of("type=fan colour=red", "type=fan colour=red", "type=fan colour=blue")
    corpus = Corpus("twins", tuple(item_of(scene, "colour=red", id=name) for name in "ab"))
    rows = score_systems(corpus, CLASSIC_SYSTEMS).rows
    assert {(r.unique, r.note) for r in rows} == {(False, "no distinguishing description exists")}
    assert props("colour=red") <= describe_items(corpus, ["graph"])["graph", "a"].attributes


def test_progress_runs_to_the_end():
    calls = []
    score_systems(SMALL, ["ia"], progress=lambda done, total: calls.append((done, total)))
    assert calls == [(done, 40) for done in range(1, 41)]


@pytest.mark.parametrize(
    ("systems", "options", "cause"),
    [
        (["ia"], {"order": ["color"]}, "Did you mean 'colour'?"),
        (["ia"], {"order": ["size", "Size"]}, "twice"),
        (["graph"], {"order": ["size"]}, "not among the systems"),
        (["ia"], {"folds": 1}, "2 to 40 folds"),
        (["ia"], {"split": "scene"}, "Did you mean 'scenes'?"),
        (["ia"], {"filters": Filters(modalities=["spoken"])}, "no item has the modality"),
        ([lambda scene: ["size"]], {}, "name-value pairs"),
        ([], {}, "at least one system"),
    ],
)
def test_bad_requests(systems, options, cause):
    with pytest.raises(InputError, match=cause):
        score_systems(SMALL, systems, **options)


def test_no_score_comes_from_a_system_that_had_nothing_to_learn_from():
    people, furniture = (Filters(domains=[d]).apply(SMALL) for d in ("people", "furniture"))
    with pytest.raises(InputError, match="no furniture reference for ia to learn"):
        score_systems(people, ["ia", "greedy", "DIT-DI"], test=furniture)
    assert len(score_systems(people, ["greedy", "DIT-DI"], test=furniture).rows) == 40
