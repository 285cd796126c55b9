"""Time a model of several factors beside afex's `mixed`, on the same formula.

    python benchmarks/factorial.py [--runs 3] [--persian df_persianE1.csv]

Each side is timed from the table in memory to its Type III tests, and as a whole process. Ours also
makes its means and simple effects. The run fails unless the two sides' F and df agree. If not, lmer
may have stopped short. It then gets a second, untimed fit from our estimates, which must be better
by its own criterion, and agree.
"""

import argparse
import json
import secrets
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from factorial_studies import Shape, simulate
from report import run_once

SHAPES = {
    "2 x 2, 40 items, 48 people": Shape({"a": 2, "b": 2}, 40, 48),
    "3 x 2 x 2, 72 items in 13 scenes, 60 people": Shape({"a": 3}, 72, 60, 13, "b", "c"),
    "2 x 2, 80 items, 400 people": Shape({"a": 2, "b": 2}, 80, 400),
}
OURS = """
import json, sys, time, pandas
from refexp.analysis import time_model
import scipy.stats  # as R loads its libraries before the clock starts
trials, start = pandas.read_csv("trials.csv"), time.perf_counter()
model = time_model(trials, factors=sys.argv[1:])
seconds, tests = time.perf_counter() - start, model.effects.tests
found = {"seconds": seconds, "f": [*tests["statistic"]], "df": [*tests["df2"]]}
sds = model.variances.set_index("term")["sd"]
print(json.dumps(found | {"formula": model.formula, "theta": (sds / sds["residual"]).to_dict()}))
"""
AFEX = ["Rscript", str(Path(__file__).resolve().with_suffix(".R")), "trials.csv"]
MOST_GAP = 0.02  # lmer's default optimiser is less exact than ours


def gap(own: dict[str, Any], other: dict[str, Any]) -> float:
    return float(np.abs(np.divide(own["f"] + own["df"], other["f"] + other["df"]) - 1).max())


def measure(trials: pd.DataFrame, factors: list[str], runs: int) -> dict[str, float]:
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        trials.to_csv(Path(folder, "trials.csv"), index=False)
        for _ in range(runs):
            ours = run_once([sys.executable, "-c", OURS, *factors], folder)
            own = json.loads(ours.output)
            theirs = run_once([*AFEX, own["formula"]], folder)
            other = json.loads(theirs.output)
            seconds = {"ours": own["seconds"], "afex": other["seconds"]}
            seconds |= {"ours_process": ours.seconds, "afex_process": theirs.seconds}
            for name, value in seconds.items():
                times.setdefault(name, []).append(value)
        found = {"trials": int(trials["rt_ms"].count()), "largest_gap": gap(own, other)}
        if found["largest_gap"] > MOST_GAP:
            second = run_once([*AFEX, own["formula"], json.dumps(own["theta"])], folder)
            again = json.loads(second.output)
            found["gap_from_our_start"] = gap(own, again)
            found["criterion_gain"] = other["criterion"] - again["criterion"]
            if found["gap_from_our_start"] > MOST_GAP or found["criterion_gain"] <= 0:
                sys.exit(f"The results differ: afex has {other}, then {again}, and we {own}.")
    medians = {name: round(statistics.median(values), 3) for name, values in times.items()}
    return medians | {name: round(value, 5) for name, value in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the median of this many is reported")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--persian", type=Path, help="bcogsci's df_persianE1, as CSV")
    options = parser.parse_args()
    print(f"Seed {options.seed}", flush=True)  # first, so that a disagreement can be repeated
    rng = np.random.default_rng(options.seed)
    tables = {name: (simulate(shape, rng), shape.factors) for name, shape in SHAPES.items()}
    if options.persian:
        real = pd.read_csv(options.persian).rename(columns={"subj": "participant", "rt": "rt_ms"})
        tables = {"df_persianE1": (real, ["distance", "predability"])} | tables
    sizes = {}
    for name, (trials, factors) in tables.items():
        sizes[name] = measure(trials, factors, options.runs)
        print(f"{name}: {sizes[name]}", flush=True)
    ratio = min(one["afex"] / one["ours"] for one in sizes.values())
    print(json.dumps({"ratio": round(ratio, 2), "seed": options.seed, "sizes": sizes}))


if __name__ == "__main__":
    main()
