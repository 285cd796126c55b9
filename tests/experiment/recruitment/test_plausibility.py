"""The rules for a plausible run, on simulated people and scripts."""

import numpy as np
import pytest

from refexp.analysis import ExclusionRules
from refexp.experiment import create_study, prepare
from refexp.experiment.design.ordering import plan_run
from refexp.experiment.recruitment.plausibility import doubts

RUNS = 2000


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    """The paper's design: 80 trials of seven pictures."""
    with create_study(tmp_path_factory.mktemp("paper")) as study:
        return prepare(study).design


def simulated(design, rng, trials=80, right=0.9, timeouts=0.0, flagged=0.0, ms=2500, **fixed):
    """A run's plan, its responses and the least time that it could have taken."""
    plan, responses = plan_run(design, 1, "P1")[:trials], []
    for trial, index in enumerate(plan):
        late, time = rng.random() < timeouts, min(ms * rng.lognormal(0, 0.4), 15_000)
        responses.append(
            {
                "trial": trial,
                "role": design.trials[index].role,
                "outcome": "timeout" if late else "correct" if rng.random() < right else "wrong",
                "rt_ms": None if late else time,
                "reading_ms": None,
                "flags": "blurred" if rng.random() < flagged else "",
                "pointer": None if late else "mouse",
            }
            | fixed
        )
    return plan, responses, sum(750 + (one["rt_ms"] or 15_000) for one in responses) / 1000


def caught(design, **habits):
    rng = np.random.default_rng(1)
    return np.mean([any(doubts(design, *simulated(design, rng, **habits))) for _ in range(RUNS)])


def unscored(design):
    """As with finished phrases from outside, of which nobody knows what they fit."""
    stimuli = [one.model_copy(update={"fits": None}) for one in design.trials]
    return design.model_copy(update={"trials": stimuli})


@pytest.mark.parametrize(
    ("habits", "most"),
    [
        ({}, 0),
        ({"right": 0.6}, 0),
        ({"ms": 600}, 0),
        ({"ms": 7000, "timeouts": 0.35, "right": 0.7}, 0),
        ({"flagged": 0.25}, 0),
        ({"trials": 17, "right": 0.75}, 0.002),
    ],
    ids=["usual", "careless", "quick", "slow", "distracted", "a short study"],
)
def test_honest_people_are_not_caught(design, habits, most):
    assert caught(design, **habits) <= most


def test_nor_are_those_who_get_poor_phrases(design):
    assert caught(unscored(design), right=0.45) <= 0.002


@pytest.mark.parametrize(
    ("habits", "least"),
    [
        ({"right": 1 / 7}, 0.999),
        ({"right": 1 / 7, "trials": 17}, 0.95),
        ({"pointer": None}, 1),
        ({"flags": "scripted"}, 1),
        ({"ms": 90}, 1),
        ({"flagged": 0.8}, 1),
        ({"timeouts": 0.97}, 1),
    ],
)
def test_guessers_and_scripts_are(design, habits, least):
    assert caught(design, **habits) >= least


def test_so_are_guessers_of_outside_phrases(design):
    assert caught(unscored(design), right=1 / 7) >= 0.99


def test_a_run_cannot_be_quicker_than_its_trials(design):
    plan, responses, seconds = simulated(design, np.random.default_rng(1))
    assert not any(doubts(design, plan, responses, seconds + 86_400))  # sent a day later
    assert "took 2 s" in next(doubts(design, plan, responses, 2))


def test_the_frozen_floor_on_accuracy_decides_too(design):
    strict = design.model_copy(update={"exclusions": ExclusionRules(min_accuracy=0.9)})
    run = simulated(design, np.random.default_rng(1), right=0.7)
    assert "under the 90% required" in next(doubts(strict, *run))
