"""From a data set to the finished report."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ....errors import InputError
from ....files.output import output_folder
from ....progress import Progress
from ...dataset import Dataset, StudyRecord, is_marked
from ...exclusions import Screened, screen
from ...render.numbers import count, listing, percent, whole
from ...render.page import Block, Finding, Note, Page, Section, write_page
from ...rules import QUICKEST_MS, ExclusionRules
from ...source import Source
from ...tidy import tidy_trials
from ..wording import MARKS
from .cells import Cells
from .classic import by_unit_section, classic_section
from .descriptives import descriptives_section
from .failures import failures_section
from .findings import findings
from .first_sight import at_first_sight, first_sight_section, mark_first_sight
from .fitting import finished, fitter
from .interactions import factorial_section
from .items import items_section
from .listeners import listeners_right, listeners_section
from .measures import ACCURACY, READING, SUCCESS, TIME, ratings
from .method import method_section
from .models import verdict_section
from .people import changed_rules, flow_blocks
from .phrases import phrases_section
from .practice import practice_section
from .prediction import own_metrics, prediction_section
from .scores import correlations_section
from .screening import screening
from .sensitivity import DEFAULTS, REPORTED, Selection, as_in_2007, other_selections, sensitivity
from .verdicts import NoVerdict, Verdict

PEOPLE = "Participants and exclusions"
STEPS = 4


def write_report(
    dataset: Dataset,
    out: Path | str,
    *,
    rules: ExclusionRules | None = None,
    progress: Progress | None = None,
) -> Path:
    """Write report.html, tables/ and figures/ into the folder `out`, and return the page's path.

    `rules` take the place of the study's exclusion rules, or of the defaults for a bare table.
    """
    out, advance = Path(out), progress or (lambda done, total: None)
    with output_folder(out, "report") as folder:
        page = _compose(dataset, rules or dataset.rules, lambda done: advance(done, STEPS))
        write_page(page, folder)
    advance(STEPS, STEPS)
    return out / "report.html"


def _compose(dataset: Dataset, rules: ExclusionRules, step: Callable[[int], None]) -> Page:
    study = dataset.study
    tidy = tidy_trials(dataset.trials, Source(is_study=study is not None), dataset.crossed)
    by_factors = mark_first_sight(tidy)
    cells, tidy = Cells.name(by_factors, dataset.crossed, bool(dataset.by))
    screened = screen(tidy, rules)
    if "status" in tidy and not (tidy["status"] == "counted").any():
        raise InputError("No run counts yet, so there is nothing to analyse.", *_losses(screened))
    trials = screened.trials
    cautions, screening_tables = screening(screened.given, cells.noun)
    people = flow_blocks(dataset, tidy, screened, rules) + screening_tables
    step(1)
    if trials.empty:
        found = [Finding("No trial is left to analyse.", " ".join(_losses(screened)))]
        results = _Results(found, [Section(PEOPLE, people)], [])
    else:
        automatic = partial(_automatic, dataset, cells, by_factors.loc[trials.index], trials)
        results = _analyse(dataset, cells, tidy, trials, rules, people, step, automatic)
    marked = {name: is_marked(tidy, name) for name in MARKS}
    marked["synthetic_references"] |= bool(study and study.design.synthetic_references)
    marks = [MARKS[name] for name in MARKS if marked[name]]
    warnings = [warning for _, warning in marks] + _gaps(study, tidy, trials) + cautions
    if study and (changes := changed_rules(rules, study.frozen_rules)):
        warnings.append(f"Exclusion rules were changed after launch: {listing(changes)}.")
    design = {"design": study.design_hash[:16], "seed": study.design.seed} if study else {}
    return Page(
        title=study.design.name if study else "Identification experiment",
        subtitle="How often and how quickly were the described things identified?",
        findings=results.findings,
        sections=[
            Section(section.title, [cells.spelt_out(block) for block in section.blocks])
            for section in results.sections
        ],
        facts=_facts(trials, cells.noun),
        signature={**design, "data": _fingerprint(trials)},
        mark=", ".join(mark for mark, _ in marks).capitalize(),
        warnings=warnings + results.warnings,
    )


class _Results(NamedTuple):
    findings: list[Finding]
    sections: list[Section]
    warnings: list[str]


def _analyse(
    dataset: Dataset,
    cells: Cells,
    tidy: pd.DataFrame,
    trials: pd.DataFrame,
    rules: ExclusionRules,
    people: list[Block],
    step: Callable[[int], None],
    automatic: Callable[[], tuple[list[Section], list[Finding]]],
) -> _Results:
    study, noun = dataset.study, cells.noun
    measures = [SUCCESS, TIME, *[READING] * (READING.column in trials), *ratings(trials)]
    with fitter(trials, cells) as fits:
        # The logistic model takes longest, and has one factor only.
        logistic = fits.start(trials, [ACCURACY] * (len(cells.factors) == 1))
        pending = {REPORTED: fits.start(trials, measures)}
        others = other_selections(tidy, trials, rules, study)
        pending |= {name: fits.start(one.trials, measures) for name, one in others.items()}
        first = at_first_sight(trials)
        first_pending = None if first is None else fits.start(first, measures)

        answers = as_in_2007(tidy, rules)
        right_only = rules.drop_wrong_times and ACCURACY.column in trials
        descriptives = descriptives_section(trials, right_only, noun)
        correlations, dice_findings = correlations_section(answers, noun)
        later = [classic_section(answers, cells)]
        if len(cells.factors) > 1:  # a system's scores then come again in several cells
            dice_findings = []
        else:
            later.append(by_unit_section(trials, cells))
        predicting, predictions = automatic()
        later += [correlations, practice_section(trials), items_section(trials, dataset)]
        step(2)
        reported = finished(pending[REPORTED])
        phrases, phrase_findings = [], []
        if noun == "system":
            section, phrase_findings = phrases_section(trials, reported)
            phrases = [section]
        verdicts = {name: finished(each) for name, each in pending.items()}
        sight, sight_findings = first_sight_section(
            trials, None if first_pending is None else finished(first_pending)
        )
        accuracy = finished(logistic).get(ACCURACY)
    step(3)
    checks, robustness = sensitivity({REPORTED: Selection(trials, answers)} | others, verdicts)
    return _Results(
        [
            *findings(reported),
            robustness,
            *sight_findings,
            *phrase_findings,
            *dice_findings,
            *predictions,
        ],
        [
            *(_model_section(verdict, right_only) for verdict in reported.values()),
            failures_section(
                trials, accuracy, bool(study and study.design.procedure.other_answers), noun
            ),
            descriptives,
            *predicting,
            *phrases,
            *sight,
            *later,
            Section(PEOPLE, people + checks),
            method_section(study, cells, tidy, trials, rules, [*reported.values(), accuracy]),
        ],
        [_laxer_than_defaults(rules)] if DEFAULTS in others else [],
    )


def _automatic(
    dataset: Dataset, cells: Cells, by_factors: pd.DataFrame, trials: pd.DataFrame
) -> tuple[list[Section], list[Finding]]:
    """Measures and model listeners beside `trials`, which `by_factors` has with their systems."""
    others, sections, found = [pd.DataFrame(index=trials.index)], [], []
    if dataset.metrics is not None:
        others.append(own_metrics(dataset.metrics, by_factors))
    if (answers := dataset.listeners) is not None and SUCCESS.column in trials:
        others.append(right := listeners_right(answers, by_factors, cells))
        whose = "simulated participants" if is_marked(trials, "simulated") else "people"
        section, found = listeners_section(answers, trials, right, cells, whose)
        sections = [section]
    ranking, ranked = prediction_section(trials, pd.concat(others, axis=1), cells.noun)
    return [*ranking, *sections], [*ranked, *found]


def _model_section(verdict: Verdict | NoVerdict, right_only: bool) -> Section:
    if isinstance(verdict, NoVerdict):
        return Section(verdict.measure.title, [Note(verdict.reason)])
    if effects := verdict.model.effects:
        return factorial_section(verdict, effects, right_only)
    return verdict_section(verdict, right_only)


def _losses(screened: Screened) -> list[str]:
    steps = screened.flow.loc[screened.flow["removed"].fillna(0) > 0, ["step", "removed"]]
    return [f"{step}: {count(trials, 'trial')}." for step, trials in steps.to_numpy()]


def _laxer_than_defaults(rules: ExclusionRules) -> str:
    kept = [f"answers under {QUICKEST_MS} ms"] * (rules.min_rt_ms < QUICKEST_MS)
    kept += ["the times of wrong answers"] * (not rules.drop_wrong_times)
    return (
        f"The rules in force keep {listing(kept)}, which the default rules leave out. The findings "
        f"follow the rules in force; those under the defaults are in “{PEOPLE}”."
    )


def _gaps(study: StudyRecord | None, tidy: pd.DataFrame, trials: pd.DataFrame) -> list[str]:
    """What makes these results less than the study that was planned."""
    gaps = []
    people = trials["participant"].nunique()
    if study and people < (planned := study.design.counts.lists * study.repeats):
        gaps.append(
            f"The analysis has only {people:,} of the {planned:,} planned participants. The mixed "
            "models allow for the imbalance; the plain means and the 2007 tests do not."
        )
    timed = set(trials.loc[trials["rt_ms"].notna(), "system"].unique())
    if timed and (lost := [name for name in tidy["system"].cat.categories if name not in timed]):
        gaps.append(f"No timed trial is left for {listing(lost)}.")
    return gaps


def _facts(trials: pd.DataFrame, noun: str) -> dict[str, str]:
    counted = {"participant": "participant", noun: "system", "item": "item"}
    facts = {f"{word.title()}s": whole(trials[name].nunique()) for word, name in counted.items()}
    facts["Trials analysed"] = whole(len(trials))
    if SUCCESS.column in trials:
        facts["Observed success"] = percent(trials[SUCCESS.column].mean())
    facts["Time-outs"] = whole((trials["outcome"] == "timeout").sum())
    return facts | {"Observed median time": TIME.amount(trials["rt_ms"].median())}


def _fingerprint(trials: pd.DataFrame) -> str:
    """A hash of the analysed trials, whatever file they came in."""
    core = trials.filter(["participant", "item", "system", "rt_ms", "correct"])
    rows = pd.util.hash_pandas_object(core, index=False).sort_values()
    return hashlib.sha256(rows.to_numpy().tobytes()).hexdigest()[:16]
