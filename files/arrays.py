"""Arithmetic that both the scores and the statistics need."""

import numpy as np


def ratio_or_zero(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """A share of nothing is 0, as precision and recall have it."""
    return np.divide(above, below, out=np.zeros(above.shape), where=below > 0)
