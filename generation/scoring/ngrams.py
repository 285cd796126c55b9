"""The n-grams of many texts at once, as sparse matrices with a row a text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

CELLS_AT_ONCE, WIDEST = 300_000, 2**62

type Counts = Any  # a `csr_array`, whose own annotations cannot follow its arithmetic


def counts_by_order(
    symbols: np.ndarray, lengths: np.ndarray, most: int, *, narrow: bool
) -> Iterator[Counts]:
    """For n from 1 to `most`. `symbols` are numbers: the texts, of these `lengths`, end to end.

    A column's number spells its n-gram. Renumbering takes a sort, so it waits until they would
    overflow, unless the matrices must be `narrow`: without unused columns.
    """
    base, grams = int(symbols.max(initial=0)) + 1, np.zeros(len(symbols), np.int64)
    left, width = np.repeat(np.cumsum(lengths), lengths) - np.arange(len(symbols)), 1
    for longer in range(most):
        grams, width = grams * base + np.roll(symbols, -longer), width * base
        fits = left > longer
        if narrow or width * base > WIDEST:
            distinct, grams[fits] = np.unique(grams[fits], return_inverse=True)
            grams[~fits], width = 0, max(1, len(distinct))
        ends = np.cumulative_sum(np.maximum(lengths - longer, 0), include_initial=True)
        counts = csr_array((np.ones(ends[-1]), grams[fits], ends), (len(lengths), width))
        counts.sum_duplicates()
        yield counts


def most_in_group(counts: Counts, groups: np.ndarray, size: int) -> Counts:
    """A row for each of `size` groups, with the highest count in any of its rows."""
    cells, width = counts.tocoo(), counts.shape[1]
    keys, places = np.unique(groups[cells.row] * width + cells.col, return_inverse=True)
    most = np.zeros(len(keys))
    np.maximum.at(most, places, cells.data)
    return csr_array((most, np.divmod(keys, width)), (size, width))


def overlaps(
    first: Counts, rows: np.ndarray, second: Counts, others: np.ndarray, *, weighted: bool = False
) -> np.ndarray:
    """For each pair of `first[rows]` and `second[others]`, the sum of the lesser counts.
    If `weighted`, each is multiplied by the second's."""
    sizes = np.diff(first.indptr)[rows] + np.diff(second.indptr)[others]
    sums = []
    for part in np.array_split(np.arange(len(rows)), 1 + sizes.sum() // CELLS_AT_ONCE):
        theirs = second[others[part]]
        shared = first[rows[part]].minimum(theirs)
        sums.append((shared * theirs if weighted else shared).sum(axis=1))
    return np.concatenate(sums)
