"""The n-grams of many texts at once, as sparse matrices with a row a text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

CELLS_AT_ONCE = 2_000_000

type Counts = Any  # a `csr_array`, whose own annotations cannot follow its arithmetic


def counts_by_order(symbols: np.ndarray, lengths: np.ndarray, most: int) -> Iterator[Counts]:
    """For n from 1 to `most`. `symbols` are numbers: the texts, of these `lengths`, end to end."""
    symbols = symbols.astype(np.int64)
    owner, at = np.repeat(np.arange(len(lengths)), lengths), np.arange(len(symbols))
    ends, grams, base = np.cumsum(lengths), np.zeros_like(symbols), symbols.max(initial=0) + 1
    for longer in range(most):
        fits = at + longer < ends[owner]
        owner, at = owner[fits], at[fits]
        distinct, grams = np.unique(grams[fits] * base + symbols[at + longer], return_inverse=True)
        yield csr_array((np.ones(len(at)), (owner, grams)), (len(lengths), max(1, len(distinct))))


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
