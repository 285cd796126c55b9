"""Typed descriptions. A stored design gains only fields that have defaults, and stays as it is."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("response", sa.Column("text", sa.Text))
    op.add_column("response", sa.Column("first_key_ms", sa.Double))
