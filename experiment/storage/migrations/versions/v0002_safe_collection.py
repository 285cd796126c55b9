"""What keeps a live study safe: its home, recruitment, console logins, devices and barred ids."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("study", sa.Column("home", sa.Text()))
    op.add_column("study", sa.Column("recruitment", sa.JSON(none_as_null=True)))
    op.add_column("run", sa.Column("spare_key_hash", sa.Text()))
    op.add_column("run", sa.Column("devices", sa.JSON(none_as_null=True)))
    op.add_column("run", sa.Column("recruiter_status", sa.Text()))
    op.create_index("run_by_spare_key", "run", ["spare_key_hash"])
    op.create_table(
        "login",
        sa.Column("token_hash", sa.Text(), primary_key=True),
        sa.Column("expires_at", sa.Double(), nullable=False),
    )
    op.create_table("barred", sa.Column("id_hash", sa.Text(), primary_key=True))
