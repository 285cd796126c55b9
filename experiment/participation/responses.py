"""What a browser may send about a trial, and how the server judges it."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from ..design.frozen import Design

Flag = Literal["hidden", "blurred", "resized", "altered", "seen", "moved", "scripted"]
Outcome = Literal["correct", "wrong", "timeout"]
PATH_POINT = r"[0-9]+(:[01](\.[0-9]+)?){2}"  # ms since onset:x:y


class RefusedError(Exception):
    """A response that no participant's browser could have sent. Nothing is stored."""


class Response(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    trial: int = Field(ge=0)  # its place in this participant's plan
    choice: int | None = Field(ge=0)  # an index of the layout's cells; None after a time-out
    rt_ms: float | None = Field(gt=0)
    reading_ms: float | None = Field(default=None, gt=0)
    flags: tuple[Flag, ...] = Field(default=(), max_length=len(get_args(Flag)))
    clock: Literal["paint", "frame", "page"] | None = None
    timer_resolution_ms: float | None = Field(default=None, ge=0, le=1000)
    refresh_hz: float | None = Field(default=None, ge=0, le=10_000)
    viewport_width: int | None = Field(default=None, ge=0, le=100_000)
    viewport_height: int | None = Field(default=None, ge=0, le=100_000)
    pointer: Literal["mouse", "touch", "pen"] | None = None
    click_x: float | None = Field(default=None, ge=0, le=1)
    click_y: float | None = Field(default=None, ge=0, le=1)
    path: str = Field(default="", max_length=2000, pattern=f"^({PATH_POINT}( {PATH_POINT})*)?$")


def judge(response: Response, design: Design, stimulus: int) -> Outcome:
    """The outcome of a response. Raises `RefusedError` if it is impossible in this design."""
    layout = design.layouts[design.stimuli[stimulus].item]
    if response.choice is not None and response.choice >= len(layout.cells):
        raise RefusedError("There is no such picture.")
    if max(response.rt_ms or 0, response.reading_ms or 0) > design.procedure.timeout_ms:
        raise RefusedError("The time is past the time-out.")
    timed = response.choice is not None and "seen" not in response.flags
    if timed != (response.rt_ms is not None):
        raise RefusedError("A choice has a time, unless its trial was seen before.")
    if response.reading_ms is not None and (
        design.procedure.kind != "two-phase" or "seen" in response.flags
    ):
        raise RefusedError("This trial has no reading time.")
    if response.choice is None:
        return "timeout"
    return "correct" if response.choice == layout.target else "wrong"
