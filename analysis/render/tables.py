"""A table of results: exact in CSV, rounded on the page and in LaTeX."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ...files.output import write_csv
from .latex import PREAMBLE, latex
from .numbers import Format, Words, bounded, decimals, degrees, p_value, text, whole

ROWS_AT_ONCE = 10_000

Columns = dict[str, tuple[str, Format]]

# How every report shows an ANOVA: a single test, and a table of terms.
F_COLUMNS: Columns = {
    "df1": ("df₁", degrees),
    "df2": ("df₂", degrees),
    "f": ("F", decimals(2)),
    "p": ("p", p_value),
    "partial_eta2": ("Partial η²", bounded),
}
TERM_COLUMNS = {"term": ("Term", text), **F_COLUMNS}


@dataclass(frozen=True)
class Table:
    """`shown` gives the (heading, format) of the columns to print; the CSV holds all of `frame`.

    Tables with one `name` share their files. A `folded` one opens on a click.
    """

    name: str
    caption: str
    frame: pd.DataFrame
    shown: Mapping[str, tuple[str, Format]]
    folded: bool = False

    def headings(self) -> list[str]:
        return [heading for heading, _ in self.shown.values()]

    def numeric(self) -> list[bool]:
        return [not (style is text or isinstance(style, Words)) for _, style in self.shown.values()]

    def cells(self, most: int | None = None) -> list[tuple[str, ...]]:
        rows = self.frame.iloc[:most]
        columns = [map(style, rows[name]) for name, (_, style) in self.shown.items()]
        return list(zip(*columns, strict=True))


def frame_rows(frame: pd.DataFrame) -> Iterator[Iterable[object]]:
    """A DataFrame's rows, with empty cells for whatever is missing."""
    for at in range(0, len(frame), ROWS_AT_ONCE):
        part = frame.iloc[at : at + ROWS_AT_ONCE]
        yield from np.where(part.isna(), "", part.astype(object)).tolist()


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    write_csv(path, frame.columns.to_list(), frame_rows(frame))


def write_tables(tables: Sequence[Table], folder: Path, mark: str = "") -> None:
    """Write NAME.csv and NAME.tex. A `mark` goes in a last column, `data`, and in the caption."""
    for name in dict.fromkeys(table.name for table in tables):
        parts = [table for table in tables if table.name == name]
        frame = pd.concat([part.frame for part in parts], ignore_index=True)
        # Twelve digits leave out the noise that depends on the machine and the order of the rows.
        for column in frame.select_dtypes("float"):
            frame[column] = [float(f"{value:.12g}") for value in frame[column].astype(float)]
        write_frame(folder / f"{name}.csv", frame.assign(data=mark) if mark else frame)
        source = [PREAMBLE]
        for part in parts:
            caption = f"{part.caption} {mark}." if mark else part.caption
            source.append(latex(caption, part.headings(), part.numeric(), part.cells()))
        (folder / f"{name}.tex").write_text("\n".join(source), encoding="utf-8", newline="\n")


def partial_counts(shown: Columns, frame: pd.DataFrame) -> Columns:
    """`shown`, with the count NAME_items after each score NAME that rests on only some `items`."""
    columns: Columns = {}
    for name, column in shown.items():
        columns[name], counted = column, f"{name}_items"
        if counted in frame and ((frame[counted] > 0) & (frame[counted] < frame["items"])).any():
            columns[counted] = ("of items", whole)
    return columns
