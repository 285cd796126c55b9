"""What the evaluation and curves reports both say."""

from collections.abc import Sequence

from ..render.numbers import listing


def mark(synthetic: Sequence[str]) -> str:
    """What every table and figure carries when these corpora have synthetic speakers."""
    return f"Synthetic speakers in {listing(synthetic)}" if synthetic else ""


def provenance(
    synthetic: Sequence[str], informed: Sequence[str], copying: Sequence[str] = ()
) -> list[str]:
    """What a reader must know before comparing any two scores."""
    return [
        *(
            f"The references in {name} are by synthetic speakers, and say nothing about people."
            for name in synthetic
        ),
        *(
            f"{name} uses information that the other systems lack: the instruction condition, and "
            "the speaker's own training descriptions."
            for name in informed
        ),
        *(f"{name} repeats the references that it is scored against." for name in copying),
    ]
