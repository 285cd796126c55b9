"""Random designs with two systems and few items or people, on which an optimiser can go astray.

`python small_designs.py FILE` writes them for ../analysis/mixed/small_designs.R.
"""

import random
import sys
from collections import defaultdict
from itertools import product
from math import exp
from statistics import NormalDist

import pandas as pd

DESIGNS = 320


def small_design(seed):
    draw = random.Random(seed).random  # the one method whose stream Python promises to keep

    def pick(*options):
        return options[int(draw() * len(options))]

    def effects(sd):
        return defaultdict(lambda: sd * NormalDist().inv_cdf(draw()))

    people, items, repeats = pick(2, 3, 4, 6, 8, 12, 20), pick(2, 2, 3, 4, 6, 8), pick(3, 4, 10)
    latin, kept = items >= 4 and pick(True, False), pick(1, 0.9)
    person, thing, by_person, by_thing = (effects(pick(0, 0.02, 0.1, 0.3)) for _ in range(4))
    noise, rows = effects(pick(0.1, 0.3)), []
    for p, i, s, r in product(range(people), range(items), range(2), range(repeats)):
        if draw() < kept and not (latin and (p + i) % 2 == s):
            log_time = 6.7 + 0.1 * s + person[p] + thing[i] + by_person[p, s] + by_thing[i, s]
            rows.append((p, i, "ab"[s], round(exp(log_time + noise[p, i, s, r]), 1)))
    return pd.DataFrame(rows, columns=["participant", "item", "system", "rt_ms"])


if __name__ == "__main__":
    designs = [small_design(seed).assign(seed=seed) for seed in range(DESIGNS)]
    pd.concat(designs).to_csv(sys.argv[1], index=False)
