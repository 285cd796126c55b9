"""Where scenes repeat, neither their looks nor their targets can be relied on."""

import random
from collections import Counter, defaultdict
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refexp.experiment import export_trials, prepare, report, simulate, study_dataset
from refexp.experiment.design.building import build_design
from refexp.experiment.design.ordering import plan_run, spread_shuffle
from refexp.experiment.settings.model import Settings
from support.participant import understand
from support.reports import table, words
from support.studies import small_study

NUMBERS = {"design.items": 78, "design.trials": 78, "design.repeats": 2}


@pytest.fixture(scope="module")
def study(tmp_path_factory, tuna_path):
    with small_study(tmp_path_factory.mktemp("s"), NUMBERS, corpus=tuna_path) as made:
        yield made


def test_fillers_ask_for_other_things_in_the_scenes_that_repeat(study):
    design = prepare(study).design
    for number in range(1, 4):
        run = [design.trials[at] for at in plan_run(design, number, "P")][1:]
        asked = defaultdict(Counter)
        for trial in run:
            display = design.display_of(trial)
            asked[display.scene][trial.role, display.things[trial.target].label] += 1
        assert sum(trial.role == "filler" for trial in run) == (78 - 13) // 2
        for targets in asked.values():
            (usual,) = (label for role, label in targets if role == "main")
            assert sum(label != usual for _, label in targets) >= 2
        assert not any(a.role == b.role == "filler" for a, b in pairwise(run))


def test_a_fillers_phrase_fits_its_target_alone(study):
    design = prepare(study).design
    for trial in (trial for trial in design.trials if trial.role == "filler"):
        meaning, fitting = understand(trial.phrase, "en"), []
        for at, thing in enumerate(design.display_of(trial).things):
            place = {f"x-dimension={thing.box[0] + 1:g}", f"y-dimension={thing.box[1] + 1:g}"}
            fitting += [at] * (meaning <= {*thing.label.split(", "), *place})
        assert fitting == [trial.target]


def test_nobody_meets_a_targets_face_twice_and_furniture_varies(study):
    design, pictures = prepare(study).design, defaultdict(list)
    for trial in (design.trials[at] for at in design.lists[0]):
        display = design.display_of(trial)
        pictures[display.domain, display.scene].append(display.things[trial.target].picture)
    for (domain, _), shown in pictures.items():
        assert len(set(shown)) == len(shown) if domain == "people" else len(set(shown)) > 1


def test_fillers_are_exported_and_not_analysed(study, tmp_path, unsaved_figures):
    simulate(study)
    trials = study_dataset(study).trials
    assert trials["role"].value_counts().to_dict() == {"main": 6 * 78, "filler": 6 * 32}
    assert trials.loc[trials["role"] == "filler", "system"].isna().all()
    assert set(trials["position"]) == set(range(1, 111))
    export_trials(study, tmp_path / "trials.csv")
    pages = [
        report(one, tmp_path / f"r{n}") for n, one in enumerate((study, tmp_path / "trials.csv"))
    ]
    assert [table(page, "outcomes")["trials"].sum() for page in pages] == [6 * 78] * 2
    assert "1 practice trial and 32 fillers, not analysed" in words(pages[0])


def test_there_are_none_where_no_scene_repeats_or_none_is_wanted(tmp_path, tuna_path):
    def fillers(corpus, **wanted):
        numbers = {"items": 20, "trials": 20, "practice": 0} | wanted
        settings = Settings(corpus=str(corpus), systems=["ia"], design=numbers)
        return build_design(settings, tmp_path, {}).design.counts.fillers

    assert fillers("builtin") == fillers(tuna_path, filler_ratio=0) == 0 < fillers(tuna_path)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 10**6))
def test_the_rarer_kind_is_spread_over_the_whole_run(main, fillers, seed):
    rng, kinds = random.Random(seed), [False] * main + [True] * fillers
    order = spread_shuffle([str(rng.randrange(20)) for _ in kinds], rng, kinds)
    assert sorted(order) == list(range(len(kinds)))
    rare, few, many = fillers < main, min(main, fillers), max(main, fillers)
    places = [place for place, at in enumerate(order) if kinds[at] == rare]
    assert all(1 < after - before <= 2 * -(-many // few) for before, after in pairwise(places))
