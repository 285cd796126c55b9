"""Finding the thing that a prompt refers to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import log
from typing import Any

from ...analysis.columns import UNANSWERED
from ...frozen.design import Design, Trial
from ..displays.base import Hit, RefusedError
from ..displays.kinds import DISPLAYS
from .base import Answer, Task
from .responses import Response

SLIPS = 0.04  # the share of clear phrases on which a simulated participant guesses
GIVING_UP = 0.5  # the share of their guesses that become another answer, where there are any
# How far from chance towards perfect the poorest honest listener is taken to be.
SKILL_IF_CLEAR, SKILL_IF_UNKNOWN = 1 / 2, 1 / 3


class Identify(Task):
    def judge(self, response: Response, design: Design, trial: Trial) -> dict[str, Any]:
        if response.text is not None:
            raise RefusedError("This trial takes no text.")
        if response.unable and not design.procedure.other_answers:
            raise RefusedError("This study offers no such answer.")
        display, press = design.display_of(trial), response.point or response.choice
        if press is None:
            outcome, hit = response.unable or "timeout", Hit(None)
        else:
            hit = DISPLAYS[display.kind].hit(display, trial.target, press)
            outcome = "correct" if hit.thing == trial.target else "wrong"
        x, y = response.point or (None, None)
        place = {"point_x": x, "point_y": y, "distance_px": hit.distance}
        return {"outcome": outcome, "choice": hit.thing, **place}

    def simulate(self, design: Design, trial: Trial, draw: Callable[[], float]) -> dict[str, Any]:
        """They guess among the things that the phrase fits: all of them, if it fits none."""
        display = design.display_of(trial)
        fitting = [trial.target] if trial.fits is None else trial.fits
        options = fitting if fitting and draw() > SLIPS else range(len(display.things))
        if design.procedure.other_answers and options != [trial.target] and draw() < GIVING_UP:
            several = len(fitting) > 1 or (len(fitting) == 1 and draw() < 0.5)
            return {"unable": "several" if several else "not_found"}
        press = DISPLAYS[display.kind].press_on(display, options[int(draw() * len(options))], draw)
        return {"choice" if isinstance(press, int) else "point": press}

    def columns(self, stored: Mapping[str, Any], design: Design, trial: Trial) -> dict[str, Any]:
        things, choice = design.display_of(trial).things, stored["choice"]
        success = int(stored["outcome"] == "correct")
        return {
            "chosen": None if choice is None else things[choice].id,
            "target": things[trial.target].id,
            "success": success,
            "correct": None if stored["outcome"] in UNANSWERED else success,
        }

    def doubts(self, answers: Sequence[tuple[Trial, Answer]], design: Design) -> Iterator[str]:
        if sum(self.against_guessing(one["outcome"], design, trial) for trial, one in answers) < 0:
            right = sum(one["outcome"] == "correct" for _, one in answers)
            yield f"no better than guessing, with {right} of {len(answers)} right"

    def against_guessing(self, outcome: str, design: Design, trial: Trial) -> float:
        """The log of how much likelier an outcome is from someone who tries than from a guesser."""
        # An ambiguous or false phrase says nothing about its reader, nor does giving up on one.
        if outcome not in ("correct", "wrong") or trial.fits not in (None, [trial.target]):
            return 0
        display = design.display_of(trial)
        chance = DISPLAYS[display.kind].chance(display, trial.target)
        skill = SKILL_IF_UNKNOWN if trial.fits is None else SKILL_IF_CLEAR
        if outcome == "correct":
            return log(1 + skill * (1 - chance) / chance)
        return log(1 - skill)
