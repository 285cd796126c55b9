"""Every model that a report needs, fitted in the background while the rest is written."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pandas as pd

from ...mixed.threads import one_thread
from .cells import Cells
from .measures import Measure
from .verdicts import NoVerdict, Verdict, Verdicts, fit_verdict

# Trials times systems. A larger fit takes half a gigabyte, so those run one at a time.
LARGEST_IN_PAIRS = 10_000_000

Pending = Mapping[Measure, Future[Verdict | NoVerdict]]


class Fitter:
    def __init__(self, pool: ThreadPoolExecutor, cells: Cells) -> None:
        self._pool, self._cells = pool, cells

    def start(self, trials: pd.DataFrame, measures: Sequence[Measure]) -> Pending:
        # pandas lets threads share data, but not a frame.
        fit = partial(fit_verdict, cells=self._cells)
        return {m: self._pool.submit(fit, trials.copy(deep=False), m) for m in measures}


def finished(pending: Pending) -> Verdicts:
    return {measure: future.result() for measure, future in pending.items()}


@contextmanager
def fitter(trials: pd.DataFrame, cells: Cells) -> Iterator[Fitter]:
    size = len(trials) * trials["system"].nunique()
    pool = ThreadPoolExecutor(2 if size <= LARGEST_IN_PAIRS else 1)
    try:
        with one_thread():
            yield Fitter(pool, cells)
    finally:
        pool.shutdown(cancel_futures=True)
