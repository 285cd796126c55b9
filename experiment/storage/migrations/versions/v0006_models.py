"""Models' answers. A stored design gains only a field that has a default, and stays as it is."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "model_answer",
        sa.Column("listener", sa.Text, primary_key=True),
        sa.Column("trial", sa.Text, primary_key=True),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("choice", sa.Integer),
        sa.Column("point_x", sa.Double),
        sa.Column("point_y", sa.Double),
        sa.Column("model", sa.Text),
        sa.Column("prompt", sa.Text),
        sa.Column("reply", sa.Text),
    )
