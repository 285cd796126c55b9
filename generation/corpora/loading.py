"""Loading a corpus, in whichever format it is."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...errors import InputError
from ...files.members import zipped_under
from ...files.parquet import SUFFIX as PARQUET
from ..filters import Filters
from ..scene import Corpus
from .materials.folder import REGIONS, REQUIRED_SHEETS, holds_materials, sheet_name
from .materials.reading import read_materials
from .photographs.coco import read_coco
from .photographs.parquet import read_parquet
from .photographs.regions import read_regions
from .synthetic import BUILTIN, synthetic_corpus
from .tuna_download import read_tuna

# Each gives None for a path that is not in its format. What none of them takes is TUNA's.
READERS: tuple[Callable[[Path], Corpus | None], ...] = (
    lambda path: read_materials(path) if holds_materials(path) else None,
    read_regions,
    read_parquet,
    read_coco,
)


def load_corpus(source: Path | str | None = None, *, seed: int = 1, split: str = "") -> Corpus:
    """Read TUNA, own materials, COCO, RefCOCO, parquet files or a sheet of regions, zipped or not.

    None or "builtin" gives the synthetic corpus that `seed` generates. With `split`, only the items
    of that split of the corpus are kept.
    """
    if source is None or str(source) == BUILTIN:
        corpus = synthetic_corpus(seed)
    else:
        with _without_collection():
            path = _unwrapped(Path(source))
            corpus = next(filter(None, (read(path) for read in READERS)), None) or read_tuna(path)
    return Filters(splits=[split]).apply(corpus) if split else corpus


def _unwrapped(path: Path) -> Path:
    """A zip's folder of sheets or of parquet files, if it has one: people zip the folder itself."""
    homes = {
        file.parent.parent if file.parent.name == "data" and is_parquet else file.parent
        for file in zipped_under(path)
        if (is_parquet := file.suffix.lower() == PARQUET)
        or sheet_name(file) in (*REQUIRED_SHEETS, REGIONS)
    }
    first, *others = sorted(homes or [path], key=lambda home: (len(home.parts), home))
    if others and len(others[0].parts) == len(first.parts):
        raise InputError(f"{path}: holds several corpora. Name one, such as {first}.")
    return first


@contextmanager
def _without_collection() -> Iterator[None]:
    """A corpus is a million objects and no garbage. Looking for some would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
        gc.freeze()  # these two count it as old, or it would soon be looked through twice
        gc.unfreeze()
    finally:
        if was_on:
            gc.enable()
