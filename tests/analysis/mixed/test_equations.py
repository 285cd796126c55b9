"""The block elimination gives what plain dense algebra gives, whatever the design."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import lsq_linear

from refexp.analysis.mixed.design import TERMS, Coding
from refexp.analysis.mixed.equations import Equations
from refexp.analysis.mixed.layout import Layout
from refexp.analysis.mixed.optimiser import bounded_step
from support.mixed import latin_trials

seeds = st.integers(0, 10**6)


@given(seeds, st.sampled_from([0, 0.1, 1]), st.sampled_from(["", "participant", "item", "trial"]))
def test_equations_match_dense_algebra(seed, share_off_list, second_factor_by):
    rng = np.random.default_rng(seed)
    trials = latin_trials(3, 9, repeats=2, scenes=2).sample(50, replace=True, random_state=rng)
    strays = rng.random(len(trials)) < share_off_list
    trials["system"] = np.where(strays, rng.permutation(trials["system"]), trials["system"])
    factors = ["system"]
    if second_factor_by:
        trials["b"] = trials.assign(trial=range(len(trials)))[second_factor_by] // 2 % 2
        factors.append("b")
    design, weights = Coding.of(trials, factors), rng.uniform(0.1, 2, len(trials))
    terms = rng.choice([*design.codes], rng.integers(len(design.codes)) + 1, replace=False).tolist()
    scales = {term: rng.normal(size=len(design.systems)) for term in sorted(terms)}
    layout = Layout(design, tuple(scales), rng.choice(["participant", "item"]))
    equations = Equations(layout, scales, weights)

    same_level = {term: np.equal.outer(design.codes[term], design.codes[term]) for term in scales}
    by_trial = {term: scale[design.system] for term, scale in scales.items()}
    random = sum(same_level[term] * np.outer(scale, scale) for term, scale in by_trial.items())
    inverse = np.linalg.inv(np.diag(1 / weights) + random)

    assert equations.solve(np.eye(len(trials))) == approx(inverse, abs=1e-9)
    assert equations.log_determinant == approx(
        np.log(weights).sum() - np.linalg.slogdet(inverse)[1]
    )
    assert equations.leverages(equations.posterior()) == approx(
        np.diag(random - random @ inverse @ random)
    )
    for term, scale in by_trial.items():
        expected = np.bincount(design.system, 2 * (inverse * same_level[term]) @ scale)
        gradient = equations.determinant_gradient(equations.posterior())
        assert gradient[term] == approx(expected, abs=1e-9)

    systems = np.eye(len(design.systems))
    solved = inverse @ systems[design.system]
    information = systems[design.system].T @ solved
    projection = inverse - solved @ np.linalg.solve(information, solved.T)
    restricted = Equations(layout, scales, weights, restricted=True)
    assert restricted.information == approx(information, abs=1e-9)
    assert restricted.solve(np.eye(len(trials)), systems) == approx(projection, abs=1e-9)
    for term, scale in by_trial.items():
        expected = np.bincount(design.system, 2 * (projection * same_level[term]) @ scale)
        gradient = restricted.determinant_gradient(restricted.posterior())
        assert gradient[term] == approx(expected, abs=1e-9)


def test_more_participants_add_rows_but_neither_blocks_nor_border():
    def layout(repeats):
        trials = latin_trials(5, 30, repeats, scenes=3).sample(frac=0.95, random_state=1)
        return Layout(Coding.of(trials), TERMS)

    few, many = layout(4), layout(40)
    assert (few.shape, many.shape) == ((5, 4, 30), (5, 40, 30))
    assert few.border_size == many.border_size


@given(seeds, st.integers(1, 8))
def test_bounded_step_matches_scipy(seed, size):
    rng = np.random.default_rng(seed)
    root, target = rng.normal(size=(size + 3, size)), rng.normal(size=size + 3)
    lower = rng.choice([0, -0.1, -np.inf], size)
    expected = lsq_linear(root, target, (lower, np.inf), method="bvls").x
    assert bounded_step(root.T @ root, -root.T @ target, lower) == approx(expected, abs=1e-6)
