"""Designs with any factors, and ratings after an answer."""

import json
from contextlib import suppress
from importlib import import_module

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("response", sa.Column("ratings", sa.JSON(none_as_null=True)))
    design = sa.table("design", sa.column("hash"), sa.column("body"))
    connection = op.get_bind()
    upgrades = import_module("refexp.frozen.upgrades")  # Alembic loads this file by its path
    for row in connection.execute(sa.select(design)).all():
        with suppress(ValueError, LookupError, TypeError):  # whoever reads it reports the damage
            body = json.dumps(upgrades.design_to_0004(json.loads(row.body)))
            connection.execute(design.update().where(design.c.hash == row.hash).values(body=body))
