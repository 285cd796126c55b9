"""Simulated studies of several factors, in which no factor has any effect on average."""

from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd
from false_positives import BY_SYSTEM, CALM, ERRATIC, MAIN, ODDS_SCALE, RESIDUAL, WRONG
from scipy.special import expit

from refexp.experiment.design.latin import Numbers, make_lists


class Shape(NamedTuple):
    within: dict[str, int]  # each factor's levels
    items: int
    people: int
    scenes: int = 0  # 0: each item has its own
    between_items: str = ""  # a factor with a third of the items at one level
    between_people: str = ""  # one with a third of the people
    dealt: int = 0  # trials each, on a list of their own. 0: every item, in Latin squares

    @property
    def factors(self) -> list[str]:
        return [*self.within, *filter(None, (self.between_items, self.between_people))]


def schedule(shape: Shape, rng: np.random.Generator) -> pd.DataFrame:
    """Latin lists get very unequal numbers of people, as when many drop out of some."""
    cells = prod(shape.within.values())
    numbers = Numbers(
        cells, shape.items, shape.dealt or shape.items, shape.people * bool(shape.dealt)
    )
    scene = np.arange(shape.items) * (shape.scenes or shape.items) // shape.items
    lists = make_lists(numbers, int(rng.integers(10**6)), [("", str(one)) for one in scene])
    more = rng.choice(len(lists), shape.people - len(lists), p=rng.dirichlet([1] * len(lists)))
    lists += [lists[at] for at in more]
    rows = [(person, *pair) for person, pairs in enumerate(lists) for pair in pairs]
    trials = pd.DataFrame(rows, columns=["participant", "item", "cell"])
    levels = np.unravel_index(trials.pop("cell"), list(shape.within.values()))
    trials = trials.assign(
        scene=scene[trials["item"]], **dict(zip(shape.within, levels, strict=True))
    )
    if shape.between_items:
        trials[shape.between_items] = (trials["item"] < shape.items // 3).astype(int)
    if shape.between_people:
        trials[shape.between_people] = (trials["participant"] % 3 == 0).astype(int)
    return trials


def simulate(
    shape: Shape, rng: np.random.Generator, erratic: bool = False, uneven: bool = False
) -> pd.DataFrame:
    """Every unit varies in every term. If `erratic`, the first factor's first level varies far more
    over scenes than the others. If `uneven`, the last factor has an effect on success: about 60%
    at its first level, and 97% at the others."""
    trials, factors = schedule(shape, rng), shape.factors
    terms = [term for size in range(len(factors) + 1) for term in combinations(factors, size)]
    effects, variance = np.zeros(len(trials)), np.zeros(len(trials))
    for unit in MAIN:
        for term in terms:
            sd = BY_SYSTEM if term else MAIN[unit]
            if erratic and (unit, *term) == ("scene", factors[0]):
                sd = np.where(trials[factors[0]] == 0, ERRATIC, CALM)
            level = trials.groupby([unit, *term]).ngroup().to_numpy()
            effects += sd * rng.normal(size=level.max() + 1)[level]
            variance += np.square(sd)
    times = 2800 * np.exp(effects + rng.normal(0, RESIDUAL, len(trials)))
    # About 80% succeed. An erratic level's odds are scaled, or its share would be another.
    centre = np.where(trials[factors[-1]] == 0, 0.5, 4) if uneven else 1.7
    log_odds = centre + ODDS_SCALE * effects * np.sqrt(variance.mean() / variance)
    return trials.assign(
        rt_ms=np.where(rng.random(len(trials)) < WRONG, np.nan, times),
        success=rng.binomial(1, expit(log_odds)),
    )
