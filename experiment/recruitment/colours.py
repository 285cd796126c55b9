"""The colour check. It asks for what the trials need, naming colours, and diagnoses nothing."""

import random
from collections.abc import Sequence

NAMES = ("red", "green", "blue", "grey")
# Reds and greens come light and dark, so that brightness does not tell them apart.
SWATCHES = (
    ("#d93030", "red"),
    ("#9e2424", "red"),
    ("#e0564e", "red"),
    ("#2f9e44", "green"),
    ("#256b2d", "green"),
    ("#5fa83f", "green"),
    ("#2f62d4", "blue"),
    ("#858585", "grey"),
)
SLIPS_ALLOWED = 1


def swatches(run: str) -> list[tuple[str, str]]:
    """(colour, its name) pairs, in an order that belongs to one run."""
    return random.Random(f"colours:{run}").sample(SWATCHES, len(SWATCHES))


def passes(run: str, answers: Sequence[str]) -> bool:
    pairs = zip(swatches(run), answers, strict=True)
    return sum(name != answer for (_, name), answer in pairs) <= SLIPS_ALLOWED
