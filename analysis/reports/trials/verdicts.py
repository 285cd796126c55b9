"""What the mixed models say about each measure."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from ...mixed.linear import OverallTest
from ...mixed.models import accuracy_model, rating_model, success_model, time_model
from ...mixed.result import ModelResult
from ...render.numbers import bounded, decimals, degrees, p_clause
from ...stats.groups import ALPHA, NotEstimable
from ...stats.tukey import subset_letters
from .cells import Cells
from .measures import ACCURACY, READING, SUCCESS, TIME, Measure

MODELS = {SUCCESS: success_model, TIME: time_model, READING: time_model, ACCURACY: accuracy_model}
CAVEATS = {  # these travel with each table and figure; the model's own note gives the details
    "singular": "The fit is singular: some random variation was estimated as zero.",
    "simplified": "The model had to be simplified.",
    "separated": "Where answers were all right or all wrong, there is no estimate.",
}


@dataclass(frozen=True)
class Verdict:
    """A measure's fitted model, or one term of it. `means` has the best first."""

    measure: Measure
    cells: Cells
    model: ModelResult
    test: OverallTest
    means: pd.DataFrame

    @cached_property
    def terms(self) -> dict[str, Verdict]:
        """One on each main effect and interaction that has a test. An interaction's contrasts are
        its simple effects."""
        if not (effects := self.model.effects):
            return {self.cells.factors[0]: self}
        found = {}
        for term, *test in effects.tests.dropna().to_numpy():
            pairs = effects.simple if ":" in term else effects.contrasts
            means = effects.means[effects.means["term"] == term].rename(columns={"level": "system"})
            own = {
                "contrasts": pairs[pairs["term"] == term],
                "epsilon": effects.epsilons.get(term, 1),
            }
            model = replace(self.model, effects=None, **own)
            means = _best_first(means, self.measure)
            found[term] = Verdict(self.measure, self.cells, model, OverallTest(*test), means)
        return found

    @cached_property
    def wins(self) -> pd.DataFrame:
        """The contrasts that are reliable, each with its `winner` and `loser`."""
        pairs = self.model.contrasts[self.model.contrasts["p"] < ALPHA]
        a_wins = (pairs["estimate"] < 0) == self.measure.is_time
        winners, losers = pairs["a"].where(a_wins, pairs["b"]), pairs["b"].where(a_wins, pairs["a"])
        return pairs.assign(winner=winners, loser=losers)

    @cached_property
    def beaten(self) -> dict[str, list[str]]:
        """For each system, those that it is reliably better than. Both have the best first."""
        wins = set(zip(self.wins["winner"], self.wins["loser"], strict=True))
        order = self.means["system"].to_list()
        return {name: [other for other in order if (name, other) in wins] for name in order}

    @property
    def caveat(self) -> str:
        return f" {CAVEATS[self.model.status]}" if self.model.status in CAVEATS else ""

    @property
    def test_clause(self) -> str:
        test, value = self.test, decimals(2)(self.test.statistic)
        if test.name != "F":
            return f"χ²({test.df1}) = {value}, {p_clause(test.p)}"
        epsilon = f"ε = {bounded(self.model.epsilon)}, " if self.model.epsilon < 1 else ""
        return f"F({test.df1}, {degrees(test.df2)}) = {value}, {epsilon}{p_clause(test.p)}"

    @property
    def range(self) -> str:
        best, worst = (
            f"{self.measure.amount(row['mean'])} ({row['system']})"
            for row in (self.means.iloc[0], self.means.iloc[-1])
        )
        if len(self.means) == 1:
            return f"The model's only estimate was {best}."
        return f"The model's estimates ran from {best} to {worst}."


@dataclass(frozen=True)
class NoVerdict:
    measure: Measure
    reason: str
    observed: pd.Series | None = None  # each cell's success, which stands in for a test of it


Verdicts = Mapping[Measure, Verdict | NoVerdict]


def fit_verdict(trials: pd.DataFrame, measure: Measure, cells: Cells) -> Verdict | NoVerdict:
    if measure.column not in trials:
        lacking = (measure if measure.is_time else ACCURACY).noun
        return NoVerdict(measure, f"The data do not record {lacking}.")
    observed = None
    if measure == SUCCESS:
        observed = trials.groupby("system", observed=True)[measure.column].mean().dropna()
    fit, rows = MODELS.get(measure, rating_model), cells.for_model(trials, measure.column)
    try:
        model = fit(rows, measure.column, factors=cells.factors)
    except NotEstimable as reason:
        return NoVerdict(measure, f"The model cannot be fitted, because {reason}", observed)
    if model.test is None:
        return NoVerdict(measure, model.note, observed)
    means = _best_first(model.means, measure)
    if not model.effects:
        means["letters"] = subset_letters(means["system"].to_list(), model.contrasts)
    return Verdict(measure, cells, model, model.test, means)


def _best_first(means: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    # Rounding keeps equal systems in the order of their names.
    ranks = means["estimate"].round(9).sort_values(ascending=measure.is_time, kind="stable")
    return means.loc[ranks.index]
