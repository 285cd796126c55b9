"""Simulated trials for the mixed models, and R's results for them (see expected.R)."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[1] / "analysis" / "mixed"
R_RESULTS = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


@cache
def _cases(file):
    return pd.read_csv(FOLDER / file)


def r_case(name, file="cases.csv"):
    return _cases(file).query("case == @name").drop(columns="case").reset_index(drop=True)


def factorial_case(name):
    return r_case(name, "factorial.csv").dropna(axis=1)


def latin_trials(systems, items, repeats=1, scenes=None):
    """A cyclic Latin square in which everyone sees every item."""
    participant, item = np.indices((systems * repeats, items)).reshape(2, -1)
    return pd.DataFrame(
        {
            "participant": participant,
            "list": participant % systems,
            "item": item,
            "scene": item // systems % scenes if scenes else item,
            "system": [f"s{number}" for number in (participant + item) % systems],
        }
    )
