"""Files inside a backup, as an SQLite archive: `sqlite3 BACKUP -Ax` also gets them out."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path

import sqlalchemy as sa

from .database import Database

FILES_AT_ONCE = 200

# No part of the schema, since a study's own database never has it.
archive = sa.Table(
    "sqlar",
    sa.MetaData(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("mode", sa.Integer),
    sa.Column("mtime", sa.Integer),
    sa.Column("sz", sa.Integer),  # of the file. If `data` is as long, it is not compressed
    sa.Column("data", sa.LargeBinary),
)


def pack(target: sa.Connection, folder: Path, files: Iterable[Path]) -> None:
    archive.create(target)
    for some in batched(files, FILES_AT_ONCE, strict=False):
        target.execute(archive.insert(), [_row(folder, file) for file in some])


def _row(folder: Path, file: Path) -> dict[str, object]:
    stat, data = file.stat(), file.read_bytes()
    return {
        "name": file.relative_to(folder).as_posix(),
        "mode": stat.st_mode,
        "mtime": int(stat.st_mtime),
        "sz": len(data),
        "data": min(data, zlib.compress(data), key=len),
    }


def packed_files(backup: Database) -> Iterator[tuple[str, int, bytes]]:
    """Each one's name, time and content. Raises `zlib.error` for one that is damaged."""
    with backup.reading() as connection:
        if sa.inspect(connection).has_table(archive.name):  # earlier releases packed none
            for name, _, time, size, data in connection.execute(sa.select(archive)):
                yield name, time, data if len(data) == size else zlib.decompress(data)
