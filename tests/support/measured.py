"""Simulated studies, with measures whose link to the listeners is known."""

import numpy as np
import pandas as pd

NULLS = ["noise", "by_system", "by_scene", "by_wording", "rare"]


def measured_study(seed, systems=6, items=36, repeats=3, scenes=12):
    """Latin squares. Systems share wordings, items share scenes, and people differ.

    `true_time` is each phrase's expected log time, `linked` a noisy copy, and no null has a link.
    """
    random = np.random.default_rng(seed)
    person, item = np.divmod(np.arange(systems * repeats * items), items)
    system, scene = (person + item) % systems, item % scenes
    wording = random.integers(0, 3, (items, systems))[item, system]

    def by(*codes):
        return random.normal(size=[code.max() + 1 for code in codes])[codes]

    ease = 0.1 * by(system) + 0.12 * by(item, wording) + 0.08 * by(scene, system)
    true = 7.5 + 0.2 * by(item) + ease
    noise = 0.25 * by(person) + 0.05 * by(person, system) + random.normal(0, 0.25, len(item))
    return pd.DataFrame(
        {
            "participant": person,
            "item": item,
            "scene": scene,
            "system": system,
            "phrase": wording,
            "rt_ms": np.exp(true + noise),
            "success": (random.random(len(item)) > 1 / (1 + np.exp(3 - 6 * ease))) * 1.0,
            "true_time": true,
            "linked": ease + 0.1 * by(item, system),
            "noise": by(item, system),
            "by_system": by(system) + 0.2 * by(item, system),
            "by_scene": by(scene, system),
            "by_wording": by(item, wording),
            "rare": (by(item, system) > 1.7) * 1.0,
        }
    )
