"""Section 4 of the datasheet, which it asks once for each thing that was measured."""

from collections.abc import Iterator
from typing import NamedTuple

from ...frozen.design import Outline, Rating
from .form import CRITERIA, Datasheet

ELICITED = f"{CRITERIA}-response_elicitation"
MODELLED = (
    "Linear mixed models with random effects for participants, items and scenes, fitted by REML "
    "and tested on Satterthwaite's degrees of freedom. The effect size is {}, with its "
    "95% interval."
)


class Criterion(NamedTuple):
    name: str
    values: str
    size: str  # of its scale
    aggregation: str
    effect: str
    rating: Rating | None = None


def add_criteria(sheet: Datasheet, design: Outline) -> None:
    criteria = list(_criteria(design))
    sheet.declare([one.name for one in criteria])
    for one in criteria:
        _add_shared(sheet, one)
        if one.rating:
            _add_rated(sheet, one.name, one.rating)
        else:
            _add_performed(sheet, one.name, design)
    sheet.unanswered.append("4.3.1.2 Each criterion's standard name, in the QCET taxonomy")
    if design.ratings:
        sheet.unanswered.append(
            "4.1 and 4.3.2 What kind of quality each rating is of, and its definition"
        )
    sheet.unanswered.append(
        "4.3.11 and 4.3.12 Agreement between and within evaluators, if measured"
    )


def _criteria(design: Outline) -> Iterator[Criterion]:
    yield Criterion(
        "Success",
        "1 for the target, chosen in time; 0 otherwise",
        "2",
        "The share of successful trials for each system or cell.",
        "the difference in percentage points",
    )
    times = ["Identification time", *["Reading time"] * (design.procedure.kind == "two-phase")]
    for name in times:
        yield Criterion(
            name,
            f"0 to {design.procedure.timeout_ms} ms",
            "continuous",
            "The mean of the logarithm of time for each system or cell, given back in ms.",
            "the ratio of two times",
        )
    for one in design.ratings:
        yield Criterion(
            f"Rated {one.name}",
            f"1 ({one.low}) to {one.points} ({one.high})",
            str(one.points),
            "The mean rating for each system or cell.",
            "the difference in points",
            one,
        )


def _add_shared(sheet: Datasheet, one: Criterion) -> None:
    sheet.tick("4.2.2", f"{CRITERIA}-evaluation_mode-absolute_or_relative", "1. Absolute", one.name)
    sheet.write("4.3.3", f"{ELICITED}-size_of_scale", one.size, one.name)
    sheet.write("4.3.4", f"{ELICITED}-list_or_range", one.values, one.name)
    sheet.write("4.3.9", f"{ELICITED}-response_aggregation", one.aggregation, one.name)
    sheet.write("4.3.10", f"{ELICITED}-effect_size_method", MODELLED.format(one.effect), one.name)


def _add_performed(sheet: Datasheet, name: str, design: Outline) -> None:
    frame = "3. Quality of output relative to a system-external frame of reference"
    form = (
        "8. User-text interaction measurements"
        if name == "Reading time"
        else "9. Task performance measurements"
    )
    for number, question, option in (
        ("4.1.1", "criteria-quality_type", "2. Goodness"),
        ("4.1.2", "criteria-output_aspect", "3. Both form and content of output"),
        ("4.1.3", "criteria-self_vs_external_frame", frame),
        ("4.2.1", "evaluation_mode-objective_or_subjective", "1. Objective"),
        ("4.2.3", "evaluation_mode-intrinsic_or_extrinsic", "2. Extrinsic"),
        (
            "4.3.5",
            "response_elicitation-scale_presented_as",
            "4. N/A (there is no rating instrument)",
        ),
        ("4.3.8", "response_elicitation-form_of_response", form),
    ):
        sheet.tick(number, f"{CRITERIA}-{question}", option, name)
    task = "Evaluators picked the thing that each description referred to."
    sheet.write("4.3.1.1", f"{ELICITED}-qc_name-participant_criterion_name", "N/A", name)
    sheet.write("4.3.2", f"{ELICITED}-participant_criterion_definiiton", "N/A", name)
    sheet.write("4.3.6", f"{ELICITED}-task_description", task, name)
    sheet.write("4.3.7", f"{ELICITED}-verbatim_question", design.texts["instructions"], name)


def _add_rated(sheet: Datasheet, name: str, rating: Rating) -> None:
    for number, question, option in (
        ("4.2.1", "evaluation_mode-objective_or_subjective", "2. Subjective"),
        ("4.2.3", "evaluation_mode-intrinsic_or_extrinsic", "1. Intrinsic"),
        ("4.3.5", "response_elicitation-scale_presented_as", "1. Multiple-choice options"),
        ("4.3.8", "response_elicitation-form_of_response", "2. Direct quality estimation"),
    ):
        sheet.tick(number, f"{CRITERIA}-{question}", option, name)
    sheet.write("4.3.1.1", f"{ELICITED}-qc_name-participant_criterion_name", rating.name, name)
    sheet.write("4.3.6", f"{ELICITED}-task_description", "N/A", name)
    sheet.write("4.3.7", f"{ELICITED}-verbatim_question", rating.text, name)
