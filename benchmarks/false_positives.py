"""How often the report's models find a difference that is not there, and one that is.

    python benchmarks/false_positives.py [--studies 1000] [--systems 2 3] [--cases time ...]

Every study is simulated on the product's own Latin squares. Systems that are equally good on
average still suit some participants, items and scenes better than others. The last line is JSON,
and the exit status is 1 if a rate of false positives is over 7%.
"""

import argparse
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from refexp.analysis import NotEstimable, success_model, time_model
from refexp.experiment import Numbers, latin_lists

ALPHA, MOST_ALLOWED = 0.05, 0.07
DESIGNS = {2: (52, 52, 12), 3: (78, 78, 8), 15: (150, 75, 1)}  # items, trials each, repeats
TUNA_SCENES = 13

# SDs of log time. Those of the log-odds of success are three times as large.
MAIN = {"participant": 0.2, "item": 0.12, "scene": 0.1}
BY_SYSTEM, RESIDUAL, ODDS_SCALE = 0.08, 0.3, 3
ERRATIC, CALM = 0.3, 0.02  # by scene: the first system's SD, and the others'
WRONG = 0.1  # the share of trials that have no time to model


class Case(NamedTuple):
    """`levels` are shares of successes or ratios of time, for the first system and the rest."""

    is_time: bool
    levels: tuple[float, float]
    erratic: bool = False


CASES = {
    "time": Case(True, (1, 1)),
    "time-erratic": Case(True, (1, 1), erratic=True),
    "success-60": Case(False, (0.6, 0.6)),
    "success-98": Case(False, (0.98, 0.98)),
    "success-erratic": Case(False, (0.8, 0.8), erratic=True),
    "success-mixed": Case(False, (0.6, 0.98)),  # a third of the systems, or two, are at 60%
    "time-power": Case(True, (1.15, 1)),
    "success-power": Case(False, (0.8, 0.92)),
}


def schedule(systems: int, scenes: int, seed: int) -> pd.DataFrame:
    """Items are sorted by scene, as in a real study."""
    items, trials, repeats = DESIGNS[systems]
    lists = latin_lists(Numbers(systems, items, trials), seed) * repeats
    rows = [(person, *pair) for person, pairs in enumerate(lists) for pair in pairs]
    table = pd.DataFrame(rows, columns=["participant", "item", "system"])
    return table.assign(scene=table["item"] * (scenes or items) // items)


def log_odds_for(share: float, sd: float) -> float:
    """The mean log-odds that give this share on average, however much they vary."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(41)
    return brentq(lambda at: np.average(expit(at + sd * nodes), weights=weights) - share, -20, 20)


def simulate(
    trials: pd.DataFrame, case: Case, levels: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    system, systems = trials["system"].to_numpy(), len(levels)
    sds = {factor: np.full(systems, BY_SYSTEM) for factor in MAIN}
    if case.erratic:
        sds["scene"] = np.array([ERRATIC] + [CALM] * (systems - 1))
    effects = np.zeros(len(trials))
    for factor, sd in MAIN.items():
        level = trials[factor].to_numpy()
        effects += rng.normal(0, sd, level.max() + 1)[level]
        effects += rng.normal(0, sds[factor], (level.max() + 1, systems))[level, system]
    if case.is_time:
        times = 2800 * levels[system] * np.exp(effects + rng.normal(0, RESIDUAL, len(trials)))
        return trials.assign(rt_ms=np.where(rng.random(len(trials)) < WRONG, np.nan, times))
    spreads = ODDS_SCALE * np.sqrt(sum(MAIN[name] ** 2 + sds[name] ** 2 for name in MAIN))
    centres = np.array([log_odds_for(*pair) for pair in zip(levels, spreads, strict=True)])
    return trials.assign(success=rng.binomial(1, expit(centres[system] + ODDS_SCALE * effects)))


def rates(name: str, systems: int, scenes: int, studies: int, seed: int) -> dict[str, object]:
    """`overall` is the F test's rate. `false_pair` is that of any pair of equal systems, and
    `true_pairs` the share found of the unequal ones."""
    case = CASES[name]
    rng = np.random.default_rng([seed, systems, scenes, [*CASES].index(name)])
    special = max(systems // 3, min(2, systems - 1)) if name == "success-mixed" else 1
    levels = np.where(np.arange(systems) < special, *case.levels)
    found = []
    for study in range(studies):
        trials = simulate(schedule(systems, scenes, study), case, levels, rng)
        try:
            model = (time_model if case.is_time else success_model)(trials)
        except NotEstimable:
            continue
        if model.test:
            pairs = model.contrasts
            equal = levels[pairs["a"].astype(int)] == levels[pairs["b"].astype(int)]
            differ = pairs["p"] < ALPHA
            found.append([model.test.p < ALPHA, differ[equal].any(), differ[~equal].mean()])
    overall, false_pair, true_pairs = np.mean(found, axis=0).round(4).tolist()
    row = {"case": name, "systems": systems, "scenes": scenes or "all different"}
    row |= {"failed": studies - len(found), "false_pair": false_pair}
    if len(set(levels)) == 1:
        return row | {"false_overall": overall}
    return row | {"power": overall, "true_pairs": true_pairs}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--studies", type=int, default=1000, help="for each row; default: 1000")
    parser.add_argument("--systems", type=int, nargs="+", choices=DESIGNS, default=[*DESIGNS])
    parser.add_argument("--cases", nargs="+", choices=CASES, default=[*CASES])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int, help="default: one for each core")
    options = parser.parse_args()

    rows = []
    with ProcessPoolExecutor(options.workers) as pool:
        cells = product(options.cases, options.systems, (TUNA_SCENES, 0))
        for job in [pool.submit(rates, *cell, options.studies, options.seed) for cell in cells]:
            rows.append(job.result())
            print(", ".join(f"{key} {value}" for key, value in rows[-1].items()), flush=True)
    worst = max(row.get(key, 0) for row in rows for key in ("false_overall", "false_pair"))
    print(json.dumps({**vars(options), "worst": worst, "rows": rows}))
    return 0 if worst <= MOST_ALLOWED else 1


if __name__ == "__main__":
    sys.exit(main())
