import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.power import TTestPower

from refexp.analysis import (
    SuccessVariances,
    Variances,
    draw_times,
    simulate_power,
    success_model,
    time_model,
    write_power,
)
from refexp.analysis.mixed.design import TERMS, Coding
from refexp.analysis.mixed.one_step import OneStepTests
from refexp.analysis.power.effects import draw_deviations
from refexp.analysis.power.sample_size import fewest_repeats
from refexp.analysis.power.scenarios import SuccessScenario
from refexp.errors import InputError
from support.mixed import latin_trials


def schedule(systems, items, scenes=None):
    return latin_trials(systems, items, scenes=scenes).drop(columns="participant")


def test_drawn_times_have_the_stated_variances_and_shifts():
    stated = Variances(
        mean_ms=2000, participant=0.25, item=0.15, participant_system=0.08, scene_system=0.12
    )
    trials = latin_trials(3, 180, repeats=20, scenes=60)
    times = draw_times(trials, stated, np.random.default_rng(1), shifts={"s1": 0.3})
    trials = trials.assign(rt_ms=times)
    assert Variances.from_pilot(trials).model_dump() == approx(
        stated.model_dump() | {"mean_ms": 2000 * np.exp(0.1)}, rel=0.3
    )
    logs = np.log(trials["rt_ms"]).groupby(trials["system"]).mean()
    assert (logs - logs["s0"]).tolist() == approx([0, 0.3, 0], abs=0.08)


def test_a_pilot_without_repeats_still_allows_for_items_that_suit_a_system():
    trials = latin_trials(6, 60)
    trials["rt_ms"] = draw_times(trials, Variances(), np.random.default_rng(1))
    pilot, residual = Variances.from_pilot(trials), time_model(trials).variances["sd"].iloc[-1]
    assert pilot.item_system > 0
    assert np.hypot(pilot.item_system, pilot.residual) == approx(residual)


@pytest.mark.parametrize(("systems", "repeats", "scenes"), [(2, 12, 10), (4, 5, None), (8, 1, 5)])
def test_one_step_gives_the_full_fits_p_values(systems, repeats, scenes):
    trials = latin_trials(systems, 40, repeats, scenes)
    design, variances = Coding.of(trials), Variances(participant_system=0.1, scene_system=0.1)
    logs = draw_deviations(design, variances, np.random.default_rng(1), studies=12)
    logs += 0.12 * (design.system == 0)[:, None]
    tests = OneStepTests(design, {t: variances.sd(t) ** 2 for t in TERMS}, variances.residual**2)
    fits = [time_model(trials.assign(rt_ms=np.exp(study))) for study in logs.T]
    full = np.array([(fit.test.p, fit.contrasts["p"][systems - 2]) for fit in fits]).T
    errors = np.abs(tests.p_values([tests.summary(logs)]) - full)
    assert errors.max() < 0.06
    assert errors.mean() < 0.01


def test_power_matches_the_paired_t_test_when_only_participants_vary():
    quiet = dict.fromkeys(["item", "scene", "item_system", "scene_system"], 0)
    variances = Variances(mean_ms=2000, participant_system=0.2, residual=0.05, **quiet)
    found = simulate_power(
        schedule(2, 20), difference_ms=250, variances=variances, participants=[20, 40], studies=2000
    )
    people, sd = found["participants"], np.sqrt(2 * (0.2**2 + 0.05**2 / 10))
    centre = np.log(2125 / 1875) / sd * np.sqrt(people)
    exact = stats.nct.sf(stats.t.isf(0.025, people - 1), people - 1, centre)
    assert found["power"].to_numpy() == approx(exact, abs=0.03)
    assert found["pair_power"].tolist() == found["power"].tolist()


def test_without_a_difference_power_is_the_false_positive_rate():
    found = simulate_power(schedule(5, 65, 13), difference_ms=0, participants=[20], studies=2000)
    assert 0.03 <= found["power"][0] <= 0.07


def test_the_number_needed_is_the_paired_t_tests_also_when_it_is_thousands():
    quiet = dict.fromkeys(["item", "scene", "item_system", "scene_system"], 0)
    variances = Variances(mean_ms=2000, participant_system=0.2, residual=0.05, **quiet)
    found = simulate_power(schedule(2, 8), difference_ms=30, variances=variances, studies=2000)
    effect = np.log(2015 / 1985) / np.sqrt(2 * (0.2**2 + 0.05**2 / 4))
    needed = found["needed"][0]
    assert needed == approx(TTestPower().solve_power(effect, alpha=0.05, power=0.8), rel=0.12)
    assert found.set_index("participants")["pair_power"][needed] >= 0.8
    assert found["answer"][0].startswith(f"You need {needed:,} participants")


def test_no_number_is_enough_when_the_items_are_too_few():
    variances = Variances(item_system=0.1, scene_system=0)
    found = simulate_power(schedule(2, 12), difference_ms=200, variances=variances)
    # With endless participants, the study is a paired t-test over its 12 items.
    limit = TTestPower().power(np.log(2900 / 2700) / (0.1 * np.sqrt(2)), 12, 0.05)
    assert found["ceiling"][0] == approx(limit, abs=0.05)
    assert found["needed"].isna().all()
    assert "no number of participants" in found["answer"][0]
    assert "Use more items and scenes" in found["answer"][0]


@pytest.mark.parametrize("needed", [1, 2, 3, 7, 28, 500, 10_000])
def test_the_search_finds_the_first_size_that_is_enough(needed):
    found = fewest_repeats(lambda repeats: 0.9 if repeats >= needed else 0.3, 0.8, 10_000)
    assert needed <= found <= needed * 1.03


@pytest.mark.parametrize("difference", [{"difference_ms": 300}, {"difference_points": 8}])
def test_people_who_stand_for_several_give_the_large_studys_power(difference, monkeypatch):
    def run():
        found = simulate_power(schedule(3, 18, 6), participants=[600], studies=1500, **difference)
        return found[["power", "pair_power"]].to_numpy()

    quick = run()
    monkeypatch.setattr("refexp.analysis.power.simulation.STAND_INS", 600)
    assert quick == approx(run(), abs=0.05)


def test_drawn_success_has_the_stated_shares_and_a_pilot_gives_the_variances_back():
    stated = SuccessVariances(
        success=0.8, participant=0.5, item=0.4, scene=0.4, participant_system=0.3, scene_system=0.3
    )
    trials, rng = latin_trials(3, 360, repeats=30, scenes=120), np.random.default_rng(1)
    trials["scene"] = trials["item"] // 3
    design = Coding.of(trials)
    drawn = SuccessScenario(stated, 20).draw(design, rng, studies=30).values().mean(1)
    assert np.bincount(design.system, drawn) / design.counts == approx([0.6, 0.7, 0.8], abs=0.015)
    alike = SuccessScenario(stated, 0).draw(design, rng, studies=1).values()
    pilot = trials.assign(success=alike[:, 0].round())
    assert SuccessVariances.from_pilot(pilot).model_dump() == approx(stated.model_dump(), abs=0.1)


@pytest.mark.parametrize(("systems", "repeats"), [(2, 12), (4, 6)])
def test_the_power_for_success_is_that_of_full_fits(systems, repeats):
    trials, scenario = (
        latin_trials(systems, 40, repeats, 10),
        SuccessScenario(SuccessVariances(), 10),
    )
    design = Coding.of(trials)
    variances = scenario.model_variances(design, 1)
    drawn = scenario.draw(design, np.random.default_rng(1), 60).values().round()
    residual = variances.pop("residual")
    tests = OneStepTests(design, variances, residual)
    quick = tests.p_values([tests.summary(drawn)]) < 0.05
    fits = [success_model(trials.assign(success=study)) for study in drawn.T]
    full = np.array([(fit.test.p, fit.contrasts["p"][systems - 2]) for fit in fits]).T < 0.05
    assert 0.2 < full.mean() < 0.9
    assert (quick == full).mean() > 0.93


def test_studies_without_a_failure_find_nothing():
    sure = SuccessVariances(success=0.9999)
    found = simulate_power(schedule(3, 6), difference_points=0, variances=sure, participants=[6])
    assert found["power"][0] < 0.01


def test_a_seed_fixes_each_point_and_progress_ends_complete():
    def run(participants, seed, progress=None):
        return simulate_power(
            schedule(3, 12),
            difference_ms=300,
            participants=participants,
            studies=200,
            seed=seed,
            progress=progress,
        )["power"].tolist()

    calls = []
    both = run([30, 10], 1, lambda *call: calls.append(call))
    assert both[1:] == run([30], 1)
    assert both != run([10, 30], 2)
    assert calls == [(10, 40), (40, 40)]


def test_all_impossible_requests_are_named_at_once():
    with pytest.raises(InputError) as caught:
        simulate_power(schedule(3, 12), difference_ms=float("nan"), participants=[2], studies=0)
    assert len(caught.value.problems) == 3
    with pytest.raises(InputError, match="to 100,000"):
        simulate_power(schedule(3, 12), difference_ms=100, participants=[10**9])


def test_the_table_and_plot_are_marked_as_simulated(tmp_path):
    power = simulate_power(schedule(3, 6), difference_ms=400, studies=20)
    write_power(power, tmp_path / "power")
    table = pd.read_csv(tmp_path / "power" / "power.csv")
    assert table["participants"].tolist() == power["participants"].tolist()
    assert table["power"].tolist() == approx(power["power"].tolist())
    assert set(table["data"]) == {"Simulated participants"}
    plot = (tmp_path / "power" / "power.svg").read_text(encoding="utf-8")
    assert "Simulated participants" in plot
    assert "400 ms" in plot
    assert (tmp_path / "power" / "power.pdf").read_bytes().startswith(b"%PDF")
