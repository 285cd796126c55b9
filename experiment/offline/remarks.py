"""What the evaluation and curves reports need to say about how they were made."""

from collections.abc import Iterable

from ...generation.algorithms.learned import Adaptive
from ...generation.filters import Filters
from ...generation.scene import Corpus


def informed(names: Iterable[str]) -> list[str]:
    """The systems that know more than the scene, such as `adaptive` and `adaptive@50`."""
    return [name for name in names if name.partition("@")[0] == Adaptive.name]


def synthetic(*corpora: Corpus | None) -> list[str]:
    """The names of the corpora whose references no person made."""
    return list(dict.fromkeys(corpus.name for corpus in corpora if corpus and corpus.synthetic))


def filters_in_words(filters: Filters) -> str:
    """Such as "; condition -LOC only; without location", to follow a description of the split."""
    kept = filters.wanted.items()
    clauses = [f"; {kind} {' or '.join(values)} only" for kind, values in kept]
    return "".join(clauses) + ("" if filters.location else "; without location")
