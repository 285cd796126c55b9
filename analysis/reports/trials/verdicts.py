"""What the mixed models say about each measure, and how the findings put it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ...mixed.linear import OverallTest
from ...mixed.models import accuracy_model, success_model, time_model
from ...mixed.result import ModelResult
from ...render.numbers import bounded, decimals, degrees, extremes, listing, p_clause
from ...render.page import Finding
from ...stats.groups import ALPHA, NotEstimable
from ...stats.tukey import subset_letters
from .measures import ACCURACY, READING, SUCCESS, TIME, Measure

MODELS = {SUCCESS: success_model, TIME: time_model, READING: time_model, ACCURACY: accuracy_model}
MOST_NAMED = 4
CAVEATS = {  # these travel with each table and figure; the model's own note gives the details
    "singular": "The fit is singular: some random variation was estimated as zero.",
    "simplified": "The model had to be simplified.",
    "separated": "A system whose answers were all right or all wrong has no estimate.",
}


@dataclass(frozen=True)
class Verdict:
    """A measure's fitted model. `means` has the best system first, and letters."""

    measure: Measure
    model: ModelResult
    test: OverallTest
    means: pd.DataFrame

    @cached_property
    def beaten(self) -> dict[str, list[str]]:
        """For each system, those that it is reliably better than. Both have the best first."""
        pairs = self.model.contrasts[self.model.contrasts["p"] < ALPHA]
        a_wins = (pairs["estimate"] < 0) == self.measure.is_time
        winners, losers = pairs["a"].where(a_wins, pairs["b"]), pairs["b"].where(a_wins, pairs["a"])
        wins, order = set(zip(winners, losers, strict=True)), self.means["system"].to_list()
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
    observed: pd.Series | None = None  # each system's success, which stands in for a test of it


Verdicts = Mapping[Measure, Verdict | NoVerdict]


def fit_verdict(trials: pd.DataFrame, measure: Measure) -> Verdict | NoVerdict:
    if measure.column not in trials:
        lacking = (measure if measure.is_time else ACCURACY).noun
        return NoVerdict(measure, f"The data do not record {lacking}.")
    observed = None
    if measure == SUCCESS:
        observed = trials.groupby("system", observed=True)[measure.column].mean().dropna()
    try:
        model = MODELS[measure](trials, measure.column)
    except NotEstimable as reason:
        return NoVerdict(measure, f"The model cannot be fitted, because {reason}", observed)
    if model.test is None:
        return NoVerdict(measure, model.note, observed)
    # Rounding keeps equal systems in the order of their names.
    ranks = model.means["estimate"].round(9).sort_values(ascending=measure.is_time, kind="stable")
    means = model.means.loc[ranks.index]
    means["letters"] = subset_letters(means["system"].to_list(), model.contrasts)
    return Verdict(measure, model, model.test, means)


def findings(verdicts: Verdicts) -> list[Finding]:
    return [_finding(verdict, verdicts[SUCCESS]) for verdict in verdicts.values()]


def _finding(verdict: Verdict | NoVerdict, success: Verdict | NoVerdict) -> Finding:
    measure = verdict.measure
    if isinstance(verdict, NoVerdict):
        return Finding(f"There is no verdict on {measure.noun}.", verdict.reason + _seen(verdict))
    evidence = f"Mixed model: {verdict.test_clause}. {verdict.range}{verdict.caveat}"
    if verdict.test.p >= ALPHA:
        return Finding(f"No reliable difference in {measure.noun} was found.", evidence)
    winners, losers = _winners_and_losers(verdict)
    who = "No single pair could be told apart after adjustment."
    if losers:
        better = "were faster" if measure.is_time else "succeeded more often"
        who = f"Participants {better} with {_named(winners)} than with {_named(losers)}"
        who += f"{_at_what_cost(winners, success) if measure.is_time else ''}."
    return Finding(f"The systems differed in {measure.noun}. {who}", evidence)


def _seen(verdict: NoVerdict) -> str:
    shares = verdict.observed
    if shares is None or shares.nunique() < 2:
        return ""
    return f" As observed, it ran {extremes(shares)}."


def _winners_and_losers(verdict: Verdict) -> tuple[list[str], list[str]]:
    """The most systems that any one beats, and all that beat those same ones."""
    losers = max(verdict.beaten.values(), key=len)
    return [name for name, beaten in verdict.beaten.items() if set(beaten) >= set(losers)], losers


def _at_what_cost(faster: list[str], success: Verdict | NoVerdict) -> str:
    """A clause for the sentence that calls these systems faster, if any of them failed more."""
    if isinstance(success, NoVerdict):
        shares = success.observed
        if shares is None or not (worse := [s for s in faster if shares[s] < shares.max()]):
            return ""
        return f", but succeeded less with {listing(worse)}, which could not be tested"
    rivals = {
        name: better
        for name in faster
        if (better := [other for other, beaten in success.beaten.items() if name in beaten])
    }
    if not rivals:
        return ""
    first, *others = rivals.values()
    than = _named(first) if all(other == first for other in others) else "some other systems"
    return f", but succeeded reliably less with {listing(rivals)} than with {than}"


def _named(systems: list[str]) -> str:
    if len(systems) <= MOST_NAMED:
        return listing(systems)
    return f"{systems[0]} and {len(systems) - 1} other systems"
