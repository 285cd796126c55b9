"""The section on each mixed model, with its tables."""

from math import inf, nan

import pandas as pd

from ...render.numbers import count, decimals, degrees, p_value, points, text, whole
from ...render.page import Block, Note, Section
from ...render.tables import Columns, Table
from ...stats.groups import ALPHA
from .measures import ACCURACY, SHARE_NO_LETTER, SUCCESS, Measure
from .plots import means_plot
from .verdicts import Verdict

PAIR: Columns = {"a": ("A", text), "b": ("B", text)}


def verdict_section(verdict: Verdict, right_only: bool) -> Section:
    """Of a model of one factor. With `right_only`, the times of wrong answers were left out."""
    measure, model, significant = verdict.measure, verdict.model, verdict.test.p < ALPHA
    blocks: list[Block] = [
        f"{basis(verdict, right_only)}, showed {'an' if significant else 'no significant'} effect "
        f"of {verdict.cells.factors[0]}, {verdict.test_clause}. {verdict.range}"
        + _pairs_sentence(verdict)
        + f" This does not show that the {verdict.cells.noun}s are equally good."
        * (not significant)
    ]
    if model.status != "sound" or model.epsilon < 1:
        blocks.append(Note(model.note))
    overlap = "Their intervals can still overlap, as these include variation common to all."
    caption = f"{means_caption(measure)} {SHARE_NO_LETTER} {overlap}{verdict.caveat}"
    blocks.append(
        means_plot(f"{measure.column}_model", caption, verdict.means, measure, "model estimate")
    )
    return Section(measure.title, [*blocks, *model_tables(verdict)])


def basis(verdict: Verdict, right_only: bool) -> str:
    """What was modelled, as the start of a sentence."""
    measure, values = verdict.measure, verdict.model.trials
    if measure == SUCCESS:
        opening = "Success is a right answer in time, so a time-out is a failure."
        return f"{opening} A linear mixed model, on {count(values, 'trial')}"
    if measure.is_time:
        answers = count(values, "right answer" if right_only else "answer")
        return f"A linear mixed model of log {measure.noun}, on {answers}"
    return f"A linear mixed model of {measure.noun}, on {count(values, 'rating')}"


def means_caption(measure: Measure) -> str:
    estimate = {SUCCESS: "chance of a right answer in time", ACCURACY: "chance of a right answer"}
    return (
        f"Model estimates of {measure.noun}, not observed means: the "
        f"{estimate.get(measure, 'geometric mean' if measure.is_time else 'mean')} for a typical "
        "participant and item, with 95% intervals."
    )


def _pairs_sentence(verdict: Verdict) -> str:
    contrasts, measure = verdict.model.contrasts, verdict.measure
    if len(contrasts) > 1:
        found = f"{(contrasts['p'] < ALPHA).sum():,} of {len(contrasts):,} pairs"
        return f" Each pair was judged by its own variation. After adjustment, {found} differed."
    pair = contrasts.iloc[0]
    value, low, high = (style(pair[name]) for name, (_, style) in size_columns(measure).items())
    size = f"The ratio of times, {pair['a']} over {pair['b']}, was {value}"
    if not measure.is_time:
        unit = "percentage points" if measure == SUCCESS else "points"
        size = f"The difference, {pair['a']} minus {pair['b']}, was {value} {unit}"
    return f" {size}, 95% CI [{low}, {high}]."


def mean_columns(measure: Measure, of: str = "system") -> Columns:
    return {
        of: (of.capitalize(), text),
        "mean": (f"Model estimate, {measure.unit}", measure.format),
        "low": ("95% from", measure.format),
        "high": ("to", measure.format),
        "letters": ("Subsets", text),
    }


def size_columns(measure: Measure) -> Columns:
    """How large a contrast is: a ratio of times or of odds, and otherwise a difference."""
    style, size = decimals(3), ("ratio", "A / B")
    if not measure.is_time and measure != ACCURACY:
        style, size = (
            points if measure == SUCCESS else measure.format,
            ("estimate", "A − B, points"),
        )
    return {size[0]: (size[1], style), "low": ("95% from", style), "high": ("to", style)}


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
    shown = {column: how for column, how in shown.items() if column in frame}
    return Table(name, caption + verdict.caveat, frame[columns], shown, folded=True)


def model_tables(verdict: Verdict) -> list[Table]:
    """Of a model of one factor."""
    measure = verdict.measure
    means = f"{means_caption(measure)} {SHARE_NO_LETTER}"
    pairs = (
        f"All pairs of {verdict.cells.noun}s: the model's {_scale(measure)[0]}, with "
        "Tukey-adjusted intervals and p-values."
    )
    return [
        measure_table("model_means", means, verdict, verdict.means, mean_columns(measure)),
        measure_table(
            "model_contrasts", pairs, verdict, verdict.model.contrasts, contrast_columns(measure)
        ),
        *fit_tables(verdict),
    ]


def fit_tables(verdict: Verdict) -> list[Table]:
    """The random effects, and the test of each term."""
    model, term = verdict.model, {"term": ("Term", text)}
    spreads = term | {"levels": ("Levels", whole), "sd": ("SD", decimals(3))}
    random = f"Random effects, in {_scale(verdict.measure)[1]}."
    corrected = " Its p is corrected for unequal variation." if model.epsilon < 1 else ""
    shown = term | {
        "test": ("Test", text),
        "statistic": ("Value", decimals(2)),
        "df1": ("df₁", degrees),
        "df2": ("df₂", degrees),
        "p": ("p", p_value),
        "trials": ("Trials", whole),
    }
    tests = _term_tests(verdict).assign(trials=model.trials, formula=model.formula, note=model.note)
    return [
        measure_table("model_variances", random, verdict, model.variances, spreads),
        measure_table("models", f"The model {model.formula}.{corrected}", verdict, tests, shown),
    ]


def _term_tests(verdict: Verdict) -> pd.DataFrame:
    if verdict.model.effects:
        return verdict.model.effects.tests
    test = pd.DataFrame([{"term": verdict.cells.factors[0], **verdict.test._asdict()}])
    return test.rename(columns={"name": "test"}).replace({"df2": {inf: nan}})


def _scale(measure: Measure) -> tuple[str, str]:
    """What a model's contrasts are, and what its variances are in."""
    if measure.is_time:
        return "ratios of times", "log time"
    return {
        SUCCESS: ("differences in success", "shares of trials"),
        ACCURACY: ("ratios of odds", "log-odds"),
    }.get(measure, ("differences in points", "points of the scale"))
