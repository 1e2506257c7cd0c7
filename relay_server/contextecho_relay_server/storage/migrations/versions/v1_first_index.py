"""The first index."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _columns(kind: Any, names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, **options) for name in names.split()]


def upgrade() -> None:
    op.create_table(
        "submissions",
        *_columns(sa.Text, "id", primary_key=True),
        *_columns(sa.String(16), "status"),
        *_columns(sa.Text, "reason submitted_utc updated_utc reviewed_utc secret_hash origin origin_version"),
        *_columns(
            sa.Text, "scrubbed_utc approved_sha256 promoted_sha256 bundle_digest fingerprint_version incoming holder"
        ),
        *_columns(sa.Text, "sha256 received_sha256 source_session_id conversation_fingerprint device_id", index=True),
        *_columns(sa.BigInteger, "size records turns claimed_turns compactions revision"),
        *_columns(sa.JSON, "description audit quick_check credit_fields"),
        *_columns(sa.Boolean, "indexed"),
        *_columns(sa.Boolean, "unsettled unpushed", index=True),
    )
    op.create_table(
        "tickets",
        *_columns(sa.Text, "id", primary_key=True),
        *_columns(sa.Text, "kind status submitted_utc"),
        *_columns(sa.Text, "submission_id", index=True),
        *_columns(sa.JSON, "fields"),
    )
    op.create_table(
        "claims",
        *_columns(sa.Text, "device_id submission_id", primary_key=True),
        *_columns(sa.BigInteger, "turns"),
        *_columns(sa.Text, "submitted_utc"),
    )
    op.create_table(
        "events",
        *_columns(sa.Integer, "id", primary_key=True),
        *_columns(sa.Text, "ts event"),
        *_columns(sa.JSON, "details"),
    )
    op.create_table(
        "allowances",
        *_columns(sa.Text, "key", primary_key=True),
        *_columns(sa.BigInteger, "since used"),
    )
