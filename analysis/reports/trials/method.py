"""A methods section, filled in from the frozen design and from what was really fitted."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from .... import __version__
from ....frozen.design import Outline
from ....frozen.factors import Factor, Kind, noun_for
from ...dataset import StudyRecord, is_marked
from ...exclusions import NEEDS
from ...procedure import procedure_in_words
from ...render.languages import language_name
from ...render.numbers import count, listing, percent
from ...render.page import Note, Section
from ...rules import ExclusionRules
from .cells import Cells
from .measures import ACCURACY
from .verdicts import NoVerdict, Verdict

FATES = {
    "incomplete": "did not finish",
    "extra": "finished a list that was already full",
    "implausible": "failed the checks fixed before launch (of real input, duration, accuracy and "
    "usable trials)",
    "returned": "returned their submission",
}
CLOCKS = {
    "paint": "the browser's record of the paint",
    "frame": "the frame that drew them",
    "sound": "the clock of the sound output",
}


def method_section(
    study: StudyRecord | None,
    cells: Cells,
    tidy: pd.DataFrame,
    trials: pd.DataFrame,
    rules: ExclusionRules,
    verdicts: Sequence[Verdict | NoVerdict | None],
) -> Section:
    sentences = [*_uncounted(tidy), *_exclusions(rules, study, tidy), *_analysis(verdicts)]
    analysis = " ".join(sentences)
    if study is None:
        compared = f"described by {count(trials['system'].nunique(), 'system')}"
        if cells.noun != "system":
            compared = f"in a design of {_crossing(_factors_in(trials, cells))}"
        design = (
            f"The analysed data hold {count(len(trials), 'trial')} by {_people(trials)}, on "
            f"{count(trials['item'].nunique(), 'item')} {compared}."
        )
        note = Note("A table holds no design. A report on a study or archive gives the procedure.")
        return Section("Method", [design, analysis, note])
    design = _design(study.design, study.repeats, trials)
    return Section("Method", [design, _procedure(study.design, trials), analysis])


def _people(trials: pd.DataFrame) -> str:
    noun = "simulated participant" if is_marked(trials, "simulated") else "participant"
    return count(trials["participant"].nunique(), noun)


def _factors_in(trials: pd.DataFrame, cells: Cells) -> Iterator[Factor]:
    """A table's factors, each of the kind that its trials show."""
    rows = cells.for_model(trials, "rt_ms")
    kinds: dict[str, Kind] = {"participant": "people", "item": "items"}
    for name in cells.factors:
        fixed = (u for u in kinds if rows.groupby(u, observed=True)[name].nunique().max() == 1)
        kind = kinds.get(next(fixed, ""), "within")
        yield Factor(name=name, levels=rows[name].cat.categories.to_list(), kind=kind)


def _crossing(factors: Iterable[Factor]) -> str:
    return " by ".join(one.summary for one in factors)


def _design(design: Outline, repeats: int, trials: pd.DataFrame) -> str:
    counts, items = design.counts, design.main_items
    padding = ""
    if counts.duplicated_items:
        padding = f", of which {counts.duplicated_items} appeared twice to fill the last square"
    spoken = (one.levels for one in design.factors if one.name == "language")
    languages = [
        language_name(code) or f"the language with the code “{code}”"
        for code in next(spoken, [design.language])
    ]
    noun = noun_for(design.compared)
    compared = (
        f"compared {count(len(design.systems), 'system')} ({listing(design.systems or ['none'])})"
    )
    if noun != "system":
        compared = f"ran a design of {_crossing(design.factors)}"
    method = (
        "Repeated Latin squares" if counts.is_latin else "A design as even as the numbers allow"
    )
    words = (
        f"We {compared} on {count(len(items), 'item')} from "
        f"{design.corpus}{padding}. Descriptions were in {listing(languages)}. {method} "
        f"assigned {noun}s to items in {count(counts.lists, 'list')} of "
        f"{count(counts.trials, 'trial')}, with {count(repeats, 'participant')} planned for each "
        "list; the order of trials was shuffled for each person. "
        f"We analysed the data of {_people(trials)}."
    )
    words += "".join(f" {sentence}" for sentence in design.unevenness)
    for one in {one.system: one for one in design.exchanges}.values():
        saw = "each scene with its target marked" if one.saw_picture else "attributes in words"
        words += f" The phrases of {one.system} were written by the model {one.model}, from {saw}."
    if empty := sum(not one.is_shown for one in design.trials):
        words += (
            f" Empty outputs ({empty:,}) were not shown, and counted as that system's failure for "
            "each person on whose list they stood."
        )
    if design.synthetic_references:
        words += " Dice and MASI were scored against a synthetic speaker, not against people."
    if unconfirmed := design.unconfirmed_references:
        words += f" Of the corpus's annotations, {unconfirmed:,} were automatic and unconfirmed."
    return words


def _procedure(design: Outline, trials: pd.DataFrame) -> str:
    words = procedure_in_words(design)
    if "clock" in trials and not is_marked(trials, "simulated"):
        shares = trials["clock"].value_counts(normalize=True)
        if sources := [
            f"{CLOCKS[c]} ({percent(shares[c])} of trials)" for c in CLOCKS if shares.get(c)
        ]:
            words += f" The onset came from {listing(sources)}."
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


def _analysis(verdicts: Sequence[Verdict | NoVerdict | None]) -> Iterator[str]:
    fitted = [verdict for verdict in verdicts if isinstance(verdict, Verdict)]
    linear = [verdict for verdict in fitted if verdict.measure != ACCURACY]
    for verdict in linear:
        noun, formula = verdict.measure.title, verdict.model.formula
        yield f"{noun} was analysed with the linear mixed model `{formula}`."
    if linear:
        yield "We fitted by REML, and tested on Satterthwaite's degrees of freedom."
    if any(verdict.model.effects for verdict in linear):
        yield (
            "Factors were sum-coded, and tests were of Type III. Participants, items and scenes "
            "each had an intercept, and one for every term that varied and was replicated within "
            "them. A main effect's pairs of levels had Tukey's adjustment, and an interaction's "
            "simple effects Holm's."
        )
    if uneven := [v.measure.noun for v in linear if v.model.effects and v.model.effects.is_uneven]:
        yield (
            f"The cells varied unequally in {listing(uneven)} (John's or Brown and Forsythe's "
            "test, p < .001). There we took the larger of the model's p and one that allowed for "
            "it: by Greenhouse and Geisser's ε for a test, and a cluster-robust error for a pair."
        )
    if corrected := [verdict.measure.noun for verdict in linear if verdict.model.epsilon < 1]:
        yield (
            f"John's test found that the {linear[0].cells.noun}s varied unequally in "
            f"{listing(corrected)}, so we multiplied the degrees of freedom by Greenhouse and "
            "Geisser's ε to obtain p."
        )
    if any(len(verdict.model.contrasts) > 1 for verdict in linear):
        yield (
            f"Each pair of {linear[0].cells.noun}s was compared on its own standard error, "
            "robust to clustering by participant and by scene, with Tukey's adjustment."
        )
    for verdict in (verdict for verdict in fitted if verdict.measure == ACCURACY):
        yield f"For comparison, we also fitted the logistic mixed model `{verdict.model.formula}`."
    yield f"Tests were two-sided at .05. The analysis was made with refexp {__version__}."
