"""The mixed-model equations, solved by eliminating the effects from the finest to the coarsest.

The trials have covariance V = 1/weights + Z Z', where Z holds each random effect's scale. The order
is: participant by system, the participant's other effects, each block's private effects, the border
(see `layout`), and last the systems' own means. Arrays are indexed by block first, then by row,
cell or system. Where the layout has items as its rows, read "item" for "participant".
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, get_lapack_funcs
from scipy.sparse import csr_array

from ..stats.studentized import Floats
from .layout import Layout

(_invert_from_root,) = get_lapack_funcs(["potri"], dtype=np.float64)


class Posterior(NamedTuple):
    """The cell effects' posterior covariance K, and its products with a participant's weights."""

    cells: Floats  # K: block x cell x cell
    border: Floats  # between the cells' border effects and each of the border's: slot x local
    with_own: Floats  # of a cell with the weighted cells of its system: block x row x cell
    with_all: Floats  # of a cell with all weighted cells: block x row x effect x cell
    own_own: Floats  # these are summed over a system's cells: block x row x system
    own_all: Floats  # block x row x system x effect
    all_all: Floats  # block x row x effect x effect


class Solution(NamedTuple):
    coefficients: Floats  # of the fixed effects: coefficient x column
    fitted: Floats  # each trial's fixed and random effects, summed: trial x column


class Equations:
    """`scales` holds each term's standard deviation under each system.

    If `restricted`, as for REML, the determinant and its gradient allow for the systems' means
    being estimated too.
    """

    def __init__(
        self, layout: Layout, scales: dict[str, Floats], weights: Floats, restricted: bool = False
    ) -> None:
        self._layout, self._scales, self._weights = layout, scales, weights
        self._restricted = restricted
        self._eliminate_participants()
        self._eliminate_private()
        self._eliminate_border()

    @cached_property
    def log_determinant(self) -> float:
        """Of I + Z' diag(weights) Z, with a part from each elimination."""
        inverses = [self._row_variance, *([] if self._pass is None else [self._pass])]
        roots = [self._root, *([cholesky(self.information)] if self._restricted else [])]
        return float(
            sum(2 * np.log(root.diagonal()).sum() for root in roots)
            - sum(np.linalg.slogdet(inverse).logabsdet.sum() for inverse in inverses)
            - np.log(self._shrink).sum()
        )

    def estimate(self, weighted: Floats, fixed: Floats | None = None) -> Solution:
        """The effects, given responses that were multiplied by weights.

        `fixed` (system x coefficient) names the fixed effects to estimate along with the random.
        """
        layout = self._layout
        blocks, _, cells = layout.shape
        by_row = layout.sum_by_row_system @ weighted
        by_slot = layout.sum_by_slot @ weighted - self._meeting @ self._fit_participants(by_row)
        by_slot = self._passed(by_slot.reshape(blocks, cells, -1), back=True)
        flat = by_slot.reshape(blocks * cells, -1)
        shared = self._border @ self._solve_border(self._border.T @ flat)
        coefficients = flat[:0]
        if fixed is not None:
            left = self._left_of_systems @ fixed
            coefficients = np.linalg.solve(fixed.T @ self.information @ fixed, left.T @ flat)
            shared += left @ coefficients
        of_slot = self._passed(shared.reshape(by_slot.shape)) + self._private[..., None] * by_slot
        of_slot = of_slot.reshape(blocks * cells, -1)
        of_row = self._fit_participants(by_row - self._meeting.T @ of_slot)
        fitted = of_slot.take(layout.slot, axis=0)
        fitted += of_row.take(layout.row_system, axis=0)
        return Solution(coefficients.astype(float), fitted)

    def solve(self, columns: Floats, fixed: Floats | None = None) -> Floats:
        """The inverse of V times `columns`, or times what the `fixed` effects leave of them."""
        weights = self._weights[:, None]
        return weights * (columns - self.estimate(weights * columns, fixed).fitted)

    @cached_property
    def information(self) -> Floats:
        """The inverse covariance of the systems' means."""
        return self._on_systems.T @ self._left_of_systems

    @cached_property
    def _meeting(self) -> csr_array:
        """The weight of the trials that each slot has with each row and system."""
        by_slot = self._layout.sum_by_slot
        entries = self._weights[by_slot.indices], self._layout.row_system[by_slot.indices]
        return csr_array((*entries, by_slot.indptr), (self._private.size, self._shrink.size))

    @cached_property
    def _on_systems(self) -> Floats:
        """The cells' precision times the systems' indicators: slot x system."""
        return (self._outer @ self._layout.of_system).reshape(-1, len(self._slope))

    @cached_property
    def _taken_of_systems(self) -> Floats:
        """The border effects that a system's indicator would be taken for: effect x system."""
        return self._solve_border(self._border.T @ self._on_systems)

    @cached_property
    def _left_of_systems(self) -> Floats:
        """What the border leaves of each system's indicator: slot x system."""
        indicators = self._layout.of_system.reshape(self._on_systems.shape)
        return indicators - self._border @ self._taken_of_systems

    def _solve_border(self, columns: Floats) -> Floats:
        return cho_solve((self._root, True), columns, check_finite=False)

    def determinant_gradient(self, posterior: Posterior) -> dict[str, Floats]:
        """The derivative of `log_determinant` in each of the scales.

        For a term with columns Z, that is 2 trace(dZ' V^-1 Z). Each product with V^-1 is what the
        participants' effects leave of it, less what the cells' effects explain.
        """
        return self._participant_gradient(posterior) | self._cell_gradient(posterior)

    def _participant_gradient(self, posterior: Posterior) -> dict[str, Floats]:
        pull = self._kept[..., None] * self._loading @ self._row_variance
        cross = posterior.own_all - pull @ posterior.all_all
        own = self._kept * (1 - (pull * self._loading).sum(3)) - posterior.own_own
        own += (pull * (posterior.own_all + cross)).sum(3)
        by_effect = 2 * (pull - cross @ self._row_variance).sum((0, 1))
        found = {self._layout.slope_term: 2 * self._slope * own.sum((0, 1))}
        for term, shared in self._layout.loads.items():
            of_term, by_effect = np.hsplit(by_effect, [shared.shape[1]])
            found[term] = (of_term * shared).sum(1)
        return found

    def _cell_gradient(self, posterior: Posterior) -> dict[str, Floats]:
        layout = self._layout
        by_link = np.empty(len(layout.link_slot))
        shared = (self._outer @ posterior.border).reshape(-1, layout.local_size)
        by_link[~layout.is_private] = shared[layout.border_slot, layout.border_local]
        if self._pass is not None:
            explained = (self._inner @ posterior.cells * self._inner).sum(2)
            diagonal = np.einsum("bcc->bc", self._inner) - explained
            private = diagonal.ravel()[layout.link_slot] * self._link_scale
            by_link[layout.is_private] = private[layout.is_private]
        by_scale = np.zeros((len(layout.cell_terms), len(self._slope)))
        np.add.at(by_scale, (layout.link_term, layout.link_system), 2 * by_link)
        return dict(zip(layout.cell_terms, by_scale, strict=True))

    def leverages(self, posterior: Posterior) -> Floats:
        """The posterior variance of each trial's summed random effects."""
        layout = self._layout
        slope, left = self._slope**2, self._shrink[..., None] * self._loading
        pull, effects = left @ self._row_variance, left.shape[3]
        through_all = left + pull @ posterior.all_all + 2 * slope[:, None] * posterior.own_all
        by_row_system = slope * self._shrink + slope**2 * posterior.own_own
        by_row_system += (pull * through_all).sum(3)
        with_all = posterior.with_all.mT.reshape(-1, effects)[layout.entry]
        return (
            by_row_system.ravel()[layout.row_system]
            + np.einsum("bcc->bc", posterior.cells).ravel()[layout.slot]
            - 2 * slope[layout.system] * posterior.with_own.ravel()[layout.entry]
            - 2 * (pull.reshape(-1, effects)[layout.row_system] * with_all).sum(1)
        )

    def _eliminate_participants(self) -> None:
        """Leave `_inner`: the cells' precision, once participants' effects are allowed for."""
        layout = self._layout
        absent = np.zeros(layout.of_system.shape[2])
        self._loading = np.hstack(
            [self._scales.get(term, absent)[:, None] * on for term, on in layout.loads.items()]
        )
        self._slope = self._scales.get(layout.slope_term, absent)
        table = np.bincount(layout.entry, self._weights, int(np.prod(layout.shape)))
        table = table.reshape(layout.shape)
        totals = table @ layout.of_system
        # Per participant and system: the share of an effect, and the weight, that the slope leaves.
        self._shrink = 1 / (1 + self._slope**2 * totals)
        self._kept = totals * self._shrink
        # Per participant: the posterior covariance of their other effects, standardised.
        precision = self._loading.T * self._kept[:, :, None] @ self._loading
        precision += np.eye(precision.shape[2])
        self._row_variance = np.linalg.inv(precision)

        # The weights with which a cell acts on the participant's slope, and on those effects.
        self._own = table * (self._shrink @ layout.of_system.mT)
        self._all = self._own[:, :, None] * self._loading[layout.slot_system].mT[:, None]
        sloped = self._own * self._slope[layout.slot_system][:, None] ** 2
        self._inner = -sloped.mT @ table * layout.same_system
        stacked = (len(table), -1, table.shape[2])
        pulled = (self._row_variance @ self._all).reshape(stacked)
        self._inner -= pulled.mT @ self._all.reshape(stacked)
        np.einsum("bcc->bc", self._inner)[:] += table.sum(1)

    def _eliminate_private(self) -> None:
        """Leave `_outer`: the cells' precision, once their private effects are allowed for too."""
        layout = self._layout
        blocks, _, cells = layout.shape
        by_term = np.reshape(
            [self._scales[term] for term in layout.cell_terms], (-1, len(self._slope))
        )
        self._link_scale = by_term[layout.link_term, layout.link_system]
        variances = self._link_scale**2 * layout.is_private
        self._private = np.bincount(layout.link_slot, variances, blocks * cells).reshape(blocks, -1)
        self._pass, self._outer = None, self._inner  # see `_passed`
        if layout.is_private.any():
            self._pass = np.linalg.inv(np.eye(cells) + self._private[..., None] * self._inner)
            self._outer = self._inner @ self._pass

    def _eliminate_border(self) -> None:
        layout = self._layout
        blocks, _, cells = layout.shape
        size, slots = layout.border_size, blocks * cells
        scale = self._link_scale[~layout.is_private]
        self._border = csr_array((scale, (layout.border_slot, layout.border_effect)), (slots, size))
        self._local = csr_array(
            (scale, (layout.border_slot, layout.local_column)), (slots, blocks * layout.local_size)
        )
        local = _times(self._local.T, _times(self._local.T, self._outer).mT)
        precision = np.bincount(layout.local_pairs.ravel(), local.ravel(), size * size)
        diagonal = precision[:: size + 1] + 1
        precision /= 2  # off the diagonal, each pair was counted from both sides
        precision[:: size + 1] = diagonal
        self._root = cholesky(precision.reshape(size, size).T, lower=True, overwrite_a=True)

    def posterior(self) -> Posterior:
        """Too large to keep, so a caller passes it on to what needs it."""
        layout = self._layout
        lower = _invert_from_root(self._root, lower=True)[0]
        border = _times(self._local, lower.T.take(layout.local_pairs))
        cells = _times(self._local, border.mT)
        if self._restricted:
            left = self._left_of_systems.reshape(layout.of_system.shape)
            spread = left @ np.linalg.inv(self.information)
            cells += spread @ left.mT
            border -= spread @ self._taken_of_systems[layout.touched].mT
        if self._pass is not None:
            cells = self._pass @ (
                cells @ self._pass.mT + self._private[..., None] * np.eye(cells.shape[1])
            )
        with_own, with_all = self._own @ (cells * layout.same_system), _by_row(self._all, cells)
        return Posterior(
            cells,
            border,
            with_own,
            with_all,
            own_own=(with_own * self._own) @ layout.of_system,
            own_all=_by_row(with_all * self._own[:, :, None], layout.of_system).mT,
            all_all=with_all @ self._all.mT,
        )

    def _passed(self, by_slot: Floats, back: bool = False) -> Floats:
        """What is left of an effect on the cells, after their private effects have adjusted."""
        if self._pass is None:
            return by_slot
        return (self._pass.mT if back else self._pass) @ by_slot

    def _fit_participants(self, by_row: Floats) -> Floats:
        """Each row's effect under each system, if participants' effects were the only ones."""
        shrink = self._shrink[..., None]
        sums = shrink * by_row.reshape(*self._shrink.shape, -1)
        shared = self._loading @ self._row_variance @ (self._loading.T @ sums)
        return (self._slope[:, None] ** 2 * sums + shrink * shared).reshape(by_row.shape)


def _by_row(rows: Floats, matrices: Floats) -> Floats:
    """Multiply what each row of a block has by that block's matrix, in one product a block."""
    return (rows.reshape(len(rows), -1, rows.shape[-1]) @ matrices).reshape(*rows.shape[:-1], -1)


def _times(block_diagonal: csr_array, blocks: Floats) -> Floats:
    """Multiply each of `blocks` by its own block of a sparse matrix."""
    count, _, width = blocks.shape
    return (block_diagonal @ blocks.reshape(-1, width)).reshape(count, -1, width)
