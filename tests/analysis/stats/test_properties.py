from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from refexp import analysis
from refexp.analysis.stats.studentized import studentized_range_critical, studentized_range_sf


@pytest.mark.parametrize("groups", [3, 22, 100])
@pytest.mark.parametrize("df", [1, 7.5, 2235])
def test_the_studentized_range_agrees_with_scipys_integration(groups, df):
    q = [0.5, 3.5, 6, studentized_range_critical(0.05, groups, df)]
    theirs = stats.studentized_range.sf(q, groups, df)
    assert studentized_range_sf(q, groups, df) == pytest.approx(theirs, abs=1e-8)
    assert theirs[-1] == pytest.approx(0.05, abs=1e-8)


@given(st.floats(0, 25), st.floats(1, 1e7))
def test_with_two_groups_it_is_the_t_test_far_into_the_tail(t, df):
    expected = 2 * stats.t.sf(t, df)
    assert studentized_range_sf(t * 2**0.5, 2, df) == pytest.approx(expected, rel=1e-6, abs=0)


def test_almost_no_degrees_of_freedom_find_nothing():
    assert studentized_range_sf(30, 4, 1e-9) > 0.05


@pytest.mark.parametrize(
    ("y", "p"),  # from R's cor.test(method = "spearman"), against 1, 2, 3, ...
    [([3, 2, 1], 1 / 3), ([2, 1, 4, 3, 5], 0.133333), ([1, 3, 2, 5, 4, 8, 6, 9, 7], 0.003075397)],
)
def test_spearmans_p_is_exact_for_a_few_points(y, p):
    table = pd.DataFrame({"x": range(len(y)), "y": y})
    assert analysis.correlations(table, ["x", "y"])["rho_p"].item() == pytest.approx(p, rel=1e-5)


@given(st.data(), st.integers(2, 8))
def test_groups_share_a_letter_exactly_when_they_do_not_differ(data, groups):
    names = [f"g{at}" for at in range(groups)]
    rows = [(a, b, data.draw(st.sampled_from([0.01, 0.5]))) for a, b in combinations(names, 2)]
    found = analysis.subset_letters(names, pd.DataFrame(rows, columns=["a", "b", "p"]))
    letters = dict(zip(names, map(set, found), strict=True))
    assert "A" in letters["g0"]
    assert all(letters.values())
    for a, b, p in rows:
        assert bool(letters[a] & letters[b]) == (p > 0.05)


def test_where_each_person_meets_one_system_their_means_are_compared():
    rng = np.random.default_rng(1)
    times = rng.normal(900, 50, (9, 4))
    person = np.repeat(np.arange(9), 4)
    trials = pd.DataFrame({"participant": person, "system": person // 3, "rt_ms": times.ravel()})
    test = analysis.anova_over(trials, "rt_ms", "participant").iloc[0]
    assert test["design"] == "between"
    assert test["p"] == pytest.approx(stats.f_oneway(*times.mean(1).reshape(3, 3)).pvalue)


@pytest.mark.parametrize(
    ("test", "systems", "values", "reason"),
    [
        (analysis.anova, "aaaa", [1, 2, 3, 4], "fewer than two"),
        (analysis.anova, "aabb", [1, 2, None, None], "fewer than two"),
        (analysis.tukey, "abcd", [1, 2, 3, 4], "more than one value"),
        (analysis.tukey, "aaabbb", [0.1, 0.1, 0.1, 0.7, 0.7, 0.7], "does not vary"),
        (analysis.kruskal, "aabb", [1, 1, 1, 1], "the same"),
        (analysis.dunn, "aabb", [None] * 4, "fewer than two"),
    ],
)
def test_a_test_that_cannot_be_made_is_refused_with_the_reason(test, systems, values, reason):
    with pytest.raises(analysis.NotEstimable, match=reason):
        test(pd.DataFrame({"system": list(systems), "y": values}), "y")


def test_a_constant_has_no_correlation():
    table = pd.DataFrame({"x": [0.3, 0.1 + 0.2, 0.3, 0.3], "y": [1, 5, 2, 3]})
    assert analysis.correlations(table, ["x", "y"])[["r", "p", "rho"]].isna().all(axis=None)


@pytest.mark.parametrize(("r", "pairs"), [(0.6, 22), (0.9, 8)])
def test_spearmans_interval_holds_the_true_value_95_times_in_100(r, pairs):
    # R has no such interval. For normal data the true rho is 6 / pi * asin(r / 2).
    rng = np.random.default_rng(1)
    truth, covered = 6 / np.pi * np.arcsin(r / 2), []
    for sample in rng.multivariate_normal([0, 0], [[1, r], [r, 1]], (300, pairs)):
        row = analysis.correlations(pd.DataFrame(sample, columns=["x", "y"]), ["x", "y"]).iloc[0]
        if pd.notna(row["rho_low"]):
            covered.append(row["rho_low"] < truth < row["rho_high"])
    assert len(covered) > 280 and 0.925 < np.mean(covered) < 0.99
