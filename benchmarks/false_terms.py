"""How often a model of several factors finds a main effect or an interaction that is not there.

    python benchmarks/false_terms.py [--studies 1000] [--designs within ...]

The lists have unequal numbers of people. The last line is JSON, and the exit status is 1 if a rate
is over 7%.
"""

import argparse
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
import pandas as pd
from factorial_studies import Shape, simulate
from false_positives import ALPHA, MOST_ALLOWED, TUNA_SCENES

from refexp.analysis import success_model, time_model

DESIGNS = {
    "within": Shape({"a": 2, "b": 2}, 32, 27),
    "scenes": Shape({"a": 3, "b": 2}, 54, 27, TUNA_SCENES),
    "between-items": Shape({"a": 2}, 36, 27, between_items="b"),
    "between-people": Shape({"a": 2}, 32, 33, between_people="b"),
    "systems-by": Shape({"a": 8}, 64, 24, TUNA_SCENES, between_items="b"),
    "any-numbers": Shape({"a": 5}, 37, 23, TUNA_SCENES, dealt=22),
}
CASES = ("time", "time-erratic", "success", "success-uneven")


def rates(design: str, case: str, studies: int, seed: int) -> dict[str, object]:
    """By term, and for any of the pairs: the simple effects, or those of a single factor."""
    shape, found, guarded = DESIGNS[design], [], 0
    rng = np.random.default_rng([seed, [*DESIGNS].index(design), CASES.index(case)])
    for _ in range(studies):
        trials = simulate(shape, rng, case == "time-erratic", uneven := case == "success-uneven")
        model = (success_model if "success" in case else time_model)(trials, factors=shape.factors)
        if effects := model.effects:
            # An uneven b has a true effect. On the scale of shares, a and a:b still have none.
            tests, simple = effects.tests.set_index("term")["p"].to_dict(), effects.simple
            simple = simple[simple["factor"] == "a"] if uneven else simple
            found.append(tests | {"pairs": simple["p"].min()} | ({"b": 1} if uneven else {}))
            guarded += effects.is_uneven
        elif model.test:
            found.append({"a": model.test.p, "pairs": model.contrasts["p"].min()})
    false = (pd.DataFrame(found) < ALPHA).mean().round(4).to_dict()
    counts = {"failed": studies - len(found), "uneven": guarded}
    return {"design": design, "case": case, **counts, "false": false}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--studies", type=int, default=1000, help="for each row; default: 1000")
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=[*DESIGNS])
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rows = []
    with ProcessPoolExecutor() as pool:
        cells = [
            one for one in product(options.designs, CASES) if one != ("any-numbers", CASES[-1])
        ]
        for job in [pool.submit(rates, *cell, options.studies, options.seed) for cell in cells]:
            rows.append(job.result())
            print(*rows[-1].values(), flush=True)
    worst = max(rate for row in rows for rate in row["false"].values())
    print(json.dumps({**vars(options), "worst": worst, "rows": rows}))
    return 0 if worst <= MOST_ALLOWED else 1


if __name__ == "__main__":
    sys.exit(main())
