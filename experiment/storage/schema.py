"""The tables. A change here needs a migration in `migrations/versions` and a new `FORMAT`."""

import sqlalchemy as sa

from ...frozen.base import FORMAT

REVISION = FORMAT

metadata = sa.MetaData()

study = sa.Table(
    "study",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),  # one row
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("repeats", sa.Integer, nullable=False),
    sa.Column("design_hash", sa.Text),
    sa.Column("consent_version", sa.Text),
    sa.Column("launched_at", sa.Double),
    sa.Column("secret", sa.Text, nullable=False),
    sa.Column("password_hash", sa.Text),
    sa.Column("home", sa.Text),  # by which this database knows the study's folder
    sa.Column("recruitment", sa.JSON(none_as_null=True)),  # the settings in force while live
)

# The console's open sessions, so that logging out ends one for good.
login = sa.Table(
    "login",
    metadata,
    sa.Column("token_hash", sa.Text, primary_key=True),
    sa.Column("expires_at", sa.Double, nullable=False),
)

design = sa.Table(
    "design",
    metadata,
    sa.Column("hash", sa.Text, primary_key=True),
    sa.Column("sources", sa.JSON, nullable=False),  # what it was built from, to name later edits
    sa.Column("body", sa.Text, nullable=False),
)

picture = sa.Table(
    "picture",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

consent = sa.Table(
    "consent",
    metadata,
    sa.Column("version", sa.Text, primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
)

# Completers per list, kept as a count so that enrolment costs the same however many runs there are.
tally = sa.Table(
    "tally",
    metadata,
    sa.Column("pool", sa.Text, primary_key=True),
    sa.Column("list_number", sa.Integer, primary_key=True),
    sa.Column("counted", sa.Integer, nullable=False),
)

run = sa.Table(
    "run",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("pool", sa.Text, nullable=False),
    sa.Column("number", sa.Integer, nullable=False),  # within its pool
    sa.Column("token", sa.Text, nullable=False, unique=True),
    sa.Column("key_hash", sa.Text, unique=True),
    sa.Column("design_hash", sa.Text, nullable=False),
    sa.Column("list_number", sa.Integer, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("plan", sa.JSON, nullable=False),
    sa.Column("stored", sa.Text, nullable=False),  # a letter for each trial: see `runs.OPEN`
    sa.Column("colours_due", sa.Boolean, nullable=False),
    sa.Column("answers", sa.JSON(none_as_null=True)),
    sa.Column("reason", sa.Text),
    sa.Column("consent_version", sa.Text),
    sa.Column("started_at", sa.Double),
    sa.Column("heard_at", sa.Double, nullable=False),
    sa.Column("finished_at", sa.Double),
    sa.Column("spare_key_hash", sa.Text),  # of the withdrawal code for a second device
    sa.Column("devices", sa.JSON(none_as_null=True)),  # the last trial that each browser showed
    sa.Column("recruiter_status", sa.Text),  # as the recruiter's export last gave it
    sa.UniqueConstraint("pool", "number"),
    sa.Index("run_by_status", "pool", "status", "heard_at"),
    sa.Index("run_by_spare_key", "spare_key_hash"),
)

# Recruiter ids identify people, so they stand apart and reach only the payment list.
recruit = sa.Table(
    "recruit",
    metadata,
    sa.Column("run_id", sa.ForeignKey("run.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("recruiter_id", sa.Text, nullable=False, unique=True),
)

# People who withdrew after they had been turned down. No row leads to a run or gives an id away.
barred = sa.Table("barred", metadata, sa.Column("id_hash", sa.Text, primary_key=True))

response = sa.Table(
    "response",
    metadata,
    sa.Column("run_id", sa.ForeignKey("run.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("trial", sa.Integer, primary_key=True),
    # A server of an earlier release may still be adding rows, so the column keeps its first name.
    sa.Column("phase", sa.Text, key="role", nullable=False),
    sa.Column("choice", sa.Integer),  # the thing that was chosen or hit
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("rt_ms", sa.Double),
    sa.Column("reading_ms", sa.Double),
    sa.Column("flags", sa.Text, nullable=False),
    sa.Column("clock", sa.Text),
    sa.Column("timer_resolution_ms", sa.Double),
    sa.Column("refresh_hz", sa.Double),
    sa.Column("viewport_width", sa.Integer),
    sa.Column("viewport_height", sa.Integer),
    sa.Column("pointer", sa.Text),
    sa.Column("click_x", sa.Double),
    sa.Column("click_y", sa.Double),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("point_x", sa.Double),
    sa.Column("point_y", sa.Double),
    sa.Column("distance_px", sa.Double),
    sa.Column("stage_width", sa.Integer),
    sa.Column("stage_height", sa.Integer),
    sa.Column("ratings", sa.JSON(none_as_null=True)),
    sa.Column("text", sa.Text),  # what a speaker typed
    sa.Column("first_key_ms", sa.Double),
)

model_answer = sa.Table(
    "model_answer",
    metadata,
    sa.Column("listener", sa.Text, primary_key=True),
    sa.Column("trial", sa.Text, primary_key=True),  # a hash of it, which outlives a rebuilt design
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("choice", sa.Integer),
    sa.Column("point_x", sa.Double),
    sa.Column("point_y", sa.Double),
    sa.Column("model", sa.Text),
    sa.Column("prompt", sa.Text),
    sa.Column("reply", sa.Text),
)
