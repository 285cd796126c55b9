"""A report compares the cells of a design, which its sections find in the column `system`."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from ....errors import InputError
from ....frozen.factors import cell_name, noun_for
from ...columns import factor_column
from ...render.numbers import text
from ...render.page import Block
from ...render.tables import Table


@dataclass(frozen=True)
class Cells:
    factors: tuple[str, ...]
    levels: dict[str, tuple[str, ...]]  # of each cell, by its name
    by: str | None = None  # the factor for whose levels results are always given

    @classmethod
    def name(
        cls, tidy: pd.DataFrame, factors: tuple[str, ...], by: bool
    ) -> tuple[Self, pd.DataFrame]:
        """The cells, and the trials with theirs. With `by`, the last factor splits the results."""
        groups = tidy.groupby([factor_column(name) for name in factors], observed=True)
        levels = {cell_name(row): tuple(row) for row in groups.size().index.to_frame().to_numpy()}
        if by:
            values = tidy.groupby("item", observed=True)[factor_column(factors[-1])].nunique()
            if values.max() > 1:
                raise InputError(
                    f"--by takes a property of items, but {factors[-1]} differs within the item "
                    f"{values.idxmax()}. Cross it with --factors."
                )
        named = tidy.assign(
            system=pd.Categorical.from_codes(groups.ngroup(), pd.Index([*levels], dtype=object))
        )
        return cls(factors, levels, factors[-1] if by else None), named

    @property
    def noun(self) -> str:
        return noun_for(self.factors)

    @property
    def term(self) -> str:
        """What a one-way test of the cells is of. The cells of `a` and `b` are not `a:b`."""
        return self.factors[0] if len(self.factors) == 1 else self.noun

    def for_model(self, trials: pd.DataFrame, measure: str) -> pd.DataFrame:
        """What a model reads, with a column for each factor."""
        levels = {name: self._of(trials["system"], name) for name in self.factors}
        return trials.filter(["participant", "item", "scene", measure]).assign(**levels)

    def spelt_out(self, block: Block) -> Block:
        """A table of cells gets a column for each factor in place of `system`."""
        if not isinstance(block, Table) or "system" not in block.frame or self.noun == "system":
            return block
        frame, shown = block.frame.copy(), {}
        at = frame.columns.to_list().index("system")
        cells = frame.pop("system").astype("category")
        for name in reversed(self.factors):
            column = f"factor_{name}" if name in (*frame, "data") else name
            frame.insert(at, column, self._of(cells, name))
            shown = {column: (name[:1].upper() + name[1:], text)} | shown
        others = {name: how for name, how in block.shown.items() if name != "system"}
        return replace(block, frame=frame, shown=shown | others)

    def _of(self, cells: pd.Series, factor: str) -> pd.Series:
        at = self.factors.index(factor)
        own = [self.levels[name][at] for name in cells.cat.categories]
        levels = pd.Categorical(own, list(dict.fromkeys(own)))
        return pd.Series(levels.take(cells.cat.codes.to_numpy()), cells.index)
