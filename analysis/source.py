"""Where a trial table came from, so that messages can speak in its own terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from ..files.numbers import cell_problems

MS_PER_UNIT = {"ms": 1, "s": 1000}


@dataclass(frozen=True)
class Source:
    name: object = "the trial table"
    columns: Mapping[str, str] = field(default_factory=dict)  # a file's names, by ours
    time_unit: str = "ms"
    is_study: bool = False  # its names and units are then known to be as they were meant

    @property
    def ms_per_unit(self) -> int:
        return MS_PER_UNIT[self.time_unit]

    def column(self, ours: object) -> str:
        return self.columns.get(str(ours), str(ours))

    def problems(self, cells: pd.Series, why: str) -> list[str]:
        return cell_problems(cells.rename(self.column(cells.name)), self.name, why)
