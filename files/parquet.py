"""Parquet files, as Hugging Face keeps data sets: rows of values, with their pictures inside."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError
from .limits import MEGABYTE
from .members import MOST_FILE_BYTES
from .zips import open_zip, portable, zip_at

SUFFIX = ".parquet"
IMAGE = "image"
EMBEDDED = re.compile(r"(.+\.parquet), row (\d+)", re.IGNORECASE)
MOST_ROWS = 2_000_000
MOST_VALUE_BYTES = 1000 * MEGABYTE  # unpacked, pictures aside
PICTURES_AT_ONCE = 32


def embedded_name(file: str, row: int) -> str:
    """What a corpus calls the picture in a row, which is counted from 1."""
    return f"{file}, row {row}"


def is_embedded(name: str) -> bool:
    return bool(EMBEDDED.fullmatch(name))


def read_rows(path: Path) -> list[dict[str, Any]]:
    """Every row, without its picture."""
    with _opened(path) as file:
        if IMAGE not in (names := file.schema_arrow.names):
            raise InputError(f"{path}: no column '{IMAGE}'. It has {', '.join(names[:20])}.")
        others = [name for name in names if name != IMAGE]
        if file.metadata.num_rows > MOST_ROWS or _unpacked_size(file, others) > MOST_VALUE_BYTES:
            raise InputError(
                f"{path}: over the limit of {MOST_ROWS:,} rows, or of "
                f"{MOST_VALUE_BYTES // MEGABYTE:,} MB beside its pictures."
            )
        return file.read(others).to_pylist()


def _unpacked_size(file: Any, names: list[str]) -> int:
    # Asked for the size of a damaged column, pyarrow ends the process. A scan raises an error.
    file.scan_contents(names)
    paths = (file.schema.column(at).path for at in range(file.metadata.num_columns))
    wanted = [at for at, path in enumerate(paths) if path.partition(".")[0] in names]
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    parts = (group.column(at) for group in groups for at in wanted)
    return sum(max(part.total_uncompressed_size, 8 * part.num_values) for part in parts)


def embedded_pictures(folder: Path, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each name with its picture. Only the groups of rows that hold them are read."""
    wanted = defaultdict[str, dict[int, str]](dict)
    for found in filter(None, map(EMBEDDED.fullmatch, names)):
        wanted[found[1]][int(found[2])] = found[0]
    for name, rows in wanted.items():
        with _opened(path := folder / portable(name).name) as file:
            for row, cell in _cells(file, rows):
                data = cell.get("bytes") if isinstance(cell, dict) else cell
                if not isinstance(data, bytes) or len(data) > MOST_FILE_BYTES:
                    limit = MOST_FILE_BYTES // MEGABYTE
                    raise InputError(f"{path}, row {row}: holds no picture of up to {limit} MB.")
                yield rows[row], data


def _cells(file: Any, rows: Iterable[int]) -> Iterator[tuple[int, Any]]:
    first = 1
    for group in range(file.num_row_groups):
        start, first = first, first + file.metadata.row_group(group).num_rows
        if not any(start <= row < first for row in rows):
            continue
        for batch in file.iter_batches(PICTURES_AT_ONCE, [group], [IMAGE]):
            here = (row for row in range(start, start + len(batch)) if row in rows)
            yield from ((row, batch[IMAGE][row - start].as_py()) for row in here)
            start += len(batch)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{path}: reading parquet needs pyarrow: pip install pyarrow") from None
    try:
        with ExitStack() as held:
            source: Any = path
            if package := zip_at(path.parent):
                source = held.enter_context(held.enter_context(open_zip(package)).open(path))
            yield held.enter_context(pyarrow.parquet.ParquetFile(source))
    except (pyarrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError(f"{path}: cannot be read as parquet ({error}).") from None
