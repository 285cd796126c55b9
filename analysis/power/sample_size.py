"""The search for the fewest repeats of a design that give enough power."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

STRIDE = 3  # each size that is too small is followed by one this many times as large
CLOSE_POWER = 0.005  # a thousand simulated studies cannot tell closer powers apart
CLOSE_SIZE = 1.03
SHOWN_IN_VAIN = 5  # sizes that show the curve levelling off, where none is enough


def fewest_repeats(power_at: Callable[[int], float], target: float, most: int) -> int | None:
    """None if even `most` falls short. `power_at` should remember what it has worked out."""
    if power_at(most) < target:
        for step in range(SHOWN_IN_VAIN):
            power_at(min(STRIDE**step, most))
        return None
    power_at(min(STRIDE, most))  # so that there is a curve to show, even if one repeat is enough
    short, enough = 0, 1
    while power_at(enough) < target:
        short, enough = enough, min(enough * STRIDE, most)
    while enough > max(short + 1, short * CLOSE_SIZE) and power_at(enough) > target + CLOSE_POWER:
        # Power is close to a straight line in these two scales.
        heights = ndtri(np.clip([power_at(short), target, power_at(enough)], 0.001, 0.999))
        share = np.clip((heights[1] - heights[0]) / (heights[2] - heights[0]), 0.1, 0.9)
        guess = min(max(math.ceil(short * (enough / short) ** share), short + 1), enough - 1)
        short, enough = (guess, enough) if power_at(guess) < target else (short, guess)
    return enough
