"""What the report's findings claim. Expected statistics are lmerTest's."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import approx

from refexp.analysis import Dataset, ExclusionRules, read_dataset
from support.datasets import as_study, simulated_trials
from support.reports import findings, table, words

AS_RELEASED = ExclusionRules(min_rt_ms=0, drop_wrong_times=False)


@pytest.fixture
def report_on(cases, quick_report):
    return lambda name: quick_report(read_dataset(cases / f"{name}.csv"))


def f_of(page, measure):
    return table(page, "models", measure)[["df1", "df2", "statistic"]].to_numpy().ravel().tolist()


@pytest.mark.parametrize(
    ("name", "shares", "success", "time"),
    [
        ("time-outs", [0.963, 0.956, 0.629], [2, 1378, 168.88], [2, 48.9, 0.64]),
        ("fast-guesses", [0.944, 0.948, 0.608], [2, 69, 139.03], [2, 124.3, 2.41]),
    ],
)
def test_time_outs_and_guesses_are_failures_and_win_nothing(report_on, name, shares, success, time):
    page = report_on(name)
    means = table(page, "model_means", "success").sort_values("system")
    assert means["mean"].to_list() == approx(shares, abs=6e-4)
    assert f_of(page, "success") == approx(success, rel=2e-3)
    assert f_of(page, "rt_ms") == approx(time, rel=2e-3)
    first, second = findings(page)[:2]
    assert re.match(
        "The systems differed in success. .* more often with . and . than with c", first
    )
    assert second.startswith("No reliable difference in identification time")


def test_errors_and_time_outs_are_shown_apart(report_on, cases):
    counts = pd.crosstab(*(pd.read_csv(cases / "time-outs.csv")[n] for n in ("system", "outcome")))
    shown = table(report_on("time-outs"), "outcomes").set_index("system").sort_index()
    assert shown[["right", "timeouts", "wrong"]].to_numpy().tolist() == counts.to_numpy().tolist()


def test_a_system_without_errors_is_named_and_drawn(report_on):
    page = report_on("perfect-system")
    assert "succeeded more often with human than with" in findings(page)[0]
    means = table(page, "model_means", "success")
    assert means["mean"].to_list() == approx([1, 0.859, 0.844], abs=6e-4)
    assert means["high"].max() == 1
    assert f_of(page, "success") == approx([2, 32.9, 14.79], rel=2e-3)


def test_runs_of_instant_clicks_are_named(report_on):
    page = report_on("instant-clicks")
    assert "too quick to have read them: p0 (58 of 78) and p1 (32 of 78)." in words(page)
    assert table(page, "flow").set_index("step").loc["Faster than 200 ms", "removed"] == 90


def test_three_points_are_no_finding_of_a_link(report_on):
    page = report_on("three-point-correlation")
    assert not [one for one in findings(page) if "Dice" in one]
    dice = table(page, "correlations").query("x == 'dice' and y == 'rt_ms'").iloc[0]
    assert (dice["r"], dice["rho_p"]) == approx((-1, 1 / 3), abs=1e-3)


def test_over_many_systems_dice_is_described_but_not_tested(quick_report):
    page = quick_report(Dataset(simulated_trials(systems=list("abcdefgh"), people=8, items=32)))
    (dice,) = [one for one in findings(page) if "Dice" in one]
    assert "is no test of a link" in dice
    assert not re.search("p [<=]", dice)


def test_identical_systems_give_no_negative_statistic(report_on):
    page = report_on("identical-systems")
    tests = table(page, "anova")
    assert "system (by item)" not in set(tests["term"])
    assert set(tests["f"]) == set(table(page, "kruskal")["h"]) == {0}
    assert not re.search(r"[FH]\([^)]*\) = [−-]", words(page))


def hasty(share=0.4):
    """ia is the fastest, and often wrong."""
    trials = simulated_trials(people=24)
    wrong = (trials["system"] == "ia") & (np.random.default_rng(1).random(len(trials)) < share)
    trials.loc[wrong, ["correct", "outcome"]] = [0, "wrong"]
    return trials


def test_the_sentence_that_says_faster_also_says_less_success(quick_report):
    said = findings(quick_report(Dataset(hasty())))[1]
    sentence = "faster with ia than with graph and human, but succeeded reliably less with ia than"
    assert sentence in said
    assert "succeeded" not in findings(quick_report(Dataset(hasty(share=0))))[1]


def test_a_success_that_cannot_be_tested_still_qualifies_faster(quick_report):
    trials = simulated_trials(people=24).drop(columns="outcome")
    # Right or wrong follows from the phrase alone, so nothing is left to chance.
    trials["correct"] = 1 - (trials["system"] == "ia") * trials["item"].str.endswith(("1", "2"))
    success, time = findings(quick_report(Dataset(trials)))[:2]
    assert "There is no verdict on success" in success
    assert "to 75.0% (ia)" in success
    assert "but succeeded less with ia, which could not be tested" in time


def test_a_launched_study_keeps_its_rules_beside_the_defaults(cases, quick_report):
    trials = pd.read_csv(cases / "fast-guesses.csv").assign(list=1, status="counted", simulated=1)
    page = quick_report(as_study(trials, AS_RELEASED))
    assert table(page, "models", "rt_ms")["trials"].item() == len(trials)
    assert "faster with c than with a and b, but succeeded reliably less" in findings(page)[1]
    said = words(page)
    assert "changed after launch" not in said
    assert "These rules were fixed before launch" in said
    assert "default rules for time: No reliable difference in identification time" in said
    assert "F(2, 124.3) = 2.41" in said


def test_the_2007_section_keeps_every_answer(cases, report_on):
    trials = pd.read_csv(cases / "instant-clicks.csv")
    subsets = table(report_on("instant-clicks"), "subsets").set_index("system")["mean"]
    assert subsets.to_dict() == approx(trials.groupby("system")["rt_ms"].mean().to_dict())


@pytest.mark.parametrize("uneven", [True, False])
def test_flags_that_fall_on_one_system_are_named(quick_report, uneven):
    trials = simulated_trials()
    flagged = trials["participant"].isin(["p1", "p2", "p3"])
    trials.loc[flagged & ((trials["system"] == "graph") | (not uneven)), "flags"] = "hidden"
    said = words(quick_report(Dataset(trials)))
    assert ("Flagged trials fell unevenly on the systems, from 25.0% (graph)" in said) == uneven


def test_systems_that_say_the_same_are_compared_where_they_differ(quick_report):
    trials = simulated_trials(people=60, items=40, slowing=0)
    differs = (trials["system"] == "ia") & (trials["item"].str[1:].astype(int) <= 10)
    trials["phrase"] = np.where(differs, "that one", "The red disc")
    trials.loc[trials["system"] == "human", "phrase"] = "the red disc"
    trials.loc[differs, "rt_ms"] *= 1.5
    page = quick_report(Dataset(trials))
    same = table(page, "same_phrases")[["a", "b", "items", "same"]].to_numpy().tolist()
    assert same == [["graph", "human", 40, 40], ["graph", "ia", 40, 30], ["human", "ia", 40, 30]]
    pairs = table(page, "different_phrases", "rt_ms")
    assert pairs["items"].to_list() == [10, 10]
    assert (pairs["low"] < 1 / 1.5).all()
    assert (pairs["high"] > 1 / 1.5).all()
    assert (pairs["high"] < 0.75).all()  # over all 40 items the ratio is about .9


def test_an_effect_that_practice_hides_shows_at_first_sight(quick_report):
    trials = simulated_trials(people=48, items=48, slowing=0)
    trials["scene"] = (trials["item"].str[1:].astype(int) - 1) // 6
    first = trials.groupby(["participant", "scene"])["position"].rank() == 1
    trials.loc[first & (trials["system"] == "ia"), "rt_ms"] *= 1.4
    trials.loc[trials.index[first][:20], "flags"] = "hidden"  # left out, but seen all the same
    page = quick_report(Dataset(trials))
    assert f"At first sight, on {48 * 8 - 20} trials" in " ".join(findings(page))
    pair = table(page, "first_sight_contrasts", "rt_ms").query("a == 'graph' and b == 'ia'").iloc[0]
    assert pair["low"] < 1 / 1.4 < pair["high"] < 0.9
    assert table(page, "model_contrasts", "rt_ms")["ratio"].min() > 0.9


def test_a_score_on_only_some_items_says_how_many(quick_report):
    trials = simulated_trials()
    trials["minimal"] = np.where(trials["item"].isin(["i1", "i2"]), 1, np.nan)
    page = quick_report(Dataset(trials))
    assert (
        table(page, "descriptives")[["items", "minimal_items"]].to_numpy().tolist() == [[24, 2]] * 3
    )
    assert "Minimalof items" in words(page)


@pytest.mark.parametrize(
    ("would_be", "trials_done", "back"),
    [(None, 24, True), (None, 9, False), ("extra", 24, False), ("counted", 24, True)],
)
def test_only_runs_that_would_have_counted_are_put_back(quick_report, would_be, trials_done, back):
    trials = simulated_trials()
    trials = trials[(trials["participant"] != "p1") | (trials["position"] <= trials_done)].copy()
    trials.loc[trials["participant"] == "p1", ["status", "would_be"]] = ["excluded", would_be]
    page = quick_report(Dataset(trials))
    assert ("No exclusion touched the analysed trials" not in words(page)) == back
    assert "The experimenter excluded 1 participant by hand." in words(page)


@pytest.mark.parametrize(
    ("facts", "said", "unsaid"),
    [
        ({"language": "de"}, "Descriptions were in German.", "in de"),
        ({"language": "qqq"}, "in the language with the code “qqq”", "in qqq"),
        ({"fixation_ms": 0}, "After a bell, the description", "fixation"),
        ({"fixation_ms": 0, "bell": False}, "Then the description", "After a"),
        ({"practice": 0}, "15 s. Identification time", "practice trial"),
        ({"practice": 0, "catch": 2}, "also had 2 catch trials,", "0 practice"),
    ],
)
def test_the_method_describes_what_happened(quick_report, facts, said, unsaid):
    study = as_study(simulated_trials(people=3, items=6))
    design = study.study.design
    parts = {
        name: getattr(design, name).model_copy(update=facts) for name in ("procedure", "counts")
    }
    record = study.study.model_copy(update={"design": design.model_copy(update=facts | parts)})
    changed = Dataset(study.trials, study.runs, record)
    method = words(quick_report(changed)).rpartition("Method")[2]
    assert said in method
    assert unsaid not in method


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10**6))
def test_whatever_people_did_gives_a_report(quick_report, seed):
    rng = np.random.default_rng(seed)
    systems = ["NA", "null", "1.0", "1"][: rng.integers(1, 5)]
    trials = simulated_trials(systems, rng.choice([1, 2, 5]), rng.choice([1, 4, 12]), seed)
    trials["scene"] = trials["item"].str[-1].astype(int) % 3
    trials["phrase"] = rng.choice(["this", "that"], len(trials))

    def some():
        return rng.random(len(trials)) < rng.choice([0, 0, 0.5, 1])

    trials.loc[some(), "rt_ms"] = 0.3
    trials.loc[some(), ["correct", "outcome"]] = [0, "wrong"]
    trials.loc[some(), ["rt_ms", "correct", "outcome", "chosen"]] = [
        np.nan,
        np.nan,
        "timeout",
        None,
    ]
    trials.loc[some() & some(), "flags"] = "hidden"
    said = words(quick_report(as_study(trials)))
    assert f"Of {len(trials)} stored trial" in said
    assert not re.search(r"\b(nan|inf|None)\b|= –|– ms", said)
