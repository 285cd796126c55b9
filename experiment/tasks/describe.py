"""Typing a description of the marked thing, for someone who cannot see the mark."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from ...frozen.design import Design, Trial
from ...generation.scene import TYPE
from ..displays.base import RefusedError
from .base import Answer, Task
from .responses import MOST_TEXT_LENGTH, Response

NO_TIMEOUT_MS = 10**12  # cutting a slow typist short would lose their words
UNWRITABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")  # in XML, a workbook or PostgreSQL
FEWEST_TO_JUDGE, MOST_ALIKE = 5, 0.75  # texts, and the share of them that may be one and the same
EXTRA_MENTIONS = 0.3  # how often a simulated speaker says what is not needed


class Describe(Task):
    procedure: ClassVar[Mapping[str, Any]] = {
        "kind": "single",
        "timeout_ms": NO_TIMEOUT_MS,
        **dict.fromkeys(("fixation_ms", "scene_lead_ms"), 0),
        **dict.fromkeys(("bell", "practice_feedback", "other_answers"), False),
    }

    def in_browser(self, design: Design, trial: Trial) -> dict[str, Any]:
        outline = design.display_of(trial).outline(trial.target)
        return {"thing": trial.target, "outline": outline, "most": MOST_TEXT_LENGTH}

    def judge(self, response: Response, design: Design, trial: Trial) -> dict[str, Any]:
        if response.text is None and not response.ratings:
            raise RefusedError("This trial takes a text.")
        words = unicodedata.normalize("NFC", UNWRITABLE.sub(" ", response.text or "")).split()
        return {"outcome": "described", "text": " ".join(words)}

    def simulate(self, design: Design, trial: Trial, draw: Callable[[], float]) -> dict[str, Any]:
        """The names of the target's values: the type, those that help, and now and then another."""
        things = design.display_of(trial).things
        own = things[trial.target].attributes
        rivals = [one for one in things if one.attributes.get(TYPE) == own.get(TYPE)]
        words = []
        for name, value in own.items():
            left = [one for one in rivals if one.attributes.get(name) == value]
            if name != TYPE and (len(left) < len(rivals) or draw() < EXTRA_MENTIONS):
                words.append(
                    f"no {name}" if value in ("0", "none") else {"1": name}.get(value, value)
                )
                rivals = left
        return {"text": " ".join([*words, own.get(TYPE, "thing")])[:MOST_TEXT_LENGTH]}

    def columns(self, stored: Mapping[str, Any], design: Design, trial: Trial) -> dict[str, Any]:
        text = stored["text"]
        return {
            "target": design.display_of(trial).things[trial.target].id,
            "text": text,
            "length": len(text.split()),
            "characters": len(text),
            "pasted": int("pasted" in stored["flags"].split()),
        }

    def doubts(self, answers: Sequence[tuple[Trial, Answer]], design: Design) -> Iterator[str]:
        texts = Counter(one["text"].casefold() for _, one in answers)
        most = max(texts.values(), default=0)
        if len(answers) >= FEWEST_TO_JUDGE and most > MOST_ALIKE * len(answers):
            yield f"the same words for {most} of {len(answers)} things"
