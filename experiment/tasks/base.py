"""What a task has to do. Its browser module is static/participant/tasks/NAME.js."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from ...frozen.design import Design, Trial
from .responses import Response

Answer = Mapping[Any, Any]  # a stored response


class Task(ABC):
    procedure: ClassVar[Mapping[str, Any]] = {}  # what it fixes, whatever the settings say

    @abstractmethod
    def judge(self, response: Response, design: Design, trial: Trial) -> dict[str, Any]:
        """The `outcome`, and what else is stored of the answer. Raises `RefusedError`."""

    @abstractmethod
    def simulate(self, design: Design, trial: Trial, draw: Callable[[], float]) -> dict[str, Any]:
        """A simulated answer, as fields of a `Response`. `draw` gives numbers from 0 to 1."""

    @abstractmethod
    def columns(self, stored: Mapping[str, Any], design: Design, trial: Trial) -> dict[str, Any]:
        """The trial table's cells that follow from what `judge` stored."""

    @abstractmethod
    def doubts(self, answers: Sequence[tuple[Trial, Answer]], design: Design) -> Iterator[str]:
        """Why a run's answers are not those of someone who was trying, if they are not."""

    def in_browser(self, design: Design, trial: Trial) -> dict[str, Any]:
        """What its module needs beside the prompt and the display."""
        return {}
