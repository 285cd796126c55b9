"""Everything that a report is made from. Only `trials` is needed; a study supplies the rest."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd
from pydantic import BaseModel, SerializeAsAny

from ..frozen.base import FORMAT
from ..frozen.design import Outline
from .rules import ExclusionRules


class StudyRecord(BaseModel):
    """A study's frozen design, and what can change after launch. An archive's design.json."""

    format: str = FORMAT
    design_hash: str
    repeats: int  # counted participants that each list needs
    rules: ExclusionRules  # those to apply; a report marks any that differ from the frozen ones
    design: SerializeAsAny[Outline]  # all of it is written, and the outline is read

    @property
    def frozen_rules(self) -> ExclusionRules:
        return ExclusionRules().amended(self.design.exclusions)


@dataclass(frozen=True)
class Dataset:
    """`trials` has a row per trial, `runs` a row per person who consented: see `columns.py`."""

    trials: pd.DataFrame
    runs: pd.DataFrame | None = None
    study: StudyRecord | None = None
    pictures: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def rules(self) -> ExclusionRules:
        """The study's exclusion rules, or the defaults for a bare table."""
        return self.study.rules if self.study else ExclusionRules()


def is_marked(trials: pd.DataFrame, column: str) -> bool:
    """Whether any trial has a 1 in a column such as `simulated`, which a table may lack."""
    return column in trials and any(
        str(cell) in ("1", "1.0", "True") for cell in trials[column].unique()
    )
