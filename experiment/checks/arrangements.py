"""What would shut participants out or leave them unpaid. No corpus is read, so this is quick."""

import re
from collections.abc import Iterator, Mapping

from ...frozen.design import Design
from ..settings.model import Recruitment
from .concerns import Concern, Level, grouped

LEAST_POUNDS, LEAST_DOLLARS = 6, 8  # an hour, on Prolific
PLACEHOLDER = re.compile(r"(?<![\]\\])\[[^\[\]]{2,200}\](?![(\[:])")  # but no Markdown link


def check_texts(texts: Mapping[str, str], unfilled_is: Level = "error") -> Iterator[Concern]:
    """Placeholders stop a launch. Until then they are to be expected, and only a warning."""
    empty = (f"{name}.md" for name, text in texts.items() if not text)
    yield from grouped("error", "empty", "These texts are empty.", empty)
    unfilled = {name: PLACEHOLDER.findall(" ".join(text.split())) for name, text in texts.items()}
    yield from grouped(
        unfilled_is,
        "placeholders",
        "Nobody can take part until these placeholders are replaced with your own details. "
        "Write \\[ for a bracket that is meant.",
        (f"{name}.md: {', '.join(found)}" for name, found in unfilled.items() if found),
    )


def check_codes(recruitment: Recruitment, needed: int = 1) -> Iterator[Concern]:
    codes = len({code.upper() for code in recruitment.codes if code})
    if recruitment.kind == "codes" and not codes:
        summary = "Only people with a lab code can take part, and there are none. Make some."
        yield Concern("error", "codes", summary)
    elif recruitment.kind == "codes" and codes < needed:
        summary = f"The study needs {needed} participants, but has {codes} lab code(s)."
        yield Concern("warning", "codes", summary)


def check_recruiter(recruitment: Recruitment, design: Design) -> Iterator[Concern]:
    """Prolific's own rules."""
    if recruitment.kind != "prolific":
        return
    if recruitment.pay_per_hour < LEAST_DOLLARS:
        verdict = (
            "is too little" if recruitment.pay_per_hour < LEAST_POUNDS else "does only in pounds"
        )
        summary = (
            f"Prolific requires at least £{LEAST_POUNDS} or ${LEAST_DOLLARS} an hour, so "
            f"{recruitment.pay_per_hour:g} {verdict}. Raise recruitment.pay_per_hour."
        )
        yield Concern("warning", "underpaid", summary)
    if design.exclusions["min_accuracy"] or design.exclusions["min_catch_accuracy"]:
        summary = (
            "On Prolific, low accuracy and missed catch trials justify leaving data out, but not "
            "refusing payment. Allow for paying both those people and their replacements."
        )
        yield Concern("warning", "screening", summary)


def check_pay(recruitment: Recruitment, screens: bool) -> Iterator[Concern]:
    """`screens` says whether there is a colour check, which some people fail."""
    kind = recruitment.kind
    if kind == "open" and recruitment.pay_per_hour:
        yield Concern(
            "warning",
            "unpaid",
            "An open link records nobody's id, so the payment list cannot say whom to pay. "
            "Use lab codes, Prolific or SONA, or set recruitment.pay_per_hour to 0.",
        )
    if kind == "prolific" and screens and not recruitment.screened_out_code:
        yield Concern(
            "error",
            "unpaid",
            "People who fail the colour check get no code for Prolific, and so no pay. "
            "Set recruitment.screened_out_code. Prolific pays for it only if you give it the "
            "action FIXED_SCREEN_OUT_PAYMENT. If your workspace lacks that, choose "
            "REQUEST_RETURN.",
        )
    if kind == "prolific" and recruitment.completion_code in (
        recruitment.no_consent_code,
        recruitment.screened_out_code,
    ):
        yield Concern(
            "error",
            "unpaid",
            "People who do no trial get the completion code too, so Prolific cannot tell who "
            "has earned the pay. Give each ending a code of its own.",
        )
    if kind == "sona" and screens:
        yield Concern(
            "warning",
            "unpaid",
            "People who fail the colour check get no SONA credit unless you grant it by hand. "
            "The payment list names them.",
        )
