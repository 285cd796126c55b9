"""Would any conclusion change without the exclusions, or under other rules that have a claim?"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from ...columns import UNANSWERED
from ...dataset import StudyRecord
from ...exclusions import screen
from ...render.numbers import Words, count, listing, p_value, text, whole
from ...render.page import Block, Finding
from ...render.tables import Table
from ...rules import ExclusionRules
from ...stats.anova import anova
from ...stats.groups import ALPHA, NotEstimable
from ...stats.ranks import dunn, kruskal
from ...stats.tukey import tukey
from .findings import findings, term_in_words
from .measures import all_measures
from .verdicts import Verdict, Verdicts

REPORTED, WITHOUT = "as reported", "without exclusions"
FROZEN, DEFAULTS = "under the frozen rules", "under the default rules for time"
MODEL = "mixed model"


def as_in_2007(tidy: pd.DataFrame, rules: ExclusionRules) -> pd.DataFrame:
    """Every answer with its time, and no time-outs."""
    trials = screen(tidy, rules.as_in_2007()).trials
    return trials[~trials["outcome"].isin(UNANSWERED)]


class Selection(NamedTuple):
    """The trials that some rules leave: for the models, and for the tests of 2007."""

    trials: pd.DataFrame
    answers: pd.DataFrame

    @classmethod
    def of(cls, tidy: pd.DataFrame, rules: ExclusionRules) -> Selection:
        return cls(screen(tidy, rules).trials, as_in_2007(tidy, rules))


@dataclass(frozen=True)
class Conclusion:
    """A p-value (NaN if there is no test), and the pairs that differ, as (higher, lower)."""

    p: float = float("nan")
    pairs: frozenset[tuple[str, ...]] = frozenset()  # a simple effect also says where

    @classmethod
    def of(cls, p: float, pairs: pd.DataFrame, direction: str) -> Conclusion:
        found = pairs[pairs["p"] < ALPHA].filter([direction, "a", "b", "at"]).to_numpy()
        return cls(p, frozenset((a, b, *at) if up > 0 else (b, a, *at) for up, a, b, *at in found))


def other_selections(
    tidy: pd.DataFrame, analysed: pd.DataFrame, rules: ExclusionRules, study: StudyRecord | None
) -> dict[str, Selection]:
    """Those that differ from the `analysed` trials."""
    # Which answers a time is taken from defines the measure, so that is no exclusion to undo.
    none = ExclusionRules(min_rt_ms=0, drop_flagged=False, drop_wrong_times=rules.drop_wrong_times)
    found = {WITHOUT: Selection.of(_reinstated(tidy, study), none)}
    for name, other in (
        (FROZEN, study and study.frozen_rules),
        (DEFAULTS, rules.with_safe_times()),
    ):
        if other and other != rules:
            found[name] = Selection.of(tidy, other)
    columns = [measure.column for measure in all_measures(tidy)]
    values = analysed.filter(columns)
    return {
        name: one for name, one in found.items() if not one.trials.filter(columns).equals(values)
    }


def _reinstated(tidy: pd.DataFrame, study: StudyRecord | None) -> pd.DataFrame:
    """People who were excluded by hand or as implausible get the status they would have had."""
    if "status" not in tidy:
        return tidy
    status = tidy["status"].astype(object).replace("implausible", "counted")
    # Where a table does not say, someone with fewer trials than the others did not finish.
    done = tidy.groupby("participant", observed=True)["status"].transform("size")
    needed = study.design.counts.trials if study else done[status == "counted"].min()
    guess = (done >= needed).map({True: "counted", False: "incomplete"})
    otherwise = tidy["would_be"].astype(object).fillna(guess) if "would_be" in tidy else guess
    return tidy.assign(status=status.mask(status == "excluded", otherwise))


def sensitivity(
    selections: Mapping[str, Selection], verdicts: Mapping[str, Verdicts]
) -> tuple[list[Block], Finding]:
    """Compare each selection's results with those of `REPORTED`."""
    if len(selections) == 1:
        claim = "No exclusion touched the analysed trials, so no conclusion depends on one."
        return [claim], Finding(claim)
    table = _comparison(
        {name: _conclusions(one.answers, verdicts[name]) for name, one in selections.items()}
    )
    finding = _finding(table[table["test"].str.startswith(MODEL)])
    shown = {
        "test": ("Test", text),
        "selection": ("Trials", text),
        "p": ("p", p_value),
        "pairs": ("Pairs that differ", whole),
        "pairs_changed": ("Pairs changed", whole),
        "changed": ("Verdict", Words({True: "changes", False: "holds"})),
    }
    caption = (
        "The tests on other selections of trials. Without exclusions, no person or trial is left "
        "out by a rule or by hand; runs that were unfinished, extra or returned stay out."
    )
    results = (
        f"{name.capitalize()}: {one.claim} {one.evidence}"
        for name in selections
        if name != REPORTED
        for one in findings(verdicts[name])
    )
    paragraph = f"{finding.claim} {finding.evidence}"
    return [paragraph, Table("sensitivity", caption, table, shown), *results], finding


def _conclusions(answers: pd.DataFrame, verdicts: Verdicts) -> dict[str, Conclusion]:
    found = {}
    for measure in (measure for measure in verdicts if measure.column in answers):
        verdict, model = verdicts[measure], f"{MODEL} of {measure.noun}"
        if not isinstance(verdict, Verdict):
            found[model] = Conclusion()
            continue
        for term, part in verdict.terms.items():
            name = f"{model} ({term_in_words(term)})" if verdict.model.effects else model
            found[name] = Conclusion.of(part.test.p, part.model.contrasts, "estimate")
    for name, column, overall, pairwise, direction in (
        ("ANOVA of identification time", "rt_ms", anova, tukey, "difference"),
        ("Kruskal-Wallis test of accuracy", "correct", kruskal, dunn, "z"),
    ):
        if column in answers:
            found[name] = Conclusion()
            with suppress(NotEstimable):
                p = overall(answers, column)["p"].iloc[0]
                found[name] = Conclusion.of(p, pairwise(answers, column), direction)
    return found


def _comparison(results: Mapping[str, Mapping[str, Conclusion]]) -> pd.DataFrame:
    rows = []
    for test in dict.fromkeys(test for conclusions in results.values() for test in conclusions):
        reported = results[REPORTED].get(test, Conclusion())
        for selection, conclusions in results.items():
            other = conclusions.get(test, Conclusion())
            row = {"test": test, "selection": selection, "p": other.p, "pairs": len(other.pairs)}
            if selection != REPORTED:
                moved = {frozenset(pair) for pair in other.pairs ^ reported.pairs}
                flipped = (other.p < ALPHA) != (reported.p < ALPHA)
                row |= {"pairs_changed": len(moved), "changed": flipped}
            rows.append(row)
    return pd.DataFrame(rows).astype({"pairs_changed": "Int64", "changed": "boolean"})


def _finding(table: pd.DataFrame) -> Finding:
    sentences = []
    others = table[table["selection"] != REPORTED]
    for selection, rows in others.groupby("selection", sort=False):
        changes = [f"the verdict of the {test} changes" for test in rows["test"][rows["changed"]]]
        changes += [
            f"the {test} judges {count(moved, 'pair')} differently"
            for test, moved in rows[["test", "pairs_changed"]].to_numpy()
            if moved
        ]
        outcome = listing(changes) if changes else "every test and every pair comes out the same"
        sentences.append(f"{str(selection).capitalize()}, {outcome}.")
    claim = "No conclusion depends on the exclusions."
    if others["changed"].any():
        claim = "A conclusion depends on the exclusions."
    elif others["pairs_changed"].any():
        claim = "The overall verdicts do not depend on the exclusions, but some pairs do."
    return Finding(claim, " ".join(sentences))
