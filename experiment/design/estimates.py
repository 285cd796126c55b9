"""How long a study takes and what it costs, from assumed paces."""

from typing import NamedTuple

from ..settings.model import Settings
from .latin import Numbers

# All in seconds.
TRIAL = 4  # pressing Start, and then finding the picture
READING = 1.5  # more in the two-phase procedure
TYPING = 15  # a trial in which a person describes
TEXTS = 180  # consent, instructions and debrief
BREAK = 30
QUESTION = 15
RATING = 2.5


class Estimate(NamedTuple):
    participants: int
    minutes: int  # for each of them
    cost: float  # in the currency of pay_per_hour, without a recruiter's fee


def estimate(numbers: Numbers, settings: Settings, others: int) -> Estimate:
    """Each person has `others` beside the main trials."""
    design, procedure = settings.design, settings.procedure
    trials = numbers.trials + others
    each = TRIAL + procedure.fixation_ms / 1000 + READING * (procedure.kind == "two-phase")
    each += abs(procedure.scene_lead_ms) / 1000
    each = (TYPING if settings.is_describing else each) + RATING * len(settings.ratings)
    breaks = (numbers.trials - 1) // procedure.break_every if procedure.break_every else 0
    seconds = TEXTS + trials * each + BREAK * breaks + QUESTION * len(settings.questions)
    participants, minutes = numbers.lists * design.repeats, round(seconds / 60)
    cost = participants * minutes / 60 * settings.recruitment.pay_per_hour
    return Estimate(participants, minutes, cost)
