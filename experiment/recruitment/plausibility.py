"""Whether a finished run could have come from a person who was trying. Only such a run counts.

A false alarm costs one more participant, and the experimenter can overrule it. Even so, each test
leaves wide room for someone who is slow, error-prone, distracted or offline.
"""

from collections.abc import Iterator, Sequence

from ...analysis.columns import UNABLE
from ...analysis.rules import ExclusionRules
from ...frozen.design import Design
from ..tasks.base import Answer
from ..tasks.kinds import TASKS

MOST_UNREAL = 0.2  # of the answers
CLOCK_SLACK = 0.9  # for a server's clock that is set back a little
FEWEST_USABLE, FEWEST_ANSWERED = 0.5, 0.2  # of the main trials


def doubts(
    design: Design, plan: Sequence[int], responses: Sequence[Answer], seconds: float
) -> Iterator[str]:
    """Why a run that took `seconds` by the server's clock does not count, if it does not."""
    answers = [one for one in responses if one["outcome"] != "timeout"]
    unreal = sum(not one["pointer"] or "scripted" in one["flags"] for one in answers)
    if unreal > MOST_UNREAL * len(answers):
        yield f"{unreal} of {len(answers)} answers came from no mouse, finger, pen or key"
    needed = sum(_least_ms(design, one) for one in responses) / 1000
    if seconds < CLOCK_SLACK * needed:
        yield f"took {seconds:.0f} s, though its trials alone last {needed:.0f} s"
    given = [(design.trials[plan[one["trial"]]], one) for one in answers]
    yield from TASKS[design.procedure.task].doubts(given, design)
    yield from _by_the_exclusion_rules(design, responses)


def _least_ms(design: Design, response: Answer) -> float:
    procedure = design.procedure
    waited = procedure.timeout_ms if response["outcome"] == "timeout" else response["rt_ms"]
    before = procedure.fixation_ms + max(procedure.scene_lead_ms, 0)
    return before + (response["reading_ms"] or 0) + (waited or 0)


def _by_the_exclusion_rules(design: Design, responses: Sequence[Answer]) -> Iterator[str]:
    """A run that the report would drop, or keep next to nothing of, must not hold a place."""
    rules = ExclusionRules.model_validate(design.exclusions)
    main, catch = ([one for one in responses if one["role"] == p] for p in ("main", "catch"))
    answers = [one for one in main if one["outcome"] != "timeout"]
    usable = sum(
        not (rules.drop_flagged and one["flags"])
        and (one["rt_ms"] is None or one["rt_ms"] >= rules.min_rt_ms)
        for one in main
    )
    if usable < FEWEST_USABLE * len(main):
        yield f"only {usable} of {len(main)} trials are neither flagged nor too quick"
    picked = sum(one["outcome"] not in UNABLE for one in answers)
    if len(answers) < FEWEST_ANSWERED * len(main):
        yield f"only {len(answers)} of {len(main)} trials were answered in time"
    elif picked < FEWEST_ANSWERED * len(main):
        yield f"picked something on only {picked} of {len(main)} trials"
    for trials, floor, what in (
        (answers, rules.min_accuracy, "answers"),
        (catch, rules.min_catch_accuracy, "catch trials"),
    ):
        if trials and _right(trials) / len(trials) < floor:
            yield f"{_right(trials)} of {len(trials)} {what} right, under the {floor:.0%} required"


def _right(answers: Sequence[Answer]) -> int:
    return sum(one["outcome"] == "correct" for one in answers)
