"""Whose runs an export or a report is of."""

from ...errors import InputError
from ..storage.designs import Pool
from ..storage.records import has_runs
from .folder import Study


def pool_to_read(study: Study, simulated: bool | None) -> Pool:
    """People and simulations are never mixed. By default: people, once anyone has responded."""
    wanted: dict[bool | None, tuple[Pool, ...]] = {
        None: ("human", "simulated"),
        False: ("human",),
        True: ("simulated",),
    }
    for pool in wanted[simulated]:
        if has_runs(study.db, pool):
            return pool
    kind = {None: "", False: " from people", True: " from simulated participants"}[simulated]
    raise InputError(
        f"{study.folder}: no responses{kind} yet. `refexp simulate` rehearses a study."
    )
