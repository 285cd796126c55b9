"""What reports say of data that are not wholly people's work."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..render.numbers import listing

MARKS = {  # column: (the mark on every table and figure, the warning on the page)
    "simulated": (
        "Simulated participants",
        "No person took part. These trials were simulated, to rehearse the design and the "
        "analysis, so the results say nothing about people.",
    ),
    "synthetic_references": (
        "Synthetic references",
        "Dice and MASI were scored against a synthetic speaker, so they do not measure likeness "
        "to what people say. Any phrases of `human` and `human-words` are that speaker's too.",
    ),
    "unconfirmed_references": (
        "Unconfirmed annotations",
        "What systems learned, and their Dice and MASI, rest on annotations that a program "
        "proposed and nobody has confirmed.",
    ),
}


class Origins(NamedTuple):
    """The corpora whose references are not wholly people's work."""

    synthetic: Sequence[str]  # no person made the references
    unconfirmed: Mapping[str, int]  # so many annotations are a program's, and unchecked

    @property
    def mark(self) -> str:
        """What every table and figure carries."""
        kinds = {"synthetic speakers": self.synthetic, "unconfirmed annotations": self.unconfirmed}
        mark = "; ".join(f"{kind} in {listing([*names])}" for kind, names in kinds.items() if names)
        return mark[:1].upper() + mark[1:]


def provenance(origins: Origins, informed: Sequence[str], copying: Sequence[str] = ()) -> list[str]:
    """What a reader must know before comparing any two scores."""
    return [
        *(
            f"The references in {name} are by synthetic speakers, and say nothing about people."
            for name in origins.synthetic
        ),
        *(
            f"These results rest on {count:,} annotation(s) in {name} that a program proposed and "
            "nobody has confirmed."
            for name, count in origins.unconfirmed.items()
        ),
        *(
            f"{name} uses information that the other systems lack: the instruction condition, and "
            "the speaker's own training descriptions."
            for name in informed
        ),
        *(f"{name} repeats the references that it is scored against." for name in copying),
    ]
