"""Trials as displays, prompts and tasks, and presses inside a photograph."""

import json
from contextlib import suppress
from importlib import import_module

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("point_x", "point_y", "distance_px"):
        op.add_column("response", sa.Column(name, sa.Double()))
    for name in ("stage_width", "stage_height"):
        op.add_column("response", sa.Column(name, sa.Integer()))
    design = sa.table("design", sa.column("hash"), sa.column("body"), sa.column("sources", sa.JSON))
    connection = op.get_bind()
    upgrades = import_module("refexp.frozen.upgrades")  # Alembic loads this file by its path
    # The hash stays as it is: runs refer to it, and published reports carry it.
    for row in connection.execute(sa.select(design)).all():
        body = row.body
        with suppress(ValueError, LookupError, TypeError):  # whoever reads it reports the damage
            body = json.dumps(upgrades.design_to_0003(json.loads(body)))
        # These digests took in every picture of a folder, and would all seem to have changed.
        folders = {f"the files of {row.sources.get(name)}" for name in ("corpus", "pictures")}
        sources = {name: value for name, value in row.sources.items() if name not in folders}
        connection.execute(
            design.update().where(design.c.hash == row.hash).values(body=body, sources=sources)
        )
