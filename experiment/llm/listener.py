"""A model as a listener: what it is asked, and how a program's answer is read and judged."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from ...frozen.design import Design, Trial
from ...frozen.display import Display
from ..settings.model import ModelSettings
from ..tasks.kinds import TASKS
from ..tasks.responses import Response
from .calls import Call, Reply
from .views import ModelView

type Units = Literal["pixels", "fractions", "thousandths"]

PROMPT = "Which thing in the picture does this description refer to?"
BY_NUMBER = "Reply with its number alone."
POINTING = {
    "pixels": "in pixels; the picture is {} wide and {} high",
    "fractions": "each from 0 to 1",
    "thousandths": "each from 0 to 1000",
}
UNABLE = 'If several things match, reply "several". If none does, reply "none".'
SPANS = {"fractions": 1, "thousandths": 1000}
LEAST_OVERLAP = 0.5  # of a box with a thing's, as intersection over union
MOST_READ = 2000  # characters, from the end of a reply
_N = r"(?<![\w.])-?(?:\d++\.?\d*|\.\d+)(?=px|\W|$)"
ROW_OF_NUMBERS = re.compile(rf"{_N}(?:(?:px)?[,; ()\[\]\n]+{_N})+")
NAMED = re.compile(rf"""\b([xy])["']?\s*[=:]\s*["']?({_N})""", re.I)
NUMBERED = re.compile(r"(?:\b(?:picture|number|image|item|object)|#)\s*(\d+)\b", re.I)
WORDS = {"several": "several", "none": "not_found", "not found": "not_found"}


class Answer(NamedTuple):
    """One of these, or none if it could not be read. Places are in the display's frame."""

    thing: int | None = None
    place: Sequence[float] = ()  # x and y, or a box's left, top, right and bottom
    unable: str | None = None


def listening_call(model: ModelSettings, design: Design, trial: Trial, units: Units) -> Call:
    view = ModelView(design.display_of(trial))
    where = POINTING[units].format(*view.size)
    how = f"Reply with a point on it alone, as x, y from the top left, {where}."
    lines = [model.prompt or PROMPT, f"Description: {trial.phrase}"]
    lines += [BY_NUMBER if view.is_numbered else how, *[UNABLE] * design.procedure.other_answers]
    return Call(model, "\n".join(lines), view)


def answer_in(reply: Reply, view: ModelView, units: Units) -> Answer:
    """From the whole reply, or else its last line. What could mean two things is not read."""
    text = reply.answer[-MOST_READ:]
    readings = (_read(part, view, units) for part in (text, text.rpartition("\n")[2]))
    return next((one for one in readings if one != Answer()), Answer())


def unable_in(text: str) -> str | None:
    return WORDS.get(" ".join(re.findall("[^\\W_]+", text.casefold())))


def _read(text: str, view: ModelView, units: Units) -> Answer:
    if unable := unable_in(text):
        return Answer(unable=unable)
    if view.is_numbered:
        numbers = set(re.findall(r"(?:(?<!\w)-)?\d+", text))  # -1 is said for none
        is_choice = NUMBERED.search(text) or re.search(r"\d\W*$", text)
        return Answer(int(numbers.pop()) - 1) if len(numbers) == 1 and is_choice else Answer()
    rows = ROW_OF_NUMBERS.findall(text)
    named = sorted((name.lower(), value) for name, value in NAMED.findall(text))
    cells = re.findall(_N, rows[0]) if len(rows) == 1 else []
    if [name for name, _ in named] == ["x", "y"]:
        cells = [value for _, value in named]
    if len(place := [float(cell) for cell in cells]) not in (2, 4):
        return Answer()
    is_fraction = max(place) <= 1 and not all(one.is_integer() for one in place)
    units = "fractions" if is_fraction else units
    return Answer(place=in_frame(place, view.display, units, view.scale))


def in_frame(place: Sequence[float], display: Display, units: Units, scale: float) -> list[float]:
    """`scale` is the pixels to a unit of the frame."""
    sides = (display.width, display.height) * 2
    return [
        value * side / SPANS[units] if units in SPANS else value / scale
        for value, side in zip(place, sides, strict=False)
    ]


def is_inside(place: Sequence[float], display: Display) -> bool:
    """A point, or the middle of a box that has its corners in order."""
    left, top, right, bottom = (*place, *place)[:4]
    x, y = (left + right) / 2, (top + bottom) / 2
    return left <= right and top <= bottom and 0 <= x <= display.width and 0 <= y <= display.height


def judged(answer: Answer, design: Design, trial: Trial) -> dict[str, Any]:
    """The `outcome`, and the `choice` and point if there are any."""
    display, (thing, place, unable) = design.display_of(trial), answer
    if unable:
        return {"outcome": unable}
    if not (is_inside(place, display) if place else thing in range(len(display.things))):
        return {"outcome": "unreadable"}
    if len(place) == 2 and display.backdrop:
        press = Response(trial=0, point=(float(place[0]), float(place[1])), rt_ms=None)
        return TASKS[trial.task].judge(press, design, trial)
    if len(place) == 2:  # a browser turns a press on a picture into a choice
        thing = next((at for at in range(len(display.things)) if display.covers(at, *place)), None)
    elif place:
        overlaps = [_overlap(place, one.box) for one in display.things]
        near = [at for at, overlap in enumerate(overlaps) if overlap >= LEAST_OVERLAP]
        thing = max(near, key=lambda at: (at == trial.target, overlaps[at]), default=None)
    return {"outcome": "correct" if thing == trial.target else "wrong", "choice": thing}


def _overlap(corners: Sequence[float], box: Sequence[float]) -> float:
    (left, top, right, bottom), (x, y, width, height) = corners, box
    across, down = min(right, x + width) - max(left, x), min(bottom, y + height) - max(top, y)
    shared = max(0, across) * max(0, down)
    return shared / ((right - left) * (bottom - top) + width * height - shared)
