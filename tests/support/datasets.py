"""Seeded, simulated data sets in the shape that a study gives, made without running one."""

import numpy as np
import pandas as pd

from refexp.analysis import Dataset, ExclusionRules
from refexp.analysis.dataset import StudyRecord
from refexp.frozen.design import Counts, Outline, Procedure, Prompt, Trial
from refexp.frozen.display import Display, Thing

COLOURS = ("red", "green", "blue", "grey")


def simulated_trials(systems=("ia", "graph", "human"), people=12, items=24, seed=1, slowing=0.15):
    """A Latin square in which each system is `slowing` (in log time) slower than the one before."""
    rng = np.random.default_rng(seed)
    person, item = np.divmod(np.arange(people * items), items)
    system = (person + item) % len(systems)
    position = np.concatenate([rng.permutation(items) + 1 for _ in range(people)])
    effects = rng.normal(0, 0.2, people)[person] + rng.normal(0, 0.15, items)[item]
    log_time = 7.7 + slowing * system + effects - 0.002 * position + rng.normal(0, 0.25, len(item))
    correct = rng.random(len(item)) > rng.uniform(0, 0.3, items)[item]
    return pd.DataFrame(
        {
            "participant": [f"p{at + 1}" for at in person],
            "item": [f"i{at + 1}" for at in item],
            "system": np.array(systems)[system],
            "rt_ms": np.exp(log_time).round(1),
            "correct": correct.astype(float),
            "domain": np.where(item % 2, "people", "furniture"),
            "list": person % len(systems) + 1,
            "position": position,
            "chosen": np.where(correct, "red", rng.choice(COLOURS[1:], len(item))),
            "outcome": np.where(correct, "correct", "wrong"),
            "dice": np.clip(rng.normal(0.8 - 0.3 * system / len(systems), 0.2), 0, 1).round(3),
            "simulated": 1,
            "target": "red",
            "status": "counted",
            "flags": "",
        }
    )


def as_study(trials, rules=None, frozen_rules=None):
    """Add the runs, design and pictures that a study would have."""
    systems = list(trials["system"].unique())
    things = [
        Thing(id=colour, label=colour, box=(at, at % 2, 1, 1), picture=f"{colour}.svg")
        for at, colour in enumerate(COLOURS)
    ]
    design = Outline(
        name="Discs (pilot)",
        seed=7,
        language="en",
        corpus="coloured discs",
        synthetic_references=True,
        factors=[{"name": "system", "levels": systems}],
        counts=Counts(
            lists=len(systems),
            trials=trials["item"].nunique(),
            duplicated_items=0,
            practice=5,
            catch=0,
        ),
        procedure=Procedure(kind="single", fixation_ms=500, timeout_ms=15000, bell=True),
        exclusions=(frozen_rules or rules or ExclusionRules()).model_dump(),
        texts={"consent": "I agree.", "instructions": "Click the disc."},
        displays=[Display(kind="grid", scene="", domain="", width=4, height=2, things=things)],
        trials=[
            Trial(
                item=item,
                role="main",
                levels={"system": system},
                display=0,
                prompt=Prompt(text=f"the red disc, says {system}"),
                target=COLOURS.index("red"),
            )
            for item in trials["item"].unique()
            for system in systems
        ],
    )
    study = StudyRecord(
        design_hash="0123456789abcdef",
        repeats=trials["participant"].nunique() // len(systems),
        rules=rules or ExclusionRules(),
        design=design,
    )
    runs = trials.drop_duplicates("participant")[["participant", "list", "status", "simulated"]]
    leaver = {"participant": "gone", "list": 1, "status": "withdrawn", "simulated": 1}
    runs = pd.concat([runs, pd.DataFrame([leaver])], ignore_index=True).assign(q_town="Tilburg")
    disc = '<circle r="1" fill="{}"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-2 -2 4 4">{disc}</svg>'
    pictures = {f"{colour}.svg": svg.format(colour).encode() for colour in COLOURS}
    return Dataset(trials, runs, study, pictures)
