"""Which factors a study crosses, from what its settings ask for and its materials offer."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, permutations
from math import inf, prod

from pydantic import BaseModel

from ...analysis.columns import factor_names
from ...errors import InputError, suggest
from ...files.names import column_key
from ...frozen.design import INSTRUCTIONS
from ...frozen.factors import MOST_CELLS, Factor, crossing
from ...generation.scene import Item, without_location
from ..settings.model import Settings
from .stimuli import SPOKEN, WRITTEN, Stimulus

Levels = Mapping[str, str]


class Offer(BaseModel):
    """What some materials can be crossed by. The designer has this without loading them."""

    optional: list[Factor] = []
    sheet: list[Factor] = []  # its columns
    sheet_items: list[dict[str, str]] = []  # for each main one, its levels between items
    sizes: dict[str, dict[str, int]] = {}  # by property, how many items have each value
    is_worded: bool = False  # the sheet has the phrases, so that no system is asked

    def optional_for(self, settings: Settings) -> list[Factor]:
        """A phrase's language and modality are not ours to choose where people write it."""
        return [one for one in self.optional if one.kind == "items" or not settings.is_describing]

    def strata(self, factors: Sequence[Factor], items: int) -> list[dict[str, str]]:
        """Each main item's levels between items. Without a sheet they come in proportion to the
        corpus's, taking two properties to be unrelated."""
        if self.sheet_items:
            return self.sheet_items
        cells = crossing([one for one in factors if one.kind == "items"])
        sizes = (prod(self.sizes[name][level] for name, level in cell.items()) for cell in cells)
        ends = list(accumulate(sizes))
        return [cells[bisect(ends, at * ends[-1] // items)] for at in range(items)]

    def most_items(self, factors: Sequence[Factor]) -> float:
        """No more items than these have one of the chosen levels of each property."""
        split = (one for one in factors if one.name in self.sizes and one.kind == "items")
        return min((sum(self.sizes[f.name][n] for n in f.levels) for f in split), default=inf)

    def chosen(self, settings: Settings) -> list[Factor]:
        """In the order of a trial's levels. Raises `InputError`."""
        factors = list(self.sheet)
        groups = Factor(name=INSTRUCTIONS, levels=settings.procedure.instructions, kind="people")
        if settings.is_describing:
            groups = groups.model_copy(update={"levels": groups.levels or ["same"]})
        elif not self.is_worded:
            if any(one.name == "system" for one in factors):
                raise InputError("The sheet has a column system, but no phrases for its systems.")
            if not settings.systems:
                raise InputError("The sheet has no phrases. Add them, or choose systems.")
            factors.insert(0, Factor(name="system", levels=settings.systems))
        elif not factors:
            factors.append(Factor(name="system", levels=["sheet"]))
        if groups.levels:
            factors.insert(0 if settings.is_describing else len(factors), groups)
        offered = self.optional_for(settings)
        for name, levels in settings.design.asked_factors.items():
            if not any(_same(name, one.name) for one in factors):
                factors.append(_restricted(_named(name, offered, "design.factors"), levels))
        for name in settings.design.between_people:
            factor = _named(name, factors, "design.between_people")
            if factor.kind == "items":
                raise InputError(
                    f"{factor.name} cannot be between people: each item has only one level of it."
                )
            factors[factors.index(factor)] = factor.model_copy(update={"kind": "people"})
        factor_names([one.name for one in factors if len(one.levels) > 1])
        if excess := _excess(factors):
            raise InputError(excess)
        return factors


def offer_of(items: Sequence[Item], sheet: Sequence[Stimulus], languages: list[str]) -> Offer:
    """Without a sheet, the `items`' properties are on offer too."""
    main = [one for one in sheet if one.role == "main"]
    is_worded = any(one.said for one in main)
    optional = [Factor(name="modality", levels=[WRITTEN, SPOKEN])]
    if languages and not is_worded:
        optional.insert(0, Factor(name="language", levels=languages))
    values = defaultdict[str, Counter[str]](Counter)
    for name, value in (pair for item in items for pair in properties_of(item).items()):
        values[name][value] += 1
    optional += [
        Factor(name=name, levels=sorted(found), kind="items")
        for name, found in sorted(values.items())
        if len(found) > 1 and not (sheet or any(_same(name, one.name) for one in optional))
    ]
    columns = [_column(name, main) for name in (main[0].levels if main else ())]
    firsts = {one.name: one for one in main}.values()
    return Offer(
        optional=optional,
        sheet=columns,
        sheet_items=[between_items(one.levels, columns) for one in firsts],
        sizes={one.name: values[one.name] for one in optional if one.kind == "items"},
        is_worded=is_worded,
    )


def properties_of(item: Item) -> dict[str, str]:
    """The target's attributes, the researcher's own columns, and the corpus's own groupings."""
    found = dict(sorted(without_location(item.scene.target.properties))) | dict(item.columns)
    found |= {"domain": item.scene.domain, "condition": item.condition, "split": item.split}
    return {name: value for name, value in found.items() if value}


def between_items(levels: Levels, factors: Sequence[Factor]) -> dict[str, str]:
    return {one.name: levels.get(one.name, "") for one in factors if one.kind == "items"}


def in_words(levels: Levels) -> str:
    return ", ".join(f"{name} = {level}" for name, level in levels.items())


def gaps(factors: Sequence[Factor], cells: Sequence[Levels], what: str) -> Iterator[str]:
    """What keeps these `cells` from being a full crossing. `what` has them."""
    if excess := _excess(factors):
        yield excess
        return
    names = [one.name for one in factors]
    found = {tuple(cell[name] for name in names) for cell in cells}
    for first, second in permutations(range(len(names)), 2):
        pairs = {(cell[first], cell[second]) for cell in found}
        if len(pairs) == len({one for one, _ in pairs}) and len({other for _, other in pairs}) > 1:
            a, b = names[first], names[second]
            yield (
                f"{a} and {b} are confounded: each level of {a} comes with only one of {b}, so "
                "their effects cannot be told apart."
            )
            return
    for cell in crossing(factors):
        if tuple(cell.values()) not in found:
            yield f"The cell {in_words(cell)} is empty: no {what} has it."


def lacking_rows(factors: Sequence[Factor], main: Sequence[Stimulus]) -> Iterator[str]:
    """Every item needs a row for each cell of the factors that are not between items."""
    varying = [one for one in factors if one.kind != "items"]
    rows = {(one.name, *(one.levels[factor.name] for factor in varying)) for one in main}
    for name in dict.fromkeys(one.name for one in main):
        if empty := [cell for cell in crossing(varying) if (name, *cell.values()) not in rows]:
            others = f", nor for {len(empty) - 1} other cell(s)" * (len(empty) > 1)
            yield f"The item {name} has no row for {in_words(empty[0])}{others}."


def _excess(factors: Sequence[Factor]) -> str:
    cells, names = prod(len(one.levels) for one in factors), " by ".join(f.name for f in factors)
    return f"{names} has {cells:,} cells, where {MOST_CELLS} is the limit." * (cells > MOST_CELLS)


def _column(name: str, main: Sequence[Stimulus]) -> Factor:
    levels = list(dict.fromkeys(one.levels[name] for one in main))
    is_fixed = len({(one.name, one.levels[name]) for one in main}) == len({o.name for o in main})
    return Factor(name=name, levels=levels, kind="items" if is_fixed and levels[1:] else "within")


def _named(name: str, factors: Sequence[Factor], setting: str) -> Factor:
    if found := [one for one in factors if _same(name, one.name)]:
        return found[0]
    known = [one.name for one in factors]
    hint = suggest(name, known) or f" There are {', '.join(known[:30])}."
    raise InputError(f"{setting}: there is no factor '{name}'.{hint}")


def _restricted(factor: Factor, wanted: Sequence[str]) -> Factor:
    known = {level.casefold(): level for level in factor.levels}
    if unknown := [level for level in wanted if level.casefold() not in known]:
        raise InputError(
            f"design.factors: {factor.name} has no level '{unknown[0]}'. "
            f"It has {', '.join(factor.levels[:30])}."
        )
    levels = list(dict.fromkeys(known[level.casefold()] for level in wanted))
    return factor.model_copy(update={"levels": levels or factor.levels})


def _same(first: str, second: str) -> bool:
    return column_key(first) == column_key(second)
