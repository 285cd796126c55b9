"""What a model of several factors says about each main effect and interaction.

The results are lmerTest's and emmeans'. Those rest on variances that all cells share, which will
not do where one cell succeeds 60% of the time and another 98%. So where cells clearly vary
unequally, each p is the more cautious of theirs and one that allows for it.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from ...frozen.factors import cell_name, fixed_terms
from .clusters import Spread
from .design import Coding
from .hypotheses import levels_of, margins, type_three
from .linear import OverallTest, Satterthwaite
from .residuals import CLEAR, Unevenness
from .result import Effects, Estimates

UNTESTED = OverallTest("F", np.nan, 0, np.nan, np.nan)


def effects_of(
    design: Coding, cells: Estimates, inference: Satterthwaite, uneven: Unevenness | None
) -> Effects:
    tests, epsilons, means, pairs, simple = [], {}, [], [], []
    hypotheses = {term: type_three(design, term) for term in fixed_terms(list(design.factors))}
    uneven = uneven if uneven and uneven.is_clear(hypotheses.values()) else None
    for term, hypothesis in hypotheses.items():
        name = ":".join(term)
        test = inference.f_test(cells.values, hypothesis) if len(hypothesis) else UNTESTED
        if uneven and len(hypothesis) > 1:
            test, epsilons[name] = test.corrected(uneven.epsilon(hypothesis, CLEAR))
        tests.append({"term": name, **test._asdict()})
        weights = margins(design, term)
        own = uneven and uneven.of_pairs(np.nan_to_num(weights), levels_of(design, term))
        levels = [cell_name(one) for one in product(*(design.factors[factor] for factor in term))]
        marginal = cells.combined(levels, weights, own)
        means.append(marginal.means().rename(columns={"system": "level"}).assign(term=name))
        if len(term) == 1:
            pairs.append(marginal.contrasts().assign(term=name))
        elif found := list(_simple_effects(design, term, cells, weights, own)):
            simple.append(cells.holm_adjusted(pd.concat(found)).assign(term=name))
    return Effects(
        design.factors,
        pd.DataFrame(tests).rename(columns={"name": "test"}),
        _joined(means),
        _joined(pairs),
        _joined(simple),
        uneven is not None,
        epsilons,
    )


def empty_cells(design: Coding) -> list[str]:
    names, known = map(cell_name, product(*design.factors.values())), set(design.systems)
    return [name for name in names if name not in known]


def _simple_effects(
    design: Coding, term: tuple[str, ...], cells: Estimates, weights: np.ndarray, own: Spread | None
) -> Iterator[pd.DataFrame]:
    """Each factor's pairs of levels, at each combination of the term's other factors."""
    grid = np.arange(len(weights)).reshape([len(design.factors[name]) for name in term])
    for axis, factor in enumerate(term):
        levels, others = design.factors[factor], [name for name in term if name != factor]
        slices = np.moveaxis(grid, axis, -1).reshape(-1, len(levels))
        places = product(*([f"{name} = {one}" for one in design.factors[name]] for name in others))
        for place, rows in zip(places, slices, strict=True):
            some = cells.combined(levels, weights[rows], own and own.among(rows))
            if len(pairs := some.differences()):
                yield pairs.assign(factor=factor, at=", ".join(place))


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """One table, with the columns that say what a row is about in front."""
    table = pd.concat([part for part in parts if len(part)] or parts or [pd.DataFrame()])
    first = [name for name in ("term", "factor", "at") if name in table]
    return table[[*first, *table.columns.drop(first)]].reset_index(drop=True)
