"""Arranges the trials so that the model's equations fall apart into small dense blocks.

A block is a table of participants (rows) by item-system pairs (cells): in a Latin square, one
list. An item or scene effect that touches a single cell of a single block is private to it.
The others tie the blocks together and form the border. Any grouping gives the same answer; a good
one keeps blocks and border small, however many people take each list. Where the items have far more
effects than the participants, the two change places.
"""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ..stats.groups import NotEstimable
from ..stats.studentized import Floats
from .design import Codes, Coding, crossed, summing, unit_of

MOST_BORDER_EFFECTS = 5_000
MOST_BLOCK_ENTRIES = 30_000_000
CHEAP = 1e8  # multiplications for one solution, below which no better layout is sought


def best_layout(design: Coding, terms: tuple[str, ...], block: Codes | None = None) -> Layout:
    """`block` is for the participants. Raises `NotEstimable` if no layout fits in memory."""
    best = Layout(design, terms, "participant", block)
    if best.cost > CHEAP:
        best = min(best, Layout(design, terms, "item"), key=lambda layout: layout.cost)
    if best.cost == np.inf:
        raise NotEstimable(
            "the design is too large for the mixed model: both its participants and its items "
            "have many thousands of effects."
        )
    return best


class Layout:
    """Blocks are padded to one shape. A slot is a cell of a block, counted across all blocks."""

    def __init__(
        self,
        design: Coding,
        terms: tuple[str, ...],
        unit: str = "participant",
        block: Codes | None = None,
    ) -> None:
        """Each row is a `unit`. `block` gives each trial's block, where a fuller table shows the
        lists better."""
        self.system, self._systems = design.system, len(design.cells)
        cell = _cells(design, terms, unit)
        block = find_blocks(design, terms, unit) if block is None else crossed(block)
        row, column = _rank_within(block, design.codes[unit]), _rank_within(block, cell)
        blocks, rows, cells = int(block.max()) + 1, int(row.max()) + 1, int(column.max()) + 1

        # A row's term that has an effect for each of its systems is its slope. The effects of its
        # other terms each load on several systems: system x effect.
        own = [term for term in terms if term.startswith(f"{unit}:")]
        finest = design.levels(design.finest(unit))
        self.slope_term = next((term for term in own if design.levels(term) == finest), "")
        loading = [unit, *(term for term in own if term != self.slope_term)]
        self.loads = {term: design.shared_by(term) for term in loading}

        self.shape = (blocks, rows, cells)
        self.slot = block * cells + column
        self.entry = (block * rows + row) * cells + column
        self.row_system = (block * rows + row) * self._systems + design.system
        self._slots, trial = np.unique(self.slot, return_index=True)
        self._slot_system = design.system[trial]

        # One link for each slot and term, to the effect that the slot has of that term.
        self.cell_terms = [term for term in terms if unit_of(term) != unit]
        levels = np.array([design.codes[term][trial] for term in self.cell_terms], np.intp)
        self.link_term = np.repeat(np.arange(len(self.cell_terms)), len(trial))
        self.link_slot = np.tile(self._slots, len(self.cell_terms))
        self.link_system = np.tile(self._slot_system, len(self.cell_terms))
        effect = crossed(levels.ravel() * len(terms) + self.link_term)
        self.is_private = np.bincount(effect)[effect] == 1

        # A block works with only those border effects that it touches, padded by a spare one.
        self.border_slot = self.link_slot[~self.is_private]
        self.border_effect = crossed(effect[~self.is_private])
        self.border_size = int(self.border_effect.max(initial=-1)) + 2
        self.border_local = _rank_within(self.border_slot // cells, self.border_effect)
        self.local_size = int(self.border_local.max(initial=0)) + 1
        self.local_column = self.border_slot // cells * self.local_size + self.border_local

    @cached_property
    def cost(self) -> float:
        """Roughly the multiplications that one solution takes. Infinite past a limit of memory."""
        (blocks, rows, cells), local = self.shape, self.local_size
        rows *= sum(shared.shape[1] for shared in self.loads.values())
        entries = blocks * max(max(cells, self._systems) * max(rows, cells), local**2)
        if entries > MOST_BLOCK_ENTRIES or self.border_size > MOST_BORDER_EFFECTS:
            return np.inf
        # Moving an entry of a block about takes as long as some hundred multiplications.
        return self.border_size**3 + blocks * cells**2 * (5 * cells + local) + 300 * entries

    # These are large, so they are made only for the layout that is chosen.

    @cached_property
    def sum_by_slot(self) -> csr_array:
        return summing(self.slot, self.shape[0] * self.shape[2])

    @cached_property
    def sum_by_row_system(self) -> csr_array:
        return summing(self.row_system, self.shape[0] * self.shape[1] * self._systems)

    @cached_property
    def slot_system(self) -> Codes:
        """Block x cell."""
        systems = np.zeros((self.shape[0], self.shape[2]), np.intp)
        systems.flat[self._slots] = self._slot_system
        return systems

    @cached_property
    def of_system(self) -> Floats:
        """Block x cell x system."""
        return np.eye(self._systems)[self.slot_system]

    @cached_property
    def same_system(self) -> np.ndarray:
        return self.slot_system[:, :, None] == self.slot_system[:, None, :]

    @cached_property
    def touched(self) -> Codes:
        touched = np.full((self.shape[0], self.local_size), self.border_size - 1)
        touched.flat[self.local_column] = self.border_effect
        return touched

    @cached_property
    def local_pairs(self) -> Codes:
        """A pair's place in the border's symmetric matrices, of which one triangle is kept."""
        first, second = self.touched[:, :, None], self.touched[:, None, :]
        return np.minimum(first, second) * self.border_size + np.maximum(first, second)


def _cells(design: Coding, terms: tuple[str, ...], unit: str) -> Codes:
    cells = design.codes[design.finest("item" if unit == "participant" else "participant")]
    return crossed(cells, design.codes["scene"]) if "scene" in map(unit_of, terms) else cells


def find_blocks(design: Coding, terms: tuple[str, ...], unit: str = "participant") -> Codes:
    """Each trial's block. A row joins the one with most of its cells, or starts one."""
    row, cell = design.codes[unit], _cells(design, terms, unit)
    counts = np.bincount(row)
    cells_of = np.split(cell[np.argsort(row, kind="stable")], np.cumsum(counts)[:-1])
    owner = np.zeros(cell.max() + 1, np.intp)  # blocks count from 1 here, and 0 is nobody's
    block, blocks = np.zeros(len(counts), np.intp), 0
    for one in np.argsort(-counts, kind="stable"):
        own = cells_of[one]
        shared = np.bincount(owner[own])
        shared[0] = 0
        if 2 * shared.max() > len(own):
            block[one] = shared.argmax()
        else:
            block[one] = blocks = blocks + 1
        owner[own[owner[own] == 0]] = block[one]
    # Without lists, the blocks overlap so much that one table of everything is smaller.
    widest = int(_rank_within(block[row], cell).max()) + 1
    return block[row] - 1 if blocks * widest**2 <= len(owner) ** 2 else 0 * row


def _rank_within(group: Codes, member: Codes) -> Codes:
    """Number the distinct members of each group, from 0."""
    pair = crossed(group, member)
    return pair - pd.Series(pair).groupby(group).transform("min").to_numpy()
