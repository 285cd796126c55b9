"""What the evaluation and curves reports need to say about how they were made."""

from collections.abc import Iterable

from ...analysis.reports.wording import Origins
from ...generation.algorithms.learned import Adaptive
from ...generation.filters import Filters
from ...generation.scene import Corpus


def informed(names: Iterable[str]) -> list[str]:
    """The systems that know more than the scene, such as `adaptive` and `adaptive@50`."""
    return [name for name in names if name.partition("@")[0] == Adaptive.name]


def origins(*corpora: Corpus | None) -> Origins:
    given = [corpus for corpus in corpora if corpus]
    return Origins(
        list(dict.fromkeys(corpus.name for corpus in given if corpus.synthetic)),
        {corpus.name: count for corpus in given if (count := corpus.unconfirmed)},
    )


def origin_columns(of: Origins) -> dict[str, bool]:
    """For a table of scores."""
    return {
        "synthetic_references": bool(of.synthetic),
        "unconfirmed_references": bool(of.unconfirmed),
    }


def filters_in_words(filters: Filters) -> str:
    """Such as "; condition -LOC only; without location", to follow a description of the split."""
    kept = filters.wanted.items()
    clauses = [f"; {kind} {' or '.join(values)} only" for kind, values in kept]
    return "".join(clauses) + ("" if filters.location else "; without location")
