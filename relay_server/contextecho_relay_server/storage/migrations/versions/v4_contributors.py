"""The hash of the key by which a donor's submissions count as one person's."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("contributor_hash", sa.Text, nullable=False, server_default=""))
    op.create_index("ix_submissions_contributor_hash", "submissions", ["contributor_hash"])
