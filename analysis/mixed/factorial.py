"""What a model of several factors says about each main effect and interaction."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from ...frozen.factors import cell_name, fixed_terms
from .design import Coding
from .hypotheses import margins, type_three
from .linear import OverallTest, Satterthwaite
from .result import Effects, Estimates

UNTESTED = OverallTest("F", np.nan, 0, np.nan, np.nan)


def effects_of(design: Coding, cells: Estimates, inference: Satterthwaite) -> Effects:
    tests, means, pairs, simple = [], [], [], []
    for term in fixed_terms(list(design.factors)):
        name, hypothesis = ":".join(term), type_three(design, term)
        test = inference.f_test(cells.values, hypothesis) if len(hypothesis) else UNTESTED
        tests.append({"term": name, **test._asdict()})
        weights = margins(design, term)
        levels = [cell_name(one) for one in product(*(design.factors[factor] for factor in term))]
        marginal = cells.combined(levels, weights)
        means.append(marginal.means().rename(columns={"system": "level"}).assign(term=name))
        if len(term) == 1:
            pairs.append(marginal.contrasts().assign(term=name))
        elif found := list(_simple_effects(design, term, cells, weights)):
            simple.append(cells.holm_adjusted(pd.concat(found)).assign(term=name))
    return Effects(
        design.factors,
        pd.DataFrame(tests).rename(columns={"name": "test"}),
        *map(_joined, (means, pairs, simple)),
    )


def empty_cells(design: Coding) -> list[str]:
    known = set(design.systems)
    return [
        name for one in product(*design.factors.values()) if (name := cell_name(one)) not in known
    ]


def _simple_effects(
    design: Coding, term: tuple[str, ...], cells: Estimates, weights: np.ndarray
) -> Iterator[pd.DataFrame]:
    """Each factor's pairs of levels, at each combination of the term's other factors."""
    grid = weights.reshape(*(len(design.factors[name]) for name in term), -1)
    for axis, factor in enumerate(term):
        levels, others = design.factors[factor], [name for name in term if name != factor]
        slices = np.moveaxis(grid, axis, -2).reshape(-1, len(levels), grid.shape[-1])
        places = product(*([f"{name} = {one}" for one in design.factors[name]] for name in others))
        for place, rows in zip(places, slices, strict=True):
            if len(pairs := cells.combined(levels, rows).differences()):
                yield pairs.assign(factor=factor, at=", ".join(place))


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """One table, with the columns that say what a row is about in front."""
    table = pd.concat([part for part in parts if len(part)] or parts or [pd.DataFrame()])
    first = [name for name in ("term", "factor", "at") if name in table]
    return table[[*first, *table.columns.drop(first)]].reset_index(drop=True)
