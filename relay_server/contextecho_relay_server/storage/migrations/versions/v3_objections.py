"""What a maintainer did to a copy, which binds the session's others, and the rows for `upgrading` to look at."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("objection", sa.String(16), nullable=False, server_default=""))
    op.add_column("submissions", sa.Column("objected_session", sa.Text, nullable=False, server_default=""))
    op.add_column("submissions", sa.Column("upgrade_due", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_submissions_objection", "submissions", ["objection"])
    op.execute("UPDATE submissions SET upgrade_due = true WHERE status NOT IN ('withdrawn', 'published')")
