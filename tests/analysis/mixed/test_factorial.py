"""Models of several factors give what lmerTest and emmeans give. See factorial.R."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from refexp.analysis import NotEstimable, accuracy_model, rating_model, success_model, time_model
from refexp.errors import InputError
from support.mixed import FOLDER, factorial_case

EXPECTED = json.loads((FOLDER / "factorial.json").read_text(encoding="utf-8"))
R_NAMES = {"emmean": "estimate", "SE": "se", "p.value": "p", "lower.CL": "low", "upper.CL": "high"}


def trials_of(name, request):
    if name != "persian":
        return factorial_case(name)
    trials = pd.read_csv(request.getfixturevalue("shared_data") / "reaction-times/df_persianE1.csv")
    return trials.set_axis(["participant", "item", "rt_ms", "a", "b"], axis=1)


@pytest.mark.parametrize("name", EXPECTED)
def test_terms_tests_and_contrasts_are_rs(name, request):
    case, _, success = name.partition(" ")
    expected, fit = EXPECTED[name], success_model if success else time_model
    model = fit(
        trials_of(case, request).sample(frac=1, random_state=1), factors=expected["factors"]
    )
    assert set(model.variances["term"]) == {*expected["terms"], "residual"}

    effects = model.effects
    simple = effects.simple.query("term == 'a:b'")
    if not success:
        simple = simple.assign(low=np.log(simple["low"]), high=np.log(simple["high"]))
    ours = {
        "tests": effects.tests,
        "means": effects.means.query("term == 'a'"),
        "contrasts": effects.contrasts.query("term == 'a'"),
        "simple": simple,
    }
    for table, found in ours.items():
        for column, values in expected[table].items():
            given = found[R_NAMES.get(column, column)].to_list()
            wanted = values if column == "term" else approx(values, rel=1e-3, abs=2e-5)
            assert given == wanted, (table, column)


def test_a_simple_effect_says_which_cells_it_compares():
    trials = factorial_case("three_levels")
    trials.loc[(trials["a"] == "z") & (trials["b"] == "Y"), "rt_ms"] *= 100
    simple = time_model(trials, factors=["a", "b"]).effects.simple
    assert simple.loc[simple["ratio"] < 0.1, ["factor", "at", "a", "b"]].to_numpy().tolist() == [
        ["a", "b = Y", "x", "z"],
        ["a", "b = Y", "Y", "z"],
        ["b", "a = z", "x", "Y"],
    ]


def test_with_an_empty_cell_only_what_does_without_it_is_tested():
    trials = factorial_case("three_levels").query("a != 'z' or b != 'x'")
    model = time_model(trials, factors=["a", "b"])
    assert model.status == "simplified" and "no values for z · x" in model.note
    tests = model.effects.tests.set_index("term")
    assert tests["df1"].to_list() == [1, 0, 1] and np.isnan(tests.loc["b", "p"])
    x_x, x_y, y_x, y_y, _ = model.means["estimate"]
    (main,) = model.effects.contrasts.itertuples()
    assert main.estimate == approx((x_x + x_y - y_x - y_y) / 2)
    assert tests.loc["a", "statistic"] == approx(main.statistic**2)
    assert len(model.effects.simple) == 1 + 3 + 2


def test_where_cells_vary_unequally_a_simple_effect_is_judged_by_its_own():
    """At b = 0 half of the trials succeed, and at b = 1 nearly all."""
    participant, item = np.indices((40, 40)).reshape(2, -1)
    a, b = np.divmod((participant + item) % 4, 2)
    success = np.random.default_rng(4).binomial(1, np.where(b, 0.99, 0.45 + 0.1 * a))
    trials = pd.DataFrame({"participant": participant, "item": item, "a": a, "b": b})
    model = success_model(trials.assign(success=success), factors=["a", "b"])
    hard = model.effects.simple.iloc[0]
    assert hard["at"] == "b = 0" and "vary far more" in model.note
    own = stats.ttest_ind(*(success[(a == level) & (b == 0)] for level in (0, 1)))
    own_se = abs(hard["estimate"] / own.statistic)
    assert hard["se"] < 0.8 * own_se  # the model's, which emmeans gives too
    assert 1 <= (hard["high"] - hard["estimate"]) / (stats.norm.isf(0.05 / 8) * own_se) < 1.3
    assert hard["p"] >= 2 * own.pvalue


def test_one_factor_of_any_name_gives_the_model_of_systems():
    trials = factorial_case("between_items")
    named, usual = time_model(trials, factors=["a"]), time_model(trials.assign(system=trials["a"]))
    assert named.test == usual.test and named.effects is None
    assert named.formula == "log(rt_ms) ~ a + (a | participant) + (a | item)"


def test_a_rating_is_modelled_as_it_is():
    trials = factorial_case("between_people")
    model = rating_model(
        trials.assign(points=3 + 4 * trials["success"]), "points", factors=["a", "b"]
    )
    expected = EXPECTED["between_people success"]
    assert model.effects.tests["statistic"].to_list() == approx(
        expected["tests"]["statistic"], 1e-3
    )
    means = model.effects.means.query("term == 'a'")["mean"]
    assert means.to_list() == approx(3 + 4 * np.array(expected["means"]["emmean"]), 1e-3)


def test_what_cannot_be_modelled_is_refused():
    trials = factorial_case("between_people")
    for factors in ([], "a", ["a", "a"], ["a", "item"], ["a", "nothing"]):
        with pytest.raises(InputError):
            time_model(trials, factors=factors)
    with pytest.raises(NotEstimable, match="each condition has only one participant"):
        time_model(trials.query("participant in (0, 20)"), factors=["a", "b"])
    with pytest.raises(NotEstimable, match="one factor only"):
        accuracy_model(trials, "success", factors=["a", "b"])
