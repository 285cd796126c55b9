"""Every classical test agrees with R to 1e-6. reference/make_expected.R made the values."""

import json
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest

from refexp import analysis

REFERENCE = Path(__file__).parent / "reference"
EXPECTED = json.loads((REFERENCE / "expected.json").read_text(encoding="utf-8"))
TESTS = {
    "describe": lambda d: analysis.describe(d, "rt_ms"),
    "proportions": lambda d: analysis.proportions(d, "correct"),
    "anova": lambda d: analysis.anova(d, "rt_ms"),
    "tukey": lambda d: analysis.tukey(d, "rt_ms"),
    "emmeans": lambda d: analysis.tukey(d, "rt_ms"),
    "kruskal_time": lambda d: analysis.kruskal(d, "rt_ms"),
    "kruskal_accuracy": lambda d: analysis.kruskal(d, "correct"),
    "two_way": lambda d: analysis.two_way_anova(d, "rt_ms"),
    "by_participant": lambda d: analysis.anova_over(d, "rt_ms", "participant"),
    "by_item": lambda d: analysis.anova_over(d, "rt_ms", "item"),
    "correlation": lambda d: analysis.correlations(d, ["dice", "rt_ms"]),
}


@pytest.fixture(params=EXPECTED)
def case(request):
    return pd.read_csv(REFERENCE / f"{request.param}.csv"), EXPECTED[request.param]


@pytest.mark.parametrize("test", TESTS)
def test_agrees_with_r(case, test):
    trials, expected = case
    ours = TESTS[test](trials)
    for column, values in expected[test].items():
        # R's ptukey is good to about 1e-8, which is a lot beside a p-value or a limit near zero.
        floor = (2e-8 if column == "p" else 1e-5) if test in ("tukey", "emmeans") else 0
        assert ours[column].to_list() == pytest.approx(values, rel=1e-6, abs=floor), column


def test_systems_share_a_letter_exactly_when_they_do_in_multcompview(case):
    trials, expected = case
    ours = analysis.homogeneous_subsets(trials, "rt_ms").set_index("system")["letters"]
    theirs = {system: letters for system, (letters,) in expected["letters"].items()}
    for a, b in combinations(theirs, 2):
        assert bool(set(ours[a]) & set(ours[b])) == bool(set(theirs[a]) & set(theirs[b]))


def test_dunn_agrees_with_scikit_posthocs(case):
    from scikit_posthocs import posthoc_dunn

    trials, _ = case
    for measure in ("rt_ms", "correct"):
        theirs = posthoc_dunn(trials.dropna(subset=measure), measure, "system", p_adjust="holm")
        for pair in analysis.dunn(trials, measure).itertuples():
            assert pair.p == pytest.approx(theirs.loc[pair.a, pair.b], rel=1e-9)
