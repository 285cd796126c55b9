import pandas as pd
import pytest

from refexp.analysis import ExclusionRules, apply_exclusions

COLUMNS = ["participant", "rt_ms", "correct", "flags", "catch_accuracy", "status"]
TRIALS = pd.DataFrame(
    [
        *[("keen", 1000, 1, "", 1, "counted")] * 6,
        ("keen", 1200, 0, "", 1, "counted"),
        ("keen", 9000, 1, "", 1, "counted"),
        ("keen", 100, 1, "", 1, "counted"),
        ("keen", 5000, 1, "hidden", 1, "counted"),
        ("keen", None, 1, "seen", 1, "counted"),
        ("keen", None, None, "hidden", 1, "counted"),
        ("keen", None, None, "", 1, "counted"),
        ("guesser", 1000, 0, "", 1, "counted"),
        ("guesser", 1000, 1, "", 1, "counted"),
        ("dreamer", 1000, 1, "", 0.5, "counted"),
        ("leaver", 1000, 1, "", 1, "incomplete"),
    ],
    columns=COLUMNS,
).assign(item=range(17), system="ia")
STRICT = {"min_accuracy": 0.6, "min_catch_accuracy": 0.75, "min_rt_ms": 200}


def test_each_trial_is_counted_at_the_first_step_that_removes_it():
    rules = ExclusionRules(**STRICT, drop_wrong_times=True, outliers="trim")
    screened = apply_exclusions(TRIALS, rules)
    assert screened.flow.fillna(0).to_numpy().tolist() == [
        ["Trials stored", 0, 17, 4],
        ["Did not finish", 1, 16, 3],
        ["Accuracy below 60%", 2, 14, 2],
        ["Catch trials below 75% right", 1, 13, 1],
        ["Flagged", 3, 10, 1],
        ["Faster than 200 ms", 1, 9, 1],
        ["Trials analysed", 0, 9, 1],
        ["Timed out", 1, 8, 1],
        ["Answers analysed", 0, 8, 1],
        ["Wrong answer", 1, 7, 1],
        ["Over 2 SD from the mean time", 1, 6, 1],
        ["Times analysed", 0, 6, 1],
    ]
    assert screened.trials["rt_ms"].dropna().to_list() == [1000] * 6
    assert screened.trials["correct"].mean() == 7 / 8
    assert screened.trials["success"].mean() == 7 / 9


def test_a_far_out_time_can_be_replaced_by_the_mean():
    screened = apply_exclusions(TRIALS, ExclusionRules(**STRICT, outliers="replace"))
    assert screened.replaced == 1
    assert screened.trials["rt_ms"].max() == pytest.approx((6000 + 9000) / 7)


def test_someone_exactly_at_a_floor_stays():
    rules = ExclusionRules(min_accuracy=0.5, min_catch_accuracy=0.5, min_rt_ms=100)
    assert len(apply_exclusions(TRIALS, rules).trials) == 13


def test_an_untimed_answer_counts_for_accuracy_only():
    trials = apply_exclusions(TRIALS, ExclusionRules(drop_flagged=False).as_in_2007()).trials
    assert (trials["correct"].count(), trials["rt_ms"].count()) == (14, 13)
