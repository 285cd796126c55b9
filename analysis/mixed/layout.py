"""Arranges the trials so that the model's equations fall apart into small dense blocks.

A block is a table of participants (rows) by item-system pairs (cells): in a Latin square, one
list. An item or scene effect that touches a single cell of a single block is private to it.
The others tie the blocks together and form the border. Any grouping gives the same answer; a good
one keeps blocks and border small, however many people take each list.
"""

import numpy as np
import pandas as pd

from ..stats.groups import NotEstimable
from .design import Codes, Coding, crossed, summing, unit_of

MOST_BORDER_EFFECTS = 5_000
MOST_BLOCK_ENTRIES = 30_000_000


class Layout:
    """Blocks are padded to one shape. A slot is a cell of a block, counted across all blocks."""

    def __init__(self, design: Coding, terms: tuple[str, ...], block: Codes | None = None) -> None:
        """`block` gives each trial's block, where a fuller table shows the lists better."""
        self.system = design.system
        participant, systems = design.codes["participant"], len(design.systems)
        cell = _cells(design)
        block = find_blocks(design) if block is None else crossed(block)
        row, column = _rank_within(block, participant), _rank_within(block, cell)
        blocks, rows, cells = int(block.max()) + 1, int(row.max()) + 1, int(column.max()) + 1

        # A participant's term that has an effect for each of their systems is their slope. The
        # effects of their other terms each load on several systems: system x effect.
        own = [term for term in terms if term.startswith("participant:")]
        finest = design.levels(design.finest("participant"))
        self.slope_term = next((term for term in own if design.levels(term) == finest), "")
        loading = ["participant", *(term for term in own if term != self.slope_term)]
        self.loads = {term: design.shared_by(term) for term in loading}
        effects = sum(shared.shape[1] for shared in self.loads.values())
        _limit(blocks * cells * max(rows * effects, cells), MOST_BLOCK_ENTRIES)

        self.shape = (blocks, rows, cells)
        self.slot = block * cells + column
        self.entry = (block * rows + row) * cells + column
        self.row_system = (block * rows + row) * systems + design.system
        self.sum_by_slot = summing(self.slot, blocks * cells)
        self.sum_by_row_system = summing(self.row_system, blocks * rows * systems)

        slots, trial = np.unique(self.slot, return_index=True)
        slot_system = np.zeros(blocks * cells, np.intp)
        slot_system[slots] = design.system[trial]
        self.slot_system = slot_system.reshape(blocks, cells)
        self.of_system = np.eye(systems)[self.slot_system]  # block x cell x system
        self.same_system = self.slot_system[:, :, None] == self.slot_system[:, None, :]

        # One link for each slot and term, to the effect that the slot has of that term.
        self.cell_terms = [term for term in terms if unit_of(term) != "participant"]
        levels = np.array([design.codes[term][trial] for term in self.cell_terms], np.intp)
        self.link_term = np.repeat(np.arange(len(self.cell_terms)), len(slots))
        self.link_slot = np.tile(slots, len(self.cell_terms))
        self.link_system = slot_system[self.link_slot]
        effect = crossed(levels.ravel() * len(terms) + self.link_term)
        self.is_private = np.bincount(effect)[effect] == 1

        # A block works with only those border effects that it touches, padded by a spare one.
        self.border_slot = self.link_slot[~self.is_private]
        self.border_effect = crossed(effect[~self.is_private])
        self.border_size = int(self.border_effect.max(initial=-1)) + 2
        _limit(self.border_size, MOST_BORDER_EFFECTS)
        border_block = self.border_slot // cells
        self.border_local = _rank_within(border_block, self.border_effect)
        self.local_size = int(self.border_local.max(initial=0)) + 1
        _limit(blocks * self.local_size**2, MOST_BLOCK_ENTRIES)
        self.local_column = border_block * self.local_size + self.border_local
        self.touched = np.full((blocks, self.local_size), self.border_size - 1)
        self.touched[border_block, self.border_local] = self.border_effect
        # A pair's place in the border's symmetric matrices, of which one triangle is kept.
        first, second = self.touched[:, :, None], self.touched[:, None, :]
        self.local_pairs = np.minimum(first, second) * self.border_size + np.maximum(first, second)


def _cells(design: Coding) -> Codes:
    return crossed(design.codes[design.finest("item")], design.codes["scene"])


def find_blocks(design: Coding) -> Codes:
    """Each trial's block. A participant joins the one with most of their cells, or starts one."""
    participant, cell = design.codes["participant"], _cells(design)
    counts = np.bincount(participant)
    cells_of = np.split(cell[np.argsort(participant, kind="stable")], np.cumsum(counts)[:-1])
    owner = np.zeros(cell.max() + 1, np.intp)  # blocks count from 1 here, and 0 is nobody's
    block, blocks = np.zeros(len(counts), np.intp), 0
    for person in np.argsort(-counts, kind="stable"):
        own = cells_of[person]
        shared = np.bincount(owner[own])
        shared[0] = 0
        if 2 * shared.max() > len(own):
            block[person] = shared.argmax()
        else:
            block[person] = blocks = blocks + 1
        owner[own[owner[own] == 0]] = block[person]
    # Without lists, the blocks overlap so much that one table of everything is smaller.
    widest = int(_rank_within(block[participant], cell).max()) + 1
    return block[participant] - 1 if blocks * widest**2 <= len(owner) ** 2 else 0 * participant


def _rank_within(group: Codes, member: Codes) -> Codes:
    """Number the distinct members of each group, from 0."""
    pair = crossed(group, member)
    return pair - pd.Series(pair).groupby(group).transform("min").to_numpy()


def _limit(size: int, most: int) -> None:
    if size > most:
        raise NotEstimable(
            "the design is too large for the mixed model, which takes a few thousand items at most."
        )
