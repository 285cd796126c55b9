"""What a study knows of the datasheet's questions. Nothing else is guessed at."""

from collections import Counter

from ... import __version__
from ...frozen.design import Outline
from ..dataset import StudyRecord
from ..procedure import procedure_in_words
from ..render.numbers import count
from ..rules import ExclusionRules
from .criteria import add_criteria
from .form import LANGUAGES, Datasheet

SAMPLE, EVALUATORS, DESIGN = (
    f"sample_evaluators_design-{part}" for part in ("sample", "evaluators", "experimental_design")
)
RECRUITERS = {  # how people came, and what they got
    "prolific": ("Through Prolific.", "1. Paid (monetary compensation)"),
    "sona": ("Through SONA.", "2. Paid (non-monetary compensation such as course credits)"),
}


def datasheet(study: StudyRecord, counted: int) -> Datasheet:
    """With no `counted` people, it gives the number that is planned."""
    sheet = Datasheet(unanswered=["1.1 to 1.3 The paper, its resources, and your names"])
    _add_systems(sheet, study.design)
    _add_evaluators(sheet, study, counted)
    _add_design(sheet, study)
    add_criteria(sheet, study.design)
    sheet.unanswered.append("5.1 to 5.4 Ethical review, personal data and impact assessments")
    return sheet


def _add_systems(sheet: Datasheet, design: Outline) -> None:
    main = [one for one in design.trials if one.role == "main"]
    saw = {one.saw_picture for one in design.exchanges}
    if False in saw or any(one.attributes for one in main):
        sheet.tick("2.1", "system-input_types", "1. Raw/structured data")
    if True in saw or design.photographs:
        sheet.tick("2.1", "system-input_types", "11. Visual")
    if any(one.prompt.kind == "phrase" for one in main):
        sheet.tick("2.2", "system-output_types", "4. Text: subsentential unit of text")
    if design.is_spoken:
        sheet.tick("2.2", "system-output_types", "10. Speech")
    sheet.tick("2.3", "system-tasks", "4. Referring expression generation")
    sheet.unanswered.append("2.1 and 2.4 Any other input that the systems had, and its language")
    for code in dict.fromkeys(one.levels.get("language", design.language) for one in main):
        if option := LANGUAGES.get(code.partition("-")[0]):
            sheet.tick("2.5", "system-output_languages", option, shift=1)
        else:
            sheet.unanswered.append(f"2.5 The language whose code is {code}")

    sizes = sorted(set(Counter(cell for cell, _ in {(t.cell, t.item) for t in main}).values()))
    each = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
    sheet.write("3.1.1", f"{SAMPLE}-number_of_system_outputs", each)
    sheet.unanswered.append(f"3.1.2 How the items of {design.corpus} were chosen")
    sheet.unanswered.append("3.1.3 Statistical power, which `refexp power` simulates")


def _add_evaluators(sheet: Datasheet, study: StudyRecord, counted: int) -> None:
    counts = study.design.counts
    planned = f"{counts.lists * study.repeats} (planned)"
    sheet.write("3.2.1", f"{EVALUATORS}-number_of_evaluators", counted or planned)
    sheet.unanswered.append("3.2.2 Whether evaluators were experts, known to you, or authors")
    if study.recruiter in RECRUITERS:
        how, pay = RECRUITERS[study.recruiter]
        sheet.tick("3.2.2.2", f"{EVALUATORS}-evaluators-payment", pay)
        sheet.write("3.2.3", f"{EVALUATORS}-recruitment_method", how)
    else:
        sheet.unanswered.append("3.2.2.2 and 3.2.3 How they were paid and recruited")
    practice = "Written instructions"
    if counts.practice:
        practice += f", and then {count(counts.practice, 'practice trial')}"
        practice += " with feedback" * study.design.procedure.practice_feedback
    sheet.write("3.2.4", f"{EVALUATORS}-training_practice", f"{practice}.")
    sheet.unanswered.append("3.2.5 Their other characteristics")


def _add_design(sheet: Datasheet, study: StudyRecord) -> None:
    design, rules = study.design, study.rules
    sheet.write(
        "3.3.2",
        f"{DESIGN}-collection_method",
        f"In a web browser, with refexp {__version__}. The design had {design.summary}.",
    )
    by_person = design.plausible_only or rules.min_accuracy or rules.min_catch_accuracy
    by_trial = rules.drop_flagged or rules.min_rt_ms or rules.outliers == "trim"
    for is_used, option in (
        (
            by_person or by_trial,
            "2. Automatic quality checking methods are used during and/or after evaluation",
        ),
        (
            by_person,
            "4. Evaluators are excluded if they fail quality checks (often or badly enough)",
        ),
        (by_trial, "5. Some evaluations are excluded because of failed quality checks"),
    ):
        if is_used:
            sheet.tick("3.3.3.1", f"{DESIGN}-quality_assurance-method", option)
    sheet.write("3.3.3.2", f"{DESIGN}-quality_assurance-description", _checks(design, rules))
    sheet.write("3.3.4.2", f"{DESIGN}-what_evaluators_see-description", procedure_in_words(design))
    timed = "2. Evaluators must complete each individual assessment within a set amount of time"
    sheet.tick("3.3.5", f"{DESIGN}-evaluator_freedom", timed)
    sheet.unanswered += [
        "3.3.1 Preregistration",
        "3.3.3.1 Any checks of your own, such as for native speakers",
        "3.3.4.1 A link to a picture of a trial",
        "3.3.6 to 3.3.8 Whether evaluators could ask questions, and where they took part",
    ]


def _checks(design: Outline, rules: ExclusionRules) -> str:
    sentences = ["A run counted only if it was finished."]
    if design.plausible_only:
        sentences.append(
            "It also had to pass checks of real input, duration, accuracy and usable trials."
        )
    if design.colour_check:
        sentences.append("People who confused red and green were screened out.")
    if design.counts.catch:
        sentences.append(f"Each person had {count(design.counts.catch, 'catch trial')}.")
    sentences.append("These rules were then applied to the runs that counted.")
    for name, value in rules.model_dump().items():
        if value not in (0, "none") and (name != "outlier_sd" or rules.outliers != "none"):
            meaning = (ExclusionRules.model_fields[name].description or "").removesuffix(".")
            sentences.append(f"{meaning}." if value is True else f"{meaning}: {name} = {value}.")
    return " ".join(sentences)
