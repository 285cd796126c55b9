"""Reports on several factors, and on ratings. The trials are simulated."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy import stats

from refexp.analysis import Dataset, Variances, read_dataset, simulate_power, time_model
from refexp.cli import main
from refexp.errors import InputError
from refexp.experiment import export_archive, export_trials, power, report, simulate
from support.mixed import FOLDER, factorial_case
from support.reports import findings, table, words
from support.sheets import sheet_rows, sheet_study

R = json.loads((FOLDER / "factorial.json").read_text(encoding="utf-8"))
CLARITY = {"name": "clarity", "text": "Clear?", "points": 5, "low": "no", "high": "yes"}


def crossed(slower=0.0, people=24, items=24):
    """A 2 x 2 in which only the cell a2, b2 is `slower`."""
    rng = np.random.default_rng(3)
    participant, item = np.indices((people, items)).reshape(2, -1)
    a, b = np.divmod((participant + item) % 4, 2)
    noise = rng.normal(0, 0.2, people)[participant] + rng.normal(0, 0.1, people * items)
    trials = pd.DataFrame({"participant": participant, "item": item, "list": participant % 4})
    levels = {"a": [f"a{n + 1}" for n in a], "b": [f"b{n + 1}" for n in b]}
    return trials.assign(**levels, rt_ms=2000 * np.exp(noise + slower * a * b), simulated=1)


def test_a_real_two_by_two_from_the_command_line(shared_data, tmp_path, unsaved_figures):
    file = shared_data / "reaction-times/df_persianE1.csv"
    options = (
        "--columns participant=subj,rt_ms=rt --factors distance,predability --rules min_rt_ms=0"
    )
    result = CliRunner().invoke(
        main, ["report", str(file), "--out", str(tmp_path), *options.split()]
    )
    assert result.exit_code == 0, result.output
    models = table(page := tmp_path / "report.html", "models", "rt_ms")
    assert models["term"].to_list() == ["distance", "predability", "distance:predability"]
    for column in ("statistic", "df2", "p"):
        assert models[column].to_list() == approx(R["persian"]["tests"][column], rel=1e-3)
    assert table(page, "simple_effects")["p"].to_list() == approx(
        R["persian"]["simple"]["p.value"], 1e-3
    )
    assert "faster with short than with long" in findings(page)[1]
    assert "distance (long, short; within items and people)" in words(page)


def test_an_interaction_is_put_in_plain_words_and_drawn(quick_report):
    page = quick_report(Dataset(crossed(slower=0.3), factors=["a", "b"]))
    assert (
        "The effect of a on identification time depended on b. Where b = b1, no reliable effect of "
        "a was found. Where b = b2, participants were faster with a1 than with a2."
    ) in findings(page)[1]
    assert (page.parent / "figures/rt_ms_interaction.pdf").exists()
    for name in ("model_means", "descriptives", "outcomes"):
        assert table(page, name)[["a", "b"]].drop_duplicates().shape == (4, 2)
    assert "Type III" in words(page) and "each system" not in words(page).lower()
    assert set(table(page, "anova")["term"]) == {"condition"}


def test_a_factor_that_is_not_system_has_its_own_name_in_the_anovas(quick_report):
    page = quick_report(Dataset(crossed(slower=0.3), factors=["a"]))
    assert set(table(page, "anova")["term"]) == {"a", "a (by participant)", "a (by item)"}


def test_each_kind_of_factor_is_recognised_in_a_table(quick_report):
    page = quick_report(Dataset(factorial_case("each_kind"), factors=["a", "b", "c"]))
    assert table(page, "models", "rt_ms")["p"].to_list() == approx(
        R["each_kind"]["tests"]["p"], 1e-3
    )
    assert "people) by b (x, Y; between items) by c (x, Y, z; between people)" in words(page)


def test_by_gives_results_for_each_level_of_a_property_of_items(quick_report):
    trials = crossed().assign(system=lambda t: t["a"], Kind=lambda t: t["item"] // 12)
    page = quick_report(Dataset(trials, by="kind"))
    assert table(page, "models")["term"].to_list() == ["system", "kind", "system:kind"]
    assert "Where kind = 1, no reliable effect of system" in findings(page)[1]
    with pytest.raises(InputError, match="b differs within the item"):
        quick_report(Dataset(trials, by="b"))


def test_a_factor_may_have_the_name_of_one_of_our_columns(quick_report, tmp_path):
    crossed(0.3).rename(columns={"a": "Position", "b": "mean"}).to_csv(tmp_path / "t.csv")
    page = quick_report(read_dataset(tmp_path / "t.csv", factors=["position", "mean"]))
    expected = time_model(crossed(0.3), factors=["a", "b"]).effects.tests["statistic"]
    assert table(page, "models")["statistic"].to_list() == approx(expected.to_list())
    assert {"position", "factor_mean", "mean"} <= set(table(page, "model_means"))


@pytest.mark.parametrize(
    ("factors", "change", "message"),
    [
        (["a", "bb"], {}, "no column 'bb'"),
        (["a", "A"], {}, "named twice"),
        (["a", "item"], {}, "'item' cannot be a factor"),
        (["a", "b"], {"b": ""}, "row 2, column 'b'.* is empty"),
        (["a", "b"], {"b": "B1"}, "is spelt 'b1' in other rows"),
        ([], {}, "no column 'system'(.|\n)*--factors"),
    ],
)
def test_faulty_factors_are_refused(factors, change, message, tmp_path):
    trials = crossed()
    trials.loc[0, list(change)] = list(change.values())
    trials.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match=message):
        read_dataset(tmp_path / "t.csv", factors=factors)


def test_a_cell_without_a_right_answer_leaves_its_simple_effects(quick_report):
    trials = crossed().assign(
        correct=lambda t: ((t["a"] != "a2") | (t["b"] != "b2")) & (t.index % 7 > 0)
    )
    page = quick_report(Dataset(trials, factors=["a", "b"]))
    assert "no verdict on identification time.There are no values for a2 · b2" in findings(page)[
        1
    ].replace(". There", ".There")
    assert len(table(page, "simple_effects", "rt_ms")) == 2


def test_ratings_are_analysed_by_system(quick_report):
    trials = crossed().assign(system=lambda t: t["a"])
    points = np.random.default_rng(1).binomial(6, np.where(trials["a"] == "a1", 0.7, 0.5)) + 1
    page = quick_report(Dataset(trials.assign(rating_clarity=points)))
    assert (
        "differed in rated clarity. Participants gave higher ratings with a1" in findings(page)[2]
    )
    means = table(page, "model_means", "rating_clarity")["mean"].to_list()
    assert means == approx([points[trials["a"] == one].mean() for one in ("a1", "a2")])


def test_a_study_its_archive_and_its_table_give_the_same_tests(tmp_path, unsaved_figures):
    rows = sheet_rows(12, {"length": ["long", "short"]}, {"b": ["b1", "b2"]})
    with sheet_study(tmp_path / "s", rows, {"ratings": [CLARITY], "design.repeats": 5}) as study:
        simulate(study)
        export_archive(study, tmp_path / "a.zip")
        export_trials(study, tmp_path / "t.csv")
        own = table(report(study, tmp_path / "r1"), "models")
        asked = power(
            study,
            difference_ms=300,
            term="b × length",
            pilot=tmp_path / "a.zip",
            participants=[8],
            studies=20,
        )
    assert set(own["measure"]) == {"success", "rt_ms", "rating_clarity"} and len(own) == 9
    pd.testing.assert_frame_equal(table(report(tmp_path / "a.zip", tmp_path / "r2"), "models"), own)
    page = report(tmp_path / "t.csv", tmp_path / "r3", factors=["factor_length", "b"])
    assert table(page, "models")["p"].to_list() == approx(own["p"].to_list())
    assert asked["term"][0] == "length:b"


@pytest.mark.parametrize(("term", "weight"), [("b", 1), ("a:b", 2)])
def test_power_is_that_of_the_t_test_on_peoples_contrasts(term, weight):
    """With no variation by item, a contrast of a person's four cell means decides the test."""
    schedule = crossed(people=4, items=16).assign(scene=lambda t: t["item"])
    sds = {"item": 0, "scene": 0, "item_system": 0, "scene_system": 0, "participant_system": 0.1}
    stated = Variances(mean_ms=2000, residual=0.2, **sds)
    found = simulate_power(
        schedule,
        difference_ms=140 * weight,
        factors=["a", "b"],
        term=term,
        variances=stated,
        participants=[48],
    )
    variance = weight**2 * (0.1**2 + 0.2**2 / 4) + (term == "b") * 2 * 0.1**2
    critical = stats.t.ppf(0.975, 47)
    assert found["power"][0] == approx(
        stats.nct.sf(critical, 47, 0.07 * weight * (48 / variance) ** 0.5), abs=0.05
    )
    with pytest.raises(InputError, match=r"no term 'c'\. The design has a, b and a:b"):
        simulate_power(schedule, difference_ms=1, factors=["a", "b"], term="c")
