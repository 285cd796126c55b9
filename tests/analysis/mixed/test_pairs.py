"""Each pair is judged by its own variation. benchmarks/false_positives.py has the error rates."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from refexp.analysis import Variances, draw_times, success_model, time_model
from support.mixed import latin_trials, r_case


def brute_force(trials, sds, a, b):
    """The pair's standard error and df, by dense algebra from the manual's definitions."""

    def same(*columns):
        level = trials.groupby(list(columns)).ngroup().to_numpy()
        return np.equal.outer(level, level) * 1.0

    parts = {term: sd**2 * same(*term.split(":")) for term, sd in sds.items() if term != "residual"}
    inverse = np.linalg.inv(sum(parts.values()) + sds["residual"] ** 2 * np.eye(len(trials)))
    x, y = pd.get_dummies(trials["system"]).astype(float), np.log(trials["rt_ms"].to_numpy())
    weights = pd.DataFrame(
        inverse @ x.to_numpy() @ np.linalg.inv(x.T @ inverse @ x), columns=x.columns
    )
    left = y - x.to_numpy() @ (weights.to_numpy().T @ y)
    people = parts["participant"] @ inverse @ left
    things = (parts["item"] + parts.get("scene", 0)) @ inverse @ left

    def spread(together, residuals):
        scores = (weights[a] - weights[b]).to_numpy() * residuals
        own = [(weights[name] * x[name]).to_numpy() ** 2 for name in (a, b)]
        total = sum(own).sum()
        kept = 1 - sum(one @ together @ one / one.sum() for one in own) / total
        return scores @ together @ scores / kept, kept * total**2 / (sum(own) @ together @ sum(own))

    person = spread(same("participant"), left - things)
    found = [spread(np.eye(len(y)), left - people - things), person]
    for factor in {"item", "scene"} & set(sds):
        thing = spread(same(factor), left - people)
        both = spread(same("participant", factor), left - people - things)
        variance = person[0] + thing[0] - both[0]
        df = variance**2 / sum(v**2 / n for v, n in (person, thing, both))
        found += [thing, (variance, max(df, min(person[1], thing[1])))]
    variance, df = max(found)
    return np.sqrt(variance), df


@pytest.mark.parametrize("case", ["unbalanced", "empty_cell", "no_lists", "between"])
def test_standard_errors_match_dense_algebra(case):
    trials = r_case(case)
    model = time_model(trials)
    sds = model.variances.set_index("term")["sd"].to_dict()
    for pair in model.contrasts.itertuples():
        se, df = brute_force(trials, sds, pair.a, pair.b)
        assert (pair.se, pair.df) == approx((se, df), rel=1e-4)
        z = stats.norm.isf(stats.t.sf(abs(pair.estimate) / se, df))
        p = stats.studentized_range.sf(z * 2**0.5, len(model.means), np.inf)
        assert pair.p == approx(p, rel=1e-3, abs=1e-7)
        assert (pair.p < 0.05) == (not pair.low < 1 < pair.high)


@pytest.fixture(scope="module")
def erratic():
    """s0 varies over scenes far more than the four others."""
    rng, trials = np.random.default_rng(1), latin_trials(5, 65, repeats=8, scenes=13)
    calm = Variances(participant_system=0, item_system=0, scene_system=0.02, residual=0.2)
    swings = rng.normal(0, 0.3, 13)[trials["scene"]] * (trials["system"] == "s0")
    return trials.assign(rt_ms=draw_times(trials, calm, rng) * np.exp(swings))


def test_a_pair_is_as_sure_as_a_fit_to_its_own_trials(erratic):
    pairs = time_model(erratic).contrasts.set_index(["a", "b"])["se"]
    for pair in combinations(sorted(set(erratic["system"])), 2):
        alone = time_model(erratic[erratic["system"].isin(pair)]).contrasts["se"].item()
        assert pairs[pair] == approx(alone, rel=0.03 if "s0" in pair else 0.25)
    assert pairs["s0"].min() > 2.5 * pairs.drop("s0").max()


def test_the_overall_p_is_corrected_only_for_unequal_variation(erratic):
    model = time_model(
        erratic.assign(rt_ms=erratic["rt_ms"] * (1 + 0.2 * (erratic["system"] == "s1")))
    )
    means = np.log(erratic["rt_ms"]).groupby([erratic["scene"], erratic["system"]]).mean().unstack()
    spread = np.cov(means.sub(means.mean(axis=1), axis=0).T)
    assert model.epsilon == approx(spread.trace() ** 2 / 4 / (spread**2).sum(), abs=0.01)
    _, f, df1, df2, p = model.test
    assert p == approx(stats.f.sf(f, df1 * model.epsilon, df2 * model.epsilon))
    assert time_model(erratic[erratic["system"] != "s0"]).epsilon == 1


def test_two_systems_that_fail_often_are_not_told_apart_by_the_others_calm():
    rng, trials, false = np.random.default_rng(1), latin_trials(6, 30, repeats=2), 0
    chance = np.where(trials["system"].isin(["s0", "s1"]), 0.6, 0.99)
    for _ in range(100):
        pairs = success_model(trials.assign(success=rng.binomial(1, chance))).contrasts
        false += pairs["p"].iloc[0] < 0.05
    assert false <= 3  # one variance for all six finds this pair in about a tenth of the studies
