"""Everything that a report is made from. Only `trials` is needed; a study supplies the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import pandas as pd
from pydantic import BaseModel, SerializeAsAny, model_validator

from ..files.names import column_key
from ..frozen.base import FORMAT
from ..frozen.design import Outline
from ..frozen.factors import ONLY_SYSTEM
from .columns import factor_names
from .rules import ExclusionRules


class StudyRecord(BaseModel):
    """A study's frozen design, and what can change after launch. An archive's design.json."""

    format: str = FORMAT
    design_hash: str
    repeats: int  # counted participants that each list needs
    rules: ExclusionRules  # those to apply; a report marks any that differ from the frozen ones
    recruiter: str = ""  # the kind of recruitment
    design: SerializeAsAny[Outline]  # all of it is written, and the outline is read

    @property
    def frozen_rules(self) -> ExclusionRules:
        return ExclusionRules().amended(self.design.exclusions)

    @model_validator(mode="after")
    def _compares_something(self) -> Self:
        if not self.design.factors:
            raise ValueError("the design has no factors")
        return self


@dataclass(frozen=True)
class Dataset:
    """`trials` has a row per trial, `runs` a row per person who consented: see `columns.py`.

    `factors` name columns to cross, in place of the study's factors or of `system`. Results are
    also split `by` a column that holds a property of items.
    """

    trials: pd.DataFrame
    runs: pd.DataFrame | None = None
    study: StudyRecord | None = None
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    factors: Sequence[str] = ()
    by: str | None = None
    metrics: pd.DataFrame | None = None  # from `read_metrics`
    listeners: pd.DataFrame | None = None  # models' answers, with `LISTENER_COLUMNS`

    @property
    def crossed(self) -> tuple[str, ...]:
        return crossed_factors(self.study, self.factors, self.by)

    @property
    def rules(self) -> ExclusionRules:
        """The study's exclusion rules, or the defaults for a bare table."""
        return self.study.rules if self.study else ExclusionRules()


def crossed_factors(
    study: StudyRecord | None, factors: Sequence[str], by: str | None
) -> tuple[str, ...]:
    """The factors of a data set's models, with `by` as the last."""
    names = factor_names(factors or (study.design.compared if study else ONLY_SYSTEM))
    if not by:
        return names
    others = [name for name in names if column_key(name) != column_key(by)]
    return factor_names([*others, by])


def is_marked(trials: pd.DataFrame, column: str) -> bool:
    """Whether any trial has a 1 in a column such as `simulated`, which a table may lack."""
    return column in trials and any(
        str(cell) in ("1", "1.0", "True") for cell in trials[column].unique()
    )
