"""What `refexp check` finds."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ...errors import InputError

Level = Literal["error", "warning"]
EXAMPLES: dict[Level, int] = {"error": 20, "warning": 3}  # each error has to be mended


class Concern(NamedTuple):
    """One kind of thing that is wrong (an error) or risky (a warning) in a study."""

    level: Level
    topic: str  # a fixed name for the kind, such as "ambiguous"
    summary: str
    cases: tuple[str, ...] = ()  # the worst first

    @property
    def examples(self) -> tuple[str, ...]:
        """As many of the cases as a brief list shows."""
        return self.cases[: EXAMPLES[self.level]]


def grouped(level: Level, topic: str, summary: str, cases: Iterable[str]) -> Iterator[Concern]:
    """One concern, or none if there is no case."""
    if found := tuple(dict.fromkeys(cases)):
        yield Concern(level, topic, summary, found)


def refuse_errors(heading: str, concerns: Iterable[Concern]) -> None:
    """Raise the errors among `concerns`, if there are any."""
    errors = [" ".join((one.summary, *one.cases)) for one in concerns if one.level == "error"]
    if errors:
        raise InputError(heading, *errors)
