"""A correlation over systems, put as a description.

Systems share algorithms and phrases, so they are no independent sample. The usual test of r then
finds a link about three times as often as it should, and no finding may rest on it.
"""

import pandas as pd

from .numbers import bounded, count
from .page import Finding

FEWEST_TO_HEADLINE = 8  # over fewer systems, chance alone often gives an r beyond .7


def over_systems(what: str, correlation: pd.Series, noun: str = "system") -> Finding:
    """`what` names the two measures, and `correlation` is their row from `correlations`."""
    return Finding(
        f"Over these {count(correlation['n'], noun)}, {what} correlate at "
        f"r = {bounded(correlation['r'])}.",
        f"This describes these {noun}s, and is no test of a link: {noun}s that say the same things "
        "are not independent.",
    )
