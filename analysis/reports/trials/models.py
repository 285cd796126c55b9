"""The section on each mixed model, with its tables."""

from math import inf, nan

import pandas as pd

from ...render.numbers import count, decimals, degrees, p_value, points, text, whole
from ...render.page import Block, Note, Section
from ...render.tables import Columns, Table
from ...stats.groups import ALPHA
from .measures import ACCURACY, SHARE_NO_LETTER, SUCCESS, Measure
from .plots import means_plot
from .verdicts import NoVerdict, Verdict

PAIR: Columns = {"a": ("A", text), "b": ("B", text)}


def verdict_section(verdict: Verdict | NoVerdict, right_only: bool) -> Section:
    """With `right_only`, the times of wrong answers were left out."""
    measure = verdict.measure
    if isinstance(verdict, NoVerdict):
        return Section(measure.noun.capitalize(), [Note(verdict.reason)])
    model, significant = verdict.model, verdict.test.p < ALPHA
    opening = "Success is a right answer in time, so a time-out is a failure. A linear mixed model"
    basis = count(model.trials, "trial")
    if measure.is_time:
        opening = f"A linear mixed model of log {measure.noun}"
        basis = count(model.trials, "right answer" if right_only else "answer")
    blocks: list[Block] = [
        f"{opening}, on {basis}, showed {'an' if significant else 'no significant'} effect of "
        f"system, {verdict.test_clause}. {verdict.range}{_pairs_sentence(verdict)}"
        + ("" if significant else " This does not show that the systems are equally good.")
    ]
    if model.status != "sound" or model.epsilon < 1:
        blocks.append(Note(model.note))
    overlap = " Their intervals can still overlap, as these include variation common to all."
    caption = _means_caption(measure) + overlap + verdict.caveat
    blocks.append(
        means_plot(f"{measure.column}_model", caption, verdict.means, measure, "model estimate")
    )
    return Section(measure.noun.capitalize(), [*blocks, *model_tables(verdict)])


def _means_caption(measure: Measure) -> str:
    estimate = {SUCCESS: "chance of a right answer in time", ACCURACY: "chance of a right answer"}
    return (
        f"Model estimates of {measure.noun}, not observed means: the "
        f"{estimate.get(measure, 'geometric mean')} for a typical participant and item, with 95% "
        f"intervals. {SHARE_NO_LETTER}"
    )


def _pairs_sentence(verdict: Verdict) -> str:
    contrasts = verdict.model.contrasts
    if len(contrasts) > 1:
        found = f"{(contrasts['p'] < ALPHA).sum():,} of {len(contrasts):,} pairs"
        return f" Each pair was judged by its own variation. After adjustment, {found} differed."
    pair = contrasts.iloc[0]
    if verdict.measure.is_time:
        ratio, low, high = (decimals(3)(pair[name]) for name in ("ratio", "low", "high"))
        size = f"The ratio of times, {pair['a']} over {pair['b']}, was {ratio}"
    else:
        gap, low, high = (points(pair[name]) for name in ("estimate", "low", "high"))
        size = f"The difference, {pair['a']} minus {pair['b']}, was {gap} percentage points"
    return f" {size}, 95% CI [{low}, {high}]."


def mean_columns(measure: Measure) -> Columns:
    return {
        "system": ("System", text),
        "mean": (f"Model estimate, {measure.unit}", measure.format),
        "low": ("95% from", measure.format),
        "high": ("to", measure.format),
        "letters": ("Subsets", text),
    }


def size_columns(measure: Measure) -> Columns:
    """How large a contrast is: a difference in success, and otherwise a ratio."""
    style = points if measure == SUCCESS else decimals(3)
    size = {"estimate": ("A − B, points", style)}
    if measure != SUCCESS:
        size = {"ratio": ("A / B", style)}
    return size | {"low": ("95% from", style), "high": ("to", style)}


def contrast_columns(measure: Measure) -> Columns:
    test = {"statistic": ("t", decimals(2)), "df": ("df", degrees)}
    if measure == ACCURACY:
        test = {"statistic": ("z", decimals(2))}
    return PAIR | size_columns(measure) | test | {"p": ("Adjusted p", p_value)}


def measure_table(
    name: str, caption: str, verdict: Verdict, frame: pd.DataFrame, shown: Columns
) -> Table:
    """A table that says in every row which measure it is of, and how sound the fit was."""
    frame = frame.assign(measure=verdict.measure.column, fit=verdict.model.status)
    columns = ["measure", *frame.columns.drop("measure")]
    return Table(name, caption + verdict.caveat, frame[columns], shown, folded=True)


def model_tables(verdict: Verdict) -> list[Table]:
    measure, model = verdict.measure, verdict.model
    sizes, scale = {
        SUCCESS: ("differences in success", "shares of trials"),
        ACCURACY: ("ratios of odds", "log-odds"),
    }.get(measure, ("ratios of times", "log time"))
    overall = pd.DataFrame([verdict.test]).rename(columns={"name": "test"})
    overall = overall.replace({"df2": {inf: nan}})
    overall = overall.assign(trials=model.trials, formula=model.formula, note=model.note)
    corrected = " Its p is corrected for unequal variation." if model.epsilon < 1 else ""
    tables = {
        "model_means": (_means_caption(measure), verdict.means, mean_columns(measure)),
        "model_contrasts": (
            f"All pairs of systems: the model's {sizes}, with Tukey-adjusted intervals and "
            "p-values.",
            model.contrasts,
            contrast_columns(measure),
        ),
        "model_variances": (
            f"Random effects, in {scale}.",
            model.variances,
            {"term": ("Term", text), "levels": ("Levels", whole), "sd": ("SD", decimals(3))},
        ),
        "models": (
            f"The test of system in the model {model.formula}.{corrected}",
            overall,
            {
                "test": ("Test", text),
                "statistic": ("Value", decimals(2)),
                "df1": ("df₁", degrees),
                "df2": ("df₂", degrees),
                "p": ("p", p_value),
                "trials": ("Trials", whole),
            },
        ),
    }
    return [
        measure_table(name, caption, verdict, frame, shown)
        for name, (caption, frame, shown) in tables.items()
    ]
