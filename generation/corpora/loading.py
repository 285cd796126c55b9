"""Loading a corpus, in whichever format it is."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..filters import Filters
from ..scene import Corpus
from .materials.folder import is_materials
from .materials.reading import read_materials
from .photographs.coco import read_coco
from .photographs.parquet import read_parquet
from .photographs.regions import read_regions
from .synthetic import BUILTIN, synthetic_corpus
from .tuna_download import read_tuna

# Each gives None for a path that is not in its format. What none of them takes is TUNA's.
READERS: tuple[Callable[[Path], Corpus | None], ...] = (
    lambda path: read_materials(path) if is_materials(path) else None,
    read_regions,
    read_parquet,
    read_coco,
)


def load_corpus(source: Path | str | None = None, *, seed: int = 1, split: str = "") -> Corpus:
    """Read TUNA, own materials, COCO, RefCOCO, parquet files or a sheet of regions.

    None or "builtin" gives the synthetic corpus that `seed` generates. With `split`, only the items
    of that split of the corpus are kept.
    """
    if source is None or str(source) == BUILTIN:
        corpus = synthetic_corpus(seed)
    else:
        with _without_collection():
            found = filter(None, (read(Path(source)) for read in READERS))
            corpus = next(found, None) or read_tuna(Path(source))
    return Filters(splits=[split]).apply(corpus) if split else corpus


@contextmanager
def _without_collection() -> Iterator[None]:
    """A corpus is a million objects and no garbage. Looking for some would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
