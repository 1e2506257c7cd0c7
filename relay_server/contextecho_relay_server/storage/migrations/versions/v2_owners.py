"""What decides which of an owner's copies stands, who withdrew a donation, and secrets that admit no upload."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    for name in ("uploaded_utc", "follows", "superseded_by", "withdrawn_by"):
        op.add_column("submissions", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("submissions", sa.Column("reach", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("submissions", sa.Column("retired", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_submissions_secret_hash", "submissions", ["secret_hash"])
    # Their donors were never told that they could come back.
    op.execute("UPDATE submissions SET retired = true WHERE status = 'superseded'")
    op.create_table(
        "barred",
        sa.Column("secret_hash", sa.Text, primary_key=True),
        sa.Column("since", sa.BigInteger, nullable=False),
    )
