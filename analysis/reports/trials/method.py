"""A methods section, filled in from the frozen design and from what was really fitted."""

from collections.abc import Iterator, Sequence

import pandas as pd

from .... import __version__
from ....frozen.design import Outline
from ...dataset import StudyRecord, is_marked
from ...exclusions import NEEDS
from ...render.languages import language_name
from ...render.numbers import count, listing, percent
from ...render.page import Note, Section
from ...rules import ExclusionRules
from .measures import ACCURACY
from .verdicts import NoVerdict, Verdict

FATES = {
    "incomplete": "did not finish",
    "extra": "finished a list that was already full",
    "implausible": "failed the checks fixed before launch (of real input, duration, accuracy and "
    "usable trials)",
    "returned": "returned their submission",
}
CLOCKS = {"paint": "the browser's record of the paint", "frame": "the frame that drew them"}


def method_section(
    study: StudyRecord | None,
    tidy: pd.DataFrame,
    trials: pd.DataFrame,
    rules: ExclusionRules,
    verdicts: Sequence[Verdict | NoVerdict],
) -> Section:
    sentences = [*_uncounted(tidy), *_exclusions(rules, study, tidy), *_analysis(verdicts)]
    analysis = " ".join(sentences)
    if study is None:
        design = (
            f"The analysed data hold {count(len(trials), 'trial')} by {_people(trials)}, on "
            f"{count(trials['item'].nunique(), 'item')} described by "
            f"{count(trials['system'].nunique(), 'system')}."
        )
        note = Note("A table holds no design. A report on a study or archive gives the procedure.")
        return Section("Method", [design, analysis, note])
    design = _design(study.design, study.repeats, trials)
    return Section("Method", [design, _procedure(study.design, trials), analysis])


def _people(trials: pd.DataFrame) -> str:
    noun = "simulated participant" if is_marked(trials, "simulated") else "participant"
    return count(trials["participant"].nunique(), noun)


def _design(design: Outline, repeats: int, trials: pd.DataFrame) -> str:
    counts, items = design.counts, design.main_items
    padding = ""
    if counts.duplicated_items:
        padding = f", of which {counts.duplicated_items} appeared twice to fill the last square"
    language = language_name(design.language) or f"the language with the code “{design.language}”"
    method = (
        "Repeated Latin squares" if counts.is_latin else "A design as even as the numbers allow"
    )
    words = (
        f"We compared {count(len(design.systems), 'system')} "
        f"({listing(design.systems or ['none'])}) on {count(len(items), 'item')} from "
        f"{design.corpus}{padding}. Descriptions were in {language}. {method} "
        f"assigned systems to items in {count(counts.lists, 'list')} of "
        f"{count(counts.trials, 'trial')}, with {count(repeats, 'participant')} planned for each "
        "list; the order of trials was shuffled for each person. "
        f"We analysed the data of {_people(trials)}."
    )
    words += "".join(f" {sentence}" for sentence in design.unevenness)
    if empty := sum(not one.is_shown for one in design.trials):
        words += (
            f" Empty outputs ({empty:,}) were not shown, and counted as that system's failure for "
            "each person on whose list they stood."
        )
    if design.synthetic_references:
        words += " Dice and MASI were scored against a synthetic speaker, not against people."
    return words


def _procedure(design: Outline, trials: pd.DataFrame) -> str:
    procedure, counts = design.procedure, design.counts
    pictures = "photograph" if design.photographs else "pictures"
    cues = ["a bell"] * procedure.bell
    cues += [f"a fixation cross ({procedure.fixation_ms:,} ms)"] * bool(procedure.fixation_ms)
    display = f"the description and the {pictures} appeared together"
    if procedure.kind == "two-phase":
        display = f"the description appeared alone, until a click brought up the {pictures}"
    kinds = {"practice trial": counts.practice, "catch trial": counts.catch}
    others = [count(number, kind) for kind, number in kinds.items() if number]
    also = f"Each person also had {listing(others)}, not analysed here. " if others else ""
    words = (
        "Participants started each trial themselves. "
        f"{f'After {listing(cues)},' if cues else 'Then'} {display}. {_answering(design)} "
        f"A trial timed out after {procedure.timeout_ms / 1000:g} s. {also}Identification time was "
        f"measured in the browser, from the onset of the {pictures} to the press."
    )
    if "clock" in trials and not is_marked(trials, "simulated"):
        shares = trials["clock"].value_counts(normalize=True)
        if sources := [
            f"{CLOCKS[c]} ({percent(shares[c])} of trials)" for c in CLOCKS if shares.get(c)
        ]:
            words += f" The onset came from {listing(sources)}."
    return words


def _answering(design: Outline) -> str:
    words = "They clicked the picture described."
    if design.photographs:
        display = design.displays[0]
        words = (
            "They clicked on the thing described. A press was right on the target's mask, or its "
            "box if it had none, or within "
            f"{display.tolerance / max(display.width, display.height):.0%} of the picture's longer "
            "side from it."
        )
    if design.procedure.other_answers:
        words += " They could instead say that several things matched, or that they found none."
    return words


def _uncounted(tidy: pd.DataFrame) -> Iterator[str]:
    if "status" not in tidy:
        return
    people = tidy.drop_duplicates("participant")["status"].value_counts()
    if left := [f"{count(people[s], 'participant')} who {FATES[s]}" for s in FATES if s in people]:
        yield f"We left out {listing(left)}."
    if "excluded" in people:
        yield f"The experimenter excluded {count(people['excluded'], 'participant')} by hand."
    if "would_be" in tidy:
        kept = tidy.loc[(tidy["would_be"] == "implausible") & (tidy["status"] == "counted")]
        if number := kept["participant"].nunique():
            yield f"The experimenter counted {count(number, 'participant')} who had been set aside."


def _exclusions(
    rules: ExclusionRules, study: StudyRecord | None, tidy: pd.DataFrame
) -> Iterator[str]:
    idle = {name: 0 for name, column in NEEDS.items() if column not in tidy}
    if study is None and "flags" not in tidy:
        idle["drop_flagged"] = 0
    frozen = study and rules == study.frozen_rules
    rules = rules.model_copy(update=idle)
    dropped = {
        f"participants with under {rules.min_accuracy * 100:g}% right answers": rules.min_accuracy,
        f"participants with under {rules.min_catch_accuracy * 100:g}% of the catch trials right": (
            rules.min_catch_accuracy
        ),
        "flagged trials (such as those with a hidden tab)": rules.drop_flagged,
        f"responses faster than {rules.min_rt_ms:g} ms": rules.min_rt_ms,
        "responses with a time of 0": not rules.min_rt_ms and (tidy["rt_ms"] == 0).any(),
    }
    if applied := [what for what, setting in dropped.items() if setting]:
        yield f"By rule we left out {listing(applied)}."
    if "success" in tidy:
        yield "Success was a right answer in time, so that a time-out was a failure."
        which = "right answers only" if rules.drop_wrong_times else "right and wrong answers alike"
        yield f"Times were taken from {which}."
    elif (tidy["outcome"] == "timeout").any():
        yield "Time-outs were treated as missing trials."
    if rules.outliers != "none":
        fate = "left out" if rules.outliers == "trim" else "replaced by that mean"
        yield f"Times over {rules.outlier_sd:g} SD from the grand mean were {fate}."
    if study:
        yield f"These rules were {'fixed before' if frozen else 'changed after'} launch."


def _analysis(verdicts: Sequence[Verdict | NoVerdict]) -> Iterator[str]:
    fitted = [verdict for verdict in verdicts if isinstance(verdict, Verdict)]
    linear = [verdict for verdict in fitted if verdict.measure != ACCURACY]
    for verdict in linear:
        noun, formula = verdict.measure.noun.capitalize(), verdict.model.formula
        yield f"{noun} was analysed with the linear mixed model `{formula}`."
    if linear:
        yield "We fitted by REML, and tested on Satterthwaite's degrees of freedom."
    if corrected := [verdict.measure.noun for verdict in linear if verdict.model.epsilon < 1]:
        yield (
            f"John's test found that the systems varied unequally in {listing(corrected)}, so we "
            "multiplied the degrees of freedom by Greenhouse and Geisser's ε to obtain p."
        )
    if any(len(verdict.means) > 2 for verdict in linear):
        yield (
            "Each pair of systems was compared on its own standard error, robust to clustering by "
            "participant and by scene, with Tukey's adjustment."
        )
    for verdict in (verdict for verdict in fitted if verdict.measure == ACCURACY):
        yield f"For comparison, we also fitted the logistic mixed model `{verdict.model.formula}`."
    yield f"Tests were two-sided at .05. The analysis was made with refexp {__version__}."
