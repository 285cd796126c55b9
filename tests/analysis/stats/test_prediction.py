"""Measures against listeners: plain pandas, a plain bootstrap, and simulations with known links."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from refexp.analysis import prediction
from refexp.analysis.stats import prediction as module
from support.measured import NULLS, measured_study


def by_hand(trials, metric, level):
    rows = trials.assign(y=np.log(trials["rt_ms"]))[["item", "system", "y", metric]].dropna()
    if level == "systems":
        means = rows.groupby("system")[["y", metric]].mean()
    else:
        means = rows.groupby(["item", "system"]).mean()
        means -= means.groupby("item").transform("mean")
    return means["y"].corr(means[metric])


def times(table):
    return table[table["measure"] == "rt_ms"].set_index(["level", "metric"])


@pytest.mark.parametrize("seed", range(3))
def test_correlations_and_ranks_with_missing_trials_and_scores(seed):
    trials = measured_study(seed).sample(frac=0.8, random_state=seed)
    trials["linked"] = trials["linked"].mask(trials["system"] == 0)
    found = times(prediction(trials, ["noise", "linked", "true_time"]))
    for (level, metric), row in found.iterrows():
        assert row["r"] == approx(by_hand(trials, metric, level))
        assert row["low"] < row["r"] < row["high"]
    assert found.loc["phrases", "rank"].to_dict() == {"true_time": 1, "linked": 2, "noise": 3}
    assert found.loc["systems", "n"].to_dict() == {"true_time": 6, "linked": 5, "noise": 6}


def test_intervals_are_those_of_drawing_items_and_people():
    trials, random, draws = measured_study(5), np.random.default_rng(5), []
    for _ in range(150):
        people = pd.DataFrame({"participant": random.integers(0, 18, 18)})
        items = pd.DataFrame({"item": random.integers(0, 36, 36), "copy": range(36)})
        drawn = trials.merge(people).merge(items)
        draws.append(by_hand(drawn.assign(item=drawn["copy"]), "linked", "phrases"))
    row = times(prediction(trials, ["linked"])).loc["phrases", "linked"]
    half = (np.arctanh(row["high"]) - np.arctanh(row["low"])) / 2
    assert half == approx(1.96 * np.arctanh(draws).std(), rel=0.2)


def test_no_link_is_claimed_for_nulls_and_the_truth_reaches_the_ceiling(monkeypatch):
    monkeypatch.setattr(module, "RESAMPLES", 50)
    monkeypatch.setattr(module, "PERMUTATIONS", 100)
    tables = [prediction(measured_study(seed), [*NULLS, "true_time"]) for seed in range(60)]
    assert sum(table[table["metric"].isin(NULLS)]["linked"].any() for table in tables) <= 5
    truth = pd.concat(times(table).xs("true_time", level="metric") for table in tables)
    assert truth.loc["phrases", "linked"].mean() > 0.85
    for _, rows in truth.groupby("level"):
        assert rows["ceiling"].median() == approx(rows["r"].median(), abs=0.04)


def test_what_cannot_be_known_is_left_empty():
    trials = measured_study(1, systems=2, repeats=1).drop(columns="phrase")
    trials = trials.assign(flat=0.1, absent=np.nan)
    table = prediction(
        trials.assign(of_item=trials["item"]), ["flat", "absent", "of_item", "noise"]
    )
    known = table.dropna(subset="r")
    assert set(zip(known["level"], known["metric"], strict=True)) == {("phrases", "noise")}
    assert table["ceiling"].isna().all()  # one listener a phrase cannot disagree
    assert prediction(trials, []).empty


def test_with_one_listener_a_phrase_the_ceiling_comes_from_systems_that_said_the_same(monkeypatch):
    monkeypatch.setattr(module, "RESAMPLES", 5)
    monkeypatch.setattr(module, "PERMUTATIONS", 5)
    studies = (measured_study(seed, systems=15, items=60, repeats=1) for seed in range(30))
    truth = pd.concat(times(prediction(one, ["true_time"])) for one in studies)
    for _, rows in truth.groupby("level"):  # systems that say the same still differ here
        assert rows["r"].median() - 0.2 < rows["ceiling"].median() < rows["r"].median() + 0.03
