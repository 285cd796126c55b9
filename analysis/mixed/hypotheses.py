"""The combinations of cell means that a model estimates and tests. Each is a row of weights."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy.linalg import null_space

from ..stats.groups import NOISE
from ..stats.studentized import Floats
from .design import Codes, Coding


def one_way(design: Coding) -> Floats:
    """That all cells are equal. The df depend a little on the contrasts, so these are lmerTest's:
    each cell but the first, against the mean trial of the first and the later ones."""
    counts = design.counts
    others = np.triu(np.tile(counts, (len(counts) - 1, 1)), 2)
    others[:, 0] = counts[0]
    return np.eye(len(counts))[1:] - others / others.sum(1, keepdims=True)


def type_three(design: Coding, term: Sequence[str]) -> Floats:
    """That a main effect or an interaction is absent, with every cell weighing the same.

    Where cells are empty, it is the part that does without them, which may have no row.
    """
    if len(design.factors) == 1:
        return one_way(design)
    against_first = {
        name: np.eye(len(design.factors[name]))[1:] - np.eye(len(design.factors[name]))[0]
        for name in term
    }
    known, lacking = _split(design, _averaged(design, against_first))
    return null_space(lacking.T).T @ known if lacking.size else known


def margins(design: Coding, term: Sequence[str]) -> Floats:
    """The mean of each combination of a term's levels, the last factor's changing fastest.
    One that needs an empty cell is NaN."""
    each = {name: np.eye(len(design.factors[name])) for name in term}
    known, lacking = _split(design, _averaged(design, each))
    known[lacking.sum(1) > NOISE] = np.nan
    return known


def levels_of(design: Coding, term: Sequence[str]) -> Codes:
    """The row of `margins` that each trial belongs to."""
    axes = [[*design.factors].index(name) for name in term]
    shape = [len(design.factors[name]) for name in term]
    return np.take(np.ravel_multi_index(tuple(design.cells.T[axes]), shape), design.system)


def _averaged(design: Coding, rows: dict[str, Floats]) -> Floats:
    """These factors' rows, crossed, and averaged over the other factors: row x possible cell."""
    parts = (
        rows.get(name, np.full((1, len(levels)), 1 / len(levels)))
        for name, levels in design.factors.items()
    )
    return np.asarray(reduce(np.kron, parts), float)


def _split(design: Coding, weights: Floats) -> tuple[Floats, Floats]:
    """The columns of the cells that occur, and those of the empty ones."""
    shape = [len(levels) for levels in design.factors.values()]
    places = np.ravel_multi_index(tuple(design.cells.T), shape)
    return weights[:, places], np.delete(weights, places, axis=1)
