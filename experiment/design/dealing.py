"""Lists for numbers that no Latin squares fit, as even as those numbers allow.

First we settle how often each system is shown on each item. These showings are then halved, and
halved again, down to single people. Each halving gives both sides their share, rounded up or down,
of every item, scene, domain, system, and system in a domain at once. Such a rounding always exists,
because it is a flow in a network; and halving keeps a total that was within one of even within one
of even.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import maximum_flow

Integers = NDArray[np.int64]
MOST_SWAPS = 3000  # tried, to even out the pairs of systems
OPTIONS_PER_SWAP = 20_000


def dealt_lists(
    systems: int, groups: Sequence[Sequence[str]], trials: int, people: int, seed: int
) -> list[list[tuple[int, int]]]:
    """Each person's (item, system) pairs, as indexes. `groups` has each item's domain and scene."""
    rng = np.random.default_rng([seed, people, trials])
    counts = _showings(systems, len(groups), trials * people, rng)
    item, system = np.nonzero(counts)
    domain, scene = (
        np.unique(names, return_inverse=True)[1] for names in zip(*groups, strict=True)
    )
    scene = scene * (domain.max() + 1) + domain  # two domains may use one name
    cells = np.stack([domain[item], scene[item], item, domain[item] * systems + system, system])
    return list(_divide(cells, counts[item, system], people, rng))


def _showings(systems: int, items: int, total: int, rng: np.random.Generator) -> Integers:
    """Item x system. Its cells are within one of each other, as are its rows' and columns' sums."""
    rounds, extra = np.divmod(np.diff(np.arange(items + 1) * total // items), systems)
    chosen, used = np.zeros((items, systems), np.int64), np.zeros(systems)
    for row, count in zip(chosen, extra, strict=True):
        row[np.argsort(used + rng.random(systems))[:count]] = 1
        used += row
    _even_out_pairs(chosen, rng)
    return rounds[:, None] + chosen


def _even_out_pairs(chosen: Integers, rng: np.random.Generator) -> None:
    """Let two items trade a system wherever that lowers the sum of squares of how often each pair
    of systems shares an item. No row's or column's sum changes."""
    items, systems = chosen.shape
    apart = 1 - np.eye(systems, dtype=np.int64)
    meetings = (chosen.T @ chosen) * apart
    for _ in range(MOST_SWAPS if systems > 2 else 0):
        if np.ptp(meetings[apart > 0]) <= 1:
            return
        one, others = (
            rng.integers(items),
            rng.integers(items, size=OPTIONS_PER_SWAP // systems**2 + 1),
        )
        difference = chosen[one] - chosen[others]
        pull = difference @ meetings
        # Half the change if `one` gives system a to another item and takes b: other x a x b.
        change = pull[:, None, :] - pull[:, :, None] - 2 * meetings + rng.random(meetings.shape)
        change += abs(difference).sum(axis=1)[:, None, None] - 2
        change[(difference < 1)[:, :, None] | (difference > -1)[:, None, :]] = np.inf
        at, a, b = np.unravel_index(change.argmin(), change.shape)
        if change[at, a, b] < 1:  # also one that changes nothing, which may open up a better one
            pair = [one, others[at]]
            before = chosen[pair].T @ chosen[pair]
            chosen[np.ix_(pair, [a, b])] ^= 1
            meetings += (chosen[pair].T @ chosen[pair] - before) * apart


def _divide(
    cells: Integers, counts: Integers, people: int, rng: np.random.Generator
) -> Iterator[list[tuple[int, int]]]:
    """`cells` has a column for each of the `counts`: its domain, scene and item, its system in that
    domain, and its system."""
    if people == 1:
        yield list(zip(*cells[[2, 4]].tolist(), strict=True))
        return
    half = people // 2
    taken = _share(cells, counts, half, people, rng)
    for part, among in ((taken, half), (counts - taken, people - half)):
        yield from _divide(cells[:, part > 0], part[part > 0], among, rng)


def _share(
    cells: Integers, counts: Integers, part: int, whole: int, rng: np.random.Generator
) -> Integers:
    """`counts` times part / whole, rounded so that every group's sum is also just rounded.

    Showings flow from a root through each row of `cells`, and back. All flows are rounded down,
    and a maximum flow finds those to round up so that each node is in balance again.
    """
    source, sink, nodes = 0, 1, 4
    way = [np.full(len(counts), root) for root in (2, 3)]  # the edge between them holds the total
    for level in cells:
        distinct, codes = np.unique(level, return_inverse=True)
        way.append(nodes + rng.permutation(len(distinct))[codes])  # the order decides ties
        nodes += len(distinct)
    tails, heads = np.concatenate(way), np.concatenate([*way[1:], way[0]])
    edges = coo_array((np.tile(counts, len(way)), (tails, heads)), shape=(nodes, nodes))
    edges.sum_duplicates()
    least, rest = np.divmod(edges.data * part, whole)
    surplus = np.bincount(edges.col, least, nodes) - np.bincount(edges.row, least, nodes)
    over, under = np.flatnonzero(surplus > 0), np.flatnonzero(surplus < 0)
    room = np.concatenate([rest > 0, surplus[over], -surplus[under]]).astype(np.int32)
    tails = np.concatenate([edges.row, np.full(len(over), source), under])
    heads = np.concatenate([edges.col, over, np.full(len(under), sink)])
    network = coo_array((room, (tails, heads)), shape=(nodes, nodes)).tocsr()
    return counts * part // whole + maximum_flow(network, source, sink).flow[way[4], way[5]]
