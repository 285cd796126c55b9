"""What the console calls each setting, in its forms and in messages."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ...settings.translation import TEXT_NAMES


class Label(NamedTuple):
    """How a setting is shown, where its declaration does not read well in a form."""

    text: str
    help: str | None = None
    options: Mapping[str, str] | None = None


DESIGN = {
    "design.items": Label("Items"),
    "design.trials": Label("Trials per person"),
    "design.practice": Label("Practice trials"),
    "design.catch": Label("Catch trials"),
    "design.filler_ratio": Label("Filler ratio"),
    "design.participants": Label("People (0: any)"),
    "design.repeats": Label("Repeats"),
    "language": Label("Language"),
    "procedure.instructions": Label(
        "Instruction groups",
        "One name on each line, such as location and no-location. Each has a text under Texts.",
    ),
    "procedure.kind": Label(
        "Procedure",
        "",
        {"single": "Single: phrase with pictures", "two-phase": "Two-phase: phrase, then pictures"},
    ),
    "design.domain": Label("Domain"),
    "design.condition": Label("Condition"),
    "design.split": Label("Split"),
    "name": Label("Study's name"),
    "seed": Label("Seed"),
    "design.plausible_only": Label("Count only plausible runs"),
}
# What another kind of study may have no room for.
RESETTABLE = {
    "corpus": "the choice of corpus",
    "sheet": "the sheet of trials",
    "outputs": "the outside systems",
    "systems": "the choice of systems",
    **dict.fromkeys(("design.factors", "design.between_people"), "the factors"),
    "procedure.instructions": "the instruction groups",
    "procedure.task": "the numbers under Design",
    **dict.fromkeys(
        ("exclusions.min_accuracy", "exclusions.min_catch_accuracy"), "the lowest accuracy"
    ),
}
PROCEDURE = {
    "procedure.fixation_ms": Label("Fixation (ms)"),
    "procedure.scene_lead_ms": Label("Scene before phrase (ms)"),
    "procedure.timeout_ms": Label("Time-out (ms)"),
    "procedure.break_every": Label("Trials between breaks"),
    "procedure.bell": Label("Bell"),
    "procedure.practice_feedback": Label("Feedback in practice"),
    "procedure.other_answers": Label(
        "“Several match” and “I cannot find it”",
        "",
        {"photographs": "Only with photographs", "always": "Always", "never": "Never"},
    ),
    "procedure.colour_check": Label("Colour check"),
}
RECRUITMENT = {
    "recruitment.kind": Label(
        "Participants come through",
        "",
        {"open": "An open link", "codes": "Lab codes", "prolific": "Prolific", "sona": "SONA"},
    ),
    "recruitment.codes": Label("Lab codes", "One on each line. Each admits one person."),
    "recruitment.sona_url": Label("Completion URL"),
    "recruitment.completion_code": Label("Completion code"),
    "recruitment.screened_out_code": Label("Code when screened out"),
    "recruitment.no_consent_code": Label("Code without consent"),
    "recruitment.test_ids": Label(
        "Your own test ids", "One on each line. They get a preview, and take no list."
    ),
    "recruitment.id_parameter": Label("Parameter for the id"),
    "recruitment.pay_per_hour": Label("Pay per hour"),
    "recruitment.abandon_minutes": Label("Minutes until abandoned"),
}
EXCLUSIONS = {
    "exclusions.min_accuracy": Label("Lowest accuracy (0 to 1)"),
    "exclusions.min_catch_accuracy": Label("Lowest catch-trial accuracy (0 to 1)"),
    "exclusions.min_rt_ms": Label("Fastest response (ms)"),
    "exclusions.drop_flagged": Label("Flagged trials"),
    "exclusions.drop_wrong_times": Label("Times of wrong answers"),
    "exclusions.outliers": Label(
        "Far-out times",
        "",
        {"none": "Keep them", "trim": "Leave them out", "replace": "Set them to the mean"},
    ),
    "exclusions.outlier_sd": Label("Far out (SDs)"),
}
BY_PAGE = {
    "Design": DESIGN,
    "Procedure": PROCEDURE,
    "Recruitment": RECRUITMENT,
    "Exclusions": EXCLUSIONS,
}

# Messages are written for the study file and the commands. These are the console's words for them.
SETTINGS = {
    name: f"“{label.text}” under {page}"
    for page, labels in BY_PAGE.items()
    for dotted, label in labels.items()
    for name in (dotted, dotted.rpartition(".")[2])
    if "." in name or "_" in name  # any other is also an ordinary word
}
ON_SCREEN = {
    **SETTINGS,
    **{f"{name}.md": f"“{name.title()}” under Texts" for name in TEXT_NAMES},
    "design.factors": "“Cross with” under Design",
    "name those that are in design.factors": "untick it under Materials",
    "(--outputs)": "(under Materials)",
    "design.between_people": "“Between people” under Design",
    "`refexp codes`": "“Make more codes” under Recruitment",
    "`refexp consent`": "“Publish a new version” under Texts",
    "`refexp extend`": "“Add a repeat” under Monitor",
    "`refexp launch`": "“Reopen” under Monitor",
    "`refexp simulate`": "“Simulate” under Results",
    "Run `refexp check`": "Open “Check and launch”",
}
NAMED = re.compile(
    rf"(?:study\.toml(?:, |: ))?(?<![\w./'\"-])({'|'.join(map(re.escape, ON_SCREEN))})(?![\w'\"])"
)
UPLOAD_FOLDER = re.compile(r"\buploads[/\\]\w+[/\\]")  # pages list an upload by its own name


def in_screen_words(message: str) -> str:
    return UPLOAD_FOLDER.sub("", NAMED.sub(lambda found: ON_SCREEN[found[1]], message))
