"""Tables as LaTeX floats, which one-column and two-column papers both take."""

from collections.abc import Sequence

PREAMBLE = r"% Needs \usepackage{booktabs,graphicx}"
ROWS_PER_FLOAT = 40  # longtable fails in two columns, so a long table is a series of floats
MOST_WAITING = 8  # LaTeX can hold back only so many floats
COLUMN_WIDTH = 60  # characters; a wider table spans both columns
SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # these would extend a \\ before them
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": r"\textbar{}", "−": "$-$", "–": "--", "×": r"$\times$"}
    | {"η": r"$\eta$", "ρ": r"$\rho$", "χ": r"$\chi$", "ε": r"$\epsilon$", "²": "$^2$"}
    | {"₁": "$_1$", "₂": "$_2$", "∞": r"$\infty$", "\n": " ", "\r": " "}
)


def latex(
    caption: str, headings: Sequence[str], numeric: Sequence[bool], rows: Sequence[Sequence[str]]
) -> str:
    width = sum(max(map(len, column)) + 2 for column in zip(headings, *rows, strict=True))
    kind = "table*" if width > COLUMN_WIDTH else "table"
    alignment = "".join("r" if number else "l" for number in numeric)
    lines = []
    for part, start in enumerate(range(0, max(len(rows), 1), ROWS_PER_FLOAT), 1):
        heading = [rf"\caption{{{caption.translate(ESCAPES)}}}"]
        if start:
            heading = [r"\addtocounter{table}{-1}", r"\caption[]{(continued)}"]
        lines += [rf"\begin{{{kind}}}[tp]", r"\centering\small", *heading, r"\smallskip"]
        lines += [SHRINK_TO_FIT, rf"\begin{{tabular}}{{{alignment}}}"]
        lines += [r"\toprule", _line(headings), r"\midrule"]
        lines += map(_line, rows[start : start + ROWS_PER_FLOAT])
        lines += [r"\bottomrule", r"\end{tabular}}", rf"\end{{{kind}}}"]
        if part % MOST_WAITING == 0:
            lines.append(r"\clearpage")
    return "\n".join(lines) + "\n"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cell.translate(ESCAPES) for cell in cells) + r" \\"
