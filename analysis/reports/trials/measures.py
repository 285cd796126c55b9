"""What was measured, and how a report speaks of it."""

from dataclasses import dataclass

import pandas as pd

from ...columns import RATING, rating_columns
from ...render.numbers import MISSING, Format, decimals, percent, whole


@dataclass(frozen=True)
class Measure:
    column: str
    noun: str
    unit: str
    format: Format
    better: str  # what participants did where it was better
    is_time: bool = False  # lower is better, and the model is of its logarithm

    @property
    def title(self) -> str:
        return self.noun[0].upper() + self.noun[1:]

    def amount(self, value: float) -> str:
        shown = self.format(value)
        return f"{shown} ms" if self.is_time and shown != MISSING else shown


SUCCESS = Measure("success", "success", "% right in time", percent, "succeeded more often")
TIME = Measure("rt_ms", "identification time", "ms", whole, "were faster", is_time=True)
READING = Measure("reading_ms", "reading time", "ms", whole, "were faster", is_time=True)
ACCURACY = Measure("correct", "accuracy", "% of answers right", percent, "were right more often")

SHARE_NO_LETTER = "Those that share no letter differ at p < .05."
RATING_FORMAT = decimals(2)


def ratings(trials: pd.DataFrame) -> list[Measure]:
    return [
        Measure(
            column,
            f"rated {column.removeprefix(RATING).replace('_', ' ')}",
            "points",
            RATING_FORMAT,
            "gave higher ratings",
        )
        for column in rating_columns(trials)
    ]


def all_measures(trials: pd.DataFrame) -> list[Measure]:
    """Those that the trials have a column for."""
    return [m for m in (SUCCESS, TIME, ACCURACY, READING, *ratings(trials)) if m.column in trials]


def recorded(trials: pd.DataFrame, *measures: Measure) -> list[Measure]:
    """Those of `measures` that have a value on some trial."""
    return [m for m in measures if m.column in trials and trials[m.column].count()]
