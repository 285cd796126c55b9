"""Figures from Belz and Gatt (2007), and R's results on two real reading-time studies."""

import numpy as np
import pandas as pd
import pytest

from refexp import analysis


@pytest.fixture(scope="module")
def challenge(shared_data):
    return pd.read_csv(shared_data / "published" / "asgre-2007.csv")


def test_trials_with_table_6s_means_and_f_give_its_letters(challenge):
    systems = challenge.dropna(subset="mean_time_ms").set_index("system")
    noise = np.random.default_rng(1).normal(size=150)
    sd = np.sqrt(150 * systems["mean_time_ms"].var() / 6.401)
    noise = (noise - noise.mean()) / noise.std(ddof=1) * sd
    trials = pd.concat(
        pd.DataFrame({"system": name, "rt_ms": mean + noise})
        for name, mean in systems["mean_time_ms"].items()
    )
    test = analysis.anova(trials, "rt_ms").iloc[0]
    assert (test["df1"], test["df2"], round(test["f"], 3)) == (14, 2235, 6.401)
    subsets = analysis.homogeneous_subsets(trials, "rt_ms").set_index("system")
    assert subsets["letters"].to_dict() == systems["time_letters"].to_dict()


def test_four_empty_cells_give_the_papers_degrees_of_freedom(challenge):
    rows = [
        (system, domain)
        for system in challenge["system"]
        for domain, items in (("furniture", 80), ("people", 68))
        if domain == "people" or not system.endswith("PLUS")
        for _ in range(items)
    ]
    scores = pd.DataFrame(rows, columns=["system", "domain"])
    scores["dice"] = np.random.default_rng(1).random(len(scores))
    table = analysis.two_way_anova(scores, "dice")
    assert table[["df1", "df2"]].to_numpy().tolist() == [[21, 2896], [1, 2896], [17, 2896]]


def test_the_papers_correlations(challenge):
    table = analysis.correlations(challenge, ["dev_dice", "test_dice", "mean_time_ms"])
    table = table.set_index(["x", "y"])
    assert table.loc[("dev_dice", "test_dice"), "r"] == pytest.approx(0.929, abs=5e-4)
    assert table.loc[("test_dice", "mean_time_ms"), "r"] == pytest.approx(-0.305, abs=5e-4)
    assert table.loc[("test_dice", "mean_time_ms"), "p"] > 0.2


def test_a_real_labs_table_goes_through_the_whole_report(shared_data, tmp_path):
    columns = {"participant": "subj", "rt_ms": "rt", "system": "distance+predability"}
    dataset = analysis.read_dataset(shared_data / "reaction-times" / "df_persianE1.csv", columns)
    analysis.write_report(dataset, tmp_path)
    anova = pd.read_csv(tmp_path / "tables/anova.csv").set_index("term").loc["system"]
    assert anova[["df1", "df2", "f", "p"]].to_list() == pytest.approx(
        [3, 1508, 5.72799, 0.00067646], rel=1e-5
    )
    pairs = pd.read_csv(tmp_path / "tables/tukey.csv").set_index(["a", "b"])
    pair = pairs.loc[("short.unpredictable", "long.unpredictable")]
    assert pair[["difference", "p"]].to_list() == pytest.approx([-69.74339, 0.047636], rel=1e-5)
    ranks = pd.read_csv(tmp_path / "tables/kruskal.csv").iloc[0]
    assert ranks[["h", "p"]].to_list() == pytest.approx([18.3185, 0.00037808], rel=2e-5)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "The data do not record accuracy." in page
    assert "The data hold no Dice scores" in page
    assert "imulated" not in page
    assert "We left out" not in page


def test_accuracy_in_a_second_real_study(shared_data):
    columns = {"participant": "subj", "rt_ms": "RT", "system": "condition", "correct": "qcorrect"}
    dataset = analysis.read_dataset(shared_data / "reaction-times" / "df_gg05_rc.csv", columns)
    test = analysis.kruskal(dataset.trials, "correct").iloc[0]
    assert test[["h", "p"]].to_list() == pytest.approx([1.84467, 0.1744], rel=1e-4)
