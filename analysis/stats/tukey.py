"""Tukey's pairwise comparisons, and homogeneous subsets as letters."""

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase

import numpy as np
import pandas as pd

from .groups import ALPHA, compared_groups, error_term
from .studentized import studentized_range_critical, studentized_range_sf

LETTERS = ascii_uppercase + ascii_lowercase


def tukey(data: pd.DataFrame, measure: str, by: str = "system") -> pd.DataFrame:
    """Tukey-Kramer, as R's `TukeyHSD`: measure, a, b, difference (a - b), low, high, p."""
    cells = compared_groups(data, measure, by)
    ss, df = error_term(cells, measure)
    means, sizes = cells["mean"].to_numpy(), cells["n"].to_numpy()
    b, a = np.triu_indices(len(cells), 1)
    difference = means[a] - means[b]
    scale = np.sqrt(ss / df * (1 / sizes[a] + 1 / sizes[b]) / 2)
    margin = scale * studentized_range_critical(ALPHA, len(cells), df)
    return pd.DataFrame(
        {
            "measure": measure,
            "a": cells.index.to_numpy()[a],
            "b": cells.index.to_numpy()[b],
            "difference": difference,
            "low": difference - margin,
            "high": difference + margin,
            "p": studentized_range_sf(np.abs(difference) / scale, len(cells), df),
        }
    )


def homogeneous_subsets(
    data: pd.DataFrame, measure: str, by: str = "system", *, descending: bool = False
) -> pd.DataFrame:
    """measure, `by`, mean, letters, by mean. Groups that share no letter differ by Tukey's test."""
    means = compared_groups(data, measure, by)["mean"]
    means = means.sort_values(ascending=not descending, kind="stable")
    order = means.index.to_list()
    letters = subset_letters(order, tukey(data, measure, by))
    return pd.DataFrame(
        {"measure": measure, by: order, "mean": means.to_numpy(), "letters": letters}
    )


def subset_letters(order: Sequence[str], pairs: pd.DataFrame) -> list[str]:
    """The letters of each group in `order`, given any pairwise test with the columns a, b and p.

    A letter is a set of groups of which no two differ, and to which no other could be added. Any
    two that do not differ share one. "A" holds the first group.
    """
    place = {name: at for at, name in enumerate(order)}
    alike = np.ones((len(order), len(order)), bool)
    for a, b in pairs.loc[pairs["p"] < ALPHA, ["a", "b"]].to_numpy():
        alike[place[a], place[b]] = alike[place[b], place[a]] = False
    # Listing every such set could take exponential time, so only enough are made to cover all.
    uncovered, subsets = alike.copy(), []
    while uncovered.any():
        first, second = np.argwhere(uncovered)[0]
        members = alike[first] & alike[second]
        for at in range(len(order)):
            if members[at]:
                members &= alike[at]
        uncovered[np.ix_(members, members)] = False
        subsets.append(np.flatnonzero(members).tolist())
    letters = [""] * len(order)
    for number, subset in enumerate(sorted(subsets)):
        for at in subset:
            letters[at] += _letter(number)
    return letters


def _letter(number: int) -> str:
    lap, at = divmod(number, len(LETTERS))
    return LETTERS[at] + (str(lap) if lap else "")
