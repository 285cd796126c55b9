"""What was measured, and how a report speaks of it."""

from dataclasses import dataclass

import pandas as pd

from ...render.numbers import MISSING, Format, percent, whole


@dataclass(frozen=True)
class Measure:
    column: str
    noun: str
    unit: str
    format: Format
    is_time: bool  # lower is better, and the model is of its logarithm

    def amount(self, value: float) -> str:
        shown = self.format(value)
        return f"{shown} ms" if self.is_time and shown != MISSING else shown


SUCCESS = Measure("success", "success", "% right in time", percent, is_time=False)
TIME = Measure("rt_ms", "identification time", "ms", whole, is_time=True)
READING = Measure("reading_ms", "reading time", "ms", whole, is_time=True)
ACCURACY = Measure("correct", "accuracy", "% of answers right", percent, is_time=False)
MEASURES = (SUCCESS, TIME, ACCURACY, READING)

SHARE_NO_LETTER = "Systems that share no letter differ at p < .05."


def recorded(trials: pd.DataFrame, *measures: Measure) -> list[Measure]:
    """Those of `measures` that have a value on some trial."""
    return [m for m in measures if m.column in trials and trials[m.column].count()]
