"""Numbers as a results section prints them. A missing one is a dash."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

Format = Callable[[Any], str]
MISSING = "–"
ENDLESS = 1e12


def text(value: Any) -> str:
    return MISSING if pd.isna(value) else str(value)


class Words(dict[Any, str]):
    """A format that prints codes as words, such as `Words({True: "yes", False: "no"})`."""

    def __call__(self, code: Any) -> str:
        return self.get(code) or text(code)


def decimals(places: int) -> Format:
    def shown(value: Any) -> str:
        if pd.isna(value):
            return MISSING
        # With next to no degrees of freedom, an interval has no end worth printing.
        size = f"{value:z,.{places}f}" if abs(value) < ENDLESS else "-∞" if value < 0 else "∞"
        return size.replace("-", "−")

    return shown


whole = decimals(0)


def percent(share: Any) -> str:
    return MISSING if pd.isna(share) else f"{decimals(1)(100 * share)}%"


def points(difference: Any) -> str:
    """A difference between shares, in percentage points."""
    return decimals(1)(100 * difference)


def bounded(value: Any) -> str:
    """A number that cannot pass 1, such as r, has no leading zero."""
    return decimals(3)(value).replace("0.", ".")


def degrees(df: Any) -> str:
    """Degrees of freedom, with a decimal only where they are fractional."""
    return decimals(1)(df).removesuffix(".0").replace(",", "")


def p_value(p: Any) -> str:
    if p < 0.001:
        return "< .001"
    if p > 0.999:
        return "> .999"
    # Rounding must not hide on which side of .05 the value lies.
    return "< .05" if 0.0495 <= p < 0.05 else bounded(p)


def p_clause(p: float) -> str:
    """Such as "p = .012" or "p < .001"."""
    shown = p_value(p)
    return f"p {shown}" if shown[0] in "<>" else f"p = {shown}"


def f_clause(test: Mapping[str, Any] | pd.Series) -> str:
    """Such as "F(14, 2235) = 6.40, p < .001", from a row with df1, df2, f and p."""
    dfs = f"{degrees(test['df1'])}, {degrees(test['df2'])}"
    return f"F({dfs}) = {decimals(2)(test['f'])}, {p_clause(test['p'])}"


def count(number: int, noun: str) -> str:
    """Such as "1 trial" or "2,250 trials"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def extremes(shares: pd.Series) -> str:
    """Such as "from 96.2% (a) to 62.9% (c)"."""
    ranked = [f"{percent(share)} ({name})" for name, share in shares.sort_values().items()]
    return f"from {ranked[-1]} to {ranked[0]}"


def listing(names: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *rest, last = names
    return f"{', '.join(rest)} and {last}" if rest else last
