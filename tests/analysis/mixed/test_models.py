"""What the models do with awkward data."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from refexp.analysis import (
    NotEstimable,
    Variances,
    accuracy_model,
    draw_times,
    success_model,
    time_model,
)
from refexp.errors import InputError
from support.mixed import latin_trials, r_case

MODELS = [time_model, accuracy_model, partial(success_model, measure="correct")]


def timed(trials, seed=1, **variances):
    rng = np.random.default_rng(seed)
    return trials.assign(rt_ms=draw_times(trials, Variances(**variances), rng))


@pytest.mark.parametrize("fit", MODELS)
def test_row_order_label_types_and_missing_rows_change_nothing(fit):
    trials = r_case("unbalanced")
    time_outs = trials.head(40).assign(rt_ms=np.nan, correct=np.nan)
    untidy = pd.concat([trials, time_outs]).sample(frac=1, random_state=1)
    untidy = untidy.astype({"participant": str, "item": "category", "correct": "boolean"})
    untidy["system"] = pd.Categorical(untidy["system"], ["unused", "D", "C", "B", "A"])
    clean, model = fit(trials), fit(untidy)
    assert model.trials == len(trials)
    assert model.test[1:] == approx(clean.test[1:], rel=1e-6)
    pd.testing.assert_frame_equal(model.contrasts, clean.contrasts)


@pytest.mark.parametrize("scene", [None, np.nan, "one scene"])
def test_scenes_that_say_nothing_are_not_modelled(scene):
    trials = r_case("balanced")
    without = time_model(trials.drop(columns="scene"))
    assert "scene" not in without.formula
    assert time_model(trials.assign(scene=scene)).test == without.test


def test_the_few_items_that_pad_a_square_add_no_term():
    trials = latin_trials(5, 30)
    trials["item"] = trials["scene"] = trials["item"] % 29
    assert time_model(timed(trials)).formula.endswith("(1 | item) + (1 | participant:system)")


@pytest.mark.parametrize("time", [0, -1])
def test_a_time_without_a_logarithm_is_refused(time):
    trials = r_case("tied")
    trials.loc[5, "rt_ms"] = time
    with pytest.raises(InputError, match="'rt_ms' holds a time of zero or less"):
        time_model(trials)


def test_one_participant_is_a_simplified_model():
    trials = latin_trials(3, 30, repeats=2).assign(participant="only")
    model = time_model(timed(trials))
    assert (model.status, model.usable) == ("simplified", True)
    assert "only one participant" in model.note
    assert "participant" not in model.formula


def test_a_singular_fit_names_its_term():
    model = time_model(r_case("balanced"))
    assert model.status == "singular"
    zero = model.variances.query("variance == 0")["term"].tolist()
    assert zero
    assert all(term.replace(":", " × ") in model.note for term in zero)


def test_times_without_noise_fail_and_give_no_numbers():
    trials = latin_trials(3, 12, repeats=2)
    model = time_model(trials.assign(rt_ms=1000 * 1.1 ** trials["participant"]))
    assert (model.status, model.usable, model.test) == ("failed", False, None)
    assert model.means.empty
    assert model.contrasts.empty
    assert "could not be fitted" in model.note


@pytest.mark.parametrize(
    ("fit", "change", "reason"),
    [
        (time_model, {"system": "A"}, "fewer than two"),
        (time_model, {"rt_ms": 900}, "does not vary"),
        (time_model, {"rt_ms": np.nan}, "fewer than two"),
        (time_model, {"participant": lambda t: t["system"]}, "only one participant"),
        (accuracy_model, {"item": lambda t: t["system"]}, "only one item"),
        (accuracy_model, {"correct": 1}, "every answer was right"),
        (accuracy_model, {"correct": lambda t: t["system"] == "A"}, "all right or all wrong"),
    ],
)
def test_questions_that_the_data_cannot_answer(fit, change, reason):
    with pytest.raises(NotEstimable, match=reason):
        fit(r_case("balanced").assign(**change))


def test_a_design_past_the_limit_is_refused():
    person, turn = np.indices((6000, 4)).reshape(2, -1)
    trials = pd.DataFrame({"participant": person, "item": (person + 7**turn) % 6000})
    with pytest.raises(NotEstimable, match="too large"):
        time_model(timed(trials.assign(system=turn % 2)))


def test_thousands_of_items_are_fitted_where_participants_are_few():
    model = time_model(timed(latin_trials(2, 6000, repeats=2)), terms=["participant", "item"])
    assert model.test.df2 == approx(24_000 - 6000 - 3 - 1, rel=0.01)  # as in the block ANOVA


def test_mistakes_in_the_call_are_named():
    trials = r_case("tied")
    with pytest.raises(InputError, match="Did you mean 'participant'") as caught:
        time_model(trials, terms=["partcipant", "scene"])
    assert "does not repeat 'scene'" in str(caught.value)
    with pytest.raises(InputError, match="no column 'item'"):
        time_model(trials.drop(columns="item"))
    with pytest.raises(InputError, match="only 0 and 1"):
        accuracy_model(trials, "rt_ms")


@pytest.mark.filterwarnings("error")
@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([4, 8, 20, 80]), st.sampled_from(MODELS))
def test_any_scrap_of_data_gives_numbers_or_a_reason(seed, size, fit):
    rng = np.random.default_rng(seed)
    trials = latin_trials(rng.integers(2, 5), 12, 2, scenes=3).sample(
        size, replace=True, random_state=rng
    )
    trials = timed(trials, seed).assign(correct=rng.random(size) < 0.8)
    try:
        model = fit(trials)
    except NotEstimable as reason:
        assert str(reason).endswith(".")
        return
    assert model.usable == (model.status != "failed")
    if model.usable:
        assert 0 <= model.test.p <= 1
        assert model.means.notna().all(axis=None)
        assert model.contrasts.drop(columns="ratio").notna().all(axis=None)
