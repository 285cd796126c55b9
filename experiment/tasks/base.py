"""What a task has to do. Its browser module is static/participant/tasks/NAME.js."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from ...frozen.design import Design, Trial
from .responses import Response


class Task(ABC):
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
    def against_guessing(self, outcome: str, design: Design, trial: Trial) -> float:
        """The log of how much likelier an outcome is from someone who tries than from a guesser."""
