"""What a browser may send about a trial. Pages of earlier releases send a part of these fields."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat

from ...frozen.design import Design
from ..displays.base import RefusedError

Flag = Literal[
    "hidden", "blurred", "resized", "altered", "seen", "moved", "scripted", "silent", "pasted"
]
MOST_PATH_LENGTH = 21_000  # a thousand points
MOST_TEXT_LENGTH = 1000
PATH_POINT = r"[0-9]{1,7}(:[01](\.[0-9]+)?){2}"  # ms since onset:x:y


class Response(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    trial: int = Field(ge=0)  # its place in this participant's plan
    # The answer: one of these four, or none after a time-out.
    choice: int | None = Field(default=None, ge=0)  # an index of the display's things
    point: tuple[NonNegativeFloat, NonNegativeFloat] | None = None  # in the display's frame
    unable: Literal["several", "not_found"] | None = None
    text: str | None = Field(default=None, min_length=1, max_length=MOST_TEXT_LENGTH)
    rt_ms: float | None = Field(gt=0)
    first_key_ms: float | None = Field(default=None, ge=0)
    reading_ms: float | None = Field(default=None, gt=0)
    flags: tuple[Flag, ...] = Field(default=(), max_length=len(get_args(Flag)))
    clock: Literal["paint", "frame", "page", "sound"] | None = None
    timer_resolution_ms: float | None = Field(default=None, ge=0, le=1000)
    refresh_hz: float | None = Field(default=None, ge=0, le=10_000)
    viewport_width: int | None = Field(default=None, ge=0, le=100_000)
    viewport_height: int | None = Field(default=None, ge=0, le=100_000)
    stage_width: int | None = Field(default=None, ge=0, le=100_000)
    stage_height: int | None = Field(default=None, ge=0, le=100_000)
    pointer: Literal["mouse", "touch", "pen", "keyboard"] | None = None
    click_x: float | None = Field(default=None, ge=0, le=1)
    click_y: float | None = Field(default=None, ge=0, le=1)
    path: str = Field(
        default="", max_length=MOST_PATH_LENGTH, pattern=f"^({PATH_POINT}( {PATH_POINT})*)?$"
    )
    # By scale. They follow in a message of their own, so that no answer waits for them.
    ratings: dict[str, int] | None = None


ANSWER_FIELDS = ("choice", "point", "unable", "text")
# What is stored as it was sent, whatever the task.
CONTEXT_FIELDS = tuple(name for name in Response.model_fields if name not in ANSWER_FIELDS)


def require_possible(response: Response, design: Design) -> None:
    """Raise `RefusedError` unless its times go with its answer, and it goes with this design."""
    procedure = design.procedure
    answers = sum(getattr(response, name) is not None for name in ANSWER_FIELDS)
    if answers > 1:
        raise RefusedError("A trial has one answer.")
    if (given := response.ratings) is not None and not (
        0 < len(given) == len(design.ratings)
        and all(1 <= given.get(scale.name, 0) <= scale.points for scale in design.ratings)
        and not answers
    ):
        raise RefusedError("These are not the ratings that this study asks for.")
    if max(response.rt_ms or 0, response.reading_ms or 0) > procedure.timeout_ms:
        raise RefusedError("The time is past the time-out.")
    seen = "seen" in response.flags
    if (answers == 1 and not seen) != (response.rt_ms is not None):
        raise RefusedError("An answer has a time, unless its trial was seen before.")
    if (first := response.first_key_ms) is not None and not (
        response.text and first <= (response.rt_ms or -1)
    ):
        raise RefusedError("The first key comes before the end of a timed text.")
    if response.reading_ms is not None and (procedure.kind != "two-phase" or seen):
        raise RefusedError("This trial has no reading time.")
