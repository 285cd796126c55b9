"""How long-running functions say how far they are."""

from collections.abc import Callable

type Progress = Callable[[int, int], None]  # called with (done, total)
