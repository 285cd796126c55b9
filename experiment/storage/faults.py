"""What can go wrong with a database, in words that name the fix."""

import sqlite3

from ...errors import InputError

DAMAGED = ". The file is damaged: restore a backup with `refexp restore`."
BY_SQLITE_CODE = {  # the primary result code
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_FULL: ". Make room on that disk.",
    sqlite3.SQLITE_IOERR: ". See whether that disk is full.",
    sqlite3.SQLITE_READONLY: ". Its folder and the files beside it must be writable too.",
}
BY_SQLSTATE = {
    "3F000": ". Make the schema that the URL names, with CREATE SCHEMA name AUTHORIZATION role. "
    "If it exists, this role needs: GRANT USAGE, CREATE ON SCHEMA name TO role.",
    "42501": ". This role must be able to make and own the study's tables. Have the database's "
    "owner run: GRANT USAGE, CREATE ON SCHEMA public TO role (or on the schema in the URL).",
}
POOLER_REFUSAL = "unsupported startup parameter"  # a failed connection has no SQLSTATE
POOLER_ADVICE = (
    ". PgBouncer passes on no options. Take them out of the URL, and choose the schema with: "
    "ALTER ROLE role SET search_path = name."
)


class StorageError(InputError):
    """The database could not be reached or written, so nothing may be acknowledged."""


class DamagedError(StorageError):
    """What the database holds cannot be trusted. Trying again will not help."""


def explained(name: str, error: BaseException | None) -> StorageError:
    """A driver's error about the database `name`."""
    cause = str(error).strip().partition("\nLINE ")[0]
    advice = (
        BY_SQLITE_CODE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        or BY_SQLSTATE.get(getattr(error, "sqlstate", ""))
        or (POOLER_ADVICE if POOLER_REFUSAL in cause else "")
    )
    return (DamagedError if advice == DAMAGED else StorageError)(f"{name}: {cause}{advice}")
