"""The models agree with lmerTest, glmer and emmeans. expected.R makes the expected values."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

from refexp.analysis import INTERCEPTS, accuracy_model, success_model, time_model
from refexp.analysis.mixed.design import Coding
from support.mixed import R_RESULTS, r_case


def assert_tests_agree(model, expected):
    *theirs, p = map(float, expected["test"])
    assert model.test[1:4] == approx(theirs, rel=1e-3)
    assert model.test.p == approx(p, rel=2e-3) if model.epsilon == 1 else model.test.p > p


def supported(trials):
    """Naming the terms asks for the model's plain tests."""
    return Coding.of(trials).supported_terms()


def assert_agrees(model, expected, to_response, to_contrast=np.exp):
    assert model.formula == expected["formula"]
    assert_tests_agree(model, expected)
    assert ("singular" in model.note) == expected["singular"]
    if expected["sd"]:
        sds = dict(zip(model.variances["term"], model.variances["sd"], strict=True))
        assert sds == approx(expected["sd"], abs=1e-3)
    for table, back in (("means", to_response), ("contrasts", to_contrast)):
        theirs = pd.DataFrame(expected[table]).astype(float)
        theirs[["low", "high"]] = back(theirs[["low", "high"]])
        for column in theirs:
            ours = getattr(model, table)[column].to_numpy()
            assert ours == approx(theirs[column].to_numpy(), rel=1e-3, abs=2e-4), (table, column)


@pytest.mark.parametrize("case", R_RESULTS)
def test_time_model_matches_lmer(case):
    trials, expected = r_case(case), R_RESULTS[case]["time"]
    assert_agrees(time_model(trials, terms=supported(trials)), expected, np.exp)
    assert_tests_agree(time_model(trials), expected)


@pytest.mark.parametrize("case", R_RESULTS)
def test_success_model_matches_lmer(case):
    trials, expected = r_case(case), R_RESULTS[case]["success"]
    model = success_model(trials, "correct", terms=supported(trials))
    assert_agrees(model, expected, lambda shares: shares.clip(0, 1), lambda gaps: gaps)
    assert_tests_agree(success_model(trials, "correct"), expected)


@pytest.mark.parametrize("case", R_RESULTS)
def test_intercepts_only_match_lmer(case):
    model = time_model(r_case(case), terms=INTERCEPTS)
    assert_agrees(model, R_RESULTS[case]["intercepts"], np.exp)


@pytest.mark.parametrize("case", [case for case in R_RESULTS if case != "no_errors"])
def test_accuracy_model_matches_glmer(case):
    model = accuracy_model(r_case(case))
    assert_agrees(model, R_RESULTS[case]["accuracy"], expit)
    assert ("nAGQ = 0" in model.note) == (case == "rare_errors")


def test_a_system_without_errors_counts_in_the_test_but_has_no_estimate():
    model, expected = accuracy_model(r_case("no_errors")), R_RESULTS["no_errors"]["accuracy"]
    assert model.status == "separated"
    assert "no errors with C" in model.note
    assert_tests_agree(model, expected)
    assert model.means["system"].tolist() == ["A", "B", "D"]
    finite = np.delete(expected["means"]["estimate"], 2)
    assert model.means["estimate"].to_numpy() == approx(finite, abs=1e-3)
    assert len(model.contrasts) == 3


def published(shared_data, name, **columns):
    trials = pd.read_csv(shared_data / "reaction-times" / name)
    return trials.rename(columns={"subj": "participant", **columns})


def test_the_persian_reading_times(shared_data):
    trials = published(shared_data, "df_persianE1.csv")
    trials["system"] = trials["distance"] + "." + trials["predability"]
    test = time_model(trials, "rt", terms=INTERCEPTS).test
    assert (test.df1, test.df2, test.statistic) == approx((3, 1433.02, 10.4606), rel=1e-5)


def test_slopes_temper_the_evidence_in_the_relative_clause_study(shared_data):
    trials = published(shared_data, "df_gg05_rc.csv", condition="system")
    test = time_model(trials, "RT", terms=INTERCEPTS).test
    assert (test.df1, test.df2, test.statistic) == approx((1, 614, 17.8216), rel=1e-5)

    model = time_model(trials, "RT")
    assert model.formula == "log(RT) ~ system + (system | participant) + (system | item)"
    assert (model.test.df2, model.test.statistic) == approx((31.28, 6.3236), rel=1e-4)
    assert round(model.test.p, 3) == 0.017
    assert model.status == "singular"
    assert "slopes by item" in model.note
