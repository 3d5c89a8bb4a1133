"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "arrivals",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("released", sa.Date(), nullable=True),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("sequence", sa.Text(), nullable=False),
        sa.Column("observed", sa.LargeBinary(), nullable=True),
        sa.Column("eight_state", sa.Boolean(), nullable=False),
        sa.Column("cn", sa.LargeBinary(), nullable=True),
        sa.Column("rwco", sa.LargeBinary(), nullable=True),
        sa.Column("annotations", sa.JSON(), nullable=False),
        sa.Column("source_name", sa.Text(), nullable=False),
        sa.Column("source_sha256", sa.LargeBinary(), nullable=False),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.Column("profile", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_arrivals")),
    )
    op.create_index(op.f("ix_arrivals_day"), "arrivals", ["day"], unique=False)
    op.create_table(
        "facts",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_facts")),
    )
    op.create_table(
        "items",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("records", sa.LargeBinary(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("tried_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_items")),
    )
    op.create_table(
        "juries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("members", sa.JSON(), nullable=False),
        sa.Column("model", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_juries")),
        sa.UniqueConstraint("name", name=op.f("uq_juries_name")),
    )
    op.create_table(
        "jury_models",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("model", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_jury_models")),
    )
    op.create_table(
        "methods",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("cutoff", sa.Date(), nullable=True),
        sa.Column("seated", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_methods")),
        sa.UniqueConstraint("name", "version", name=op.f("uq_methods_name")),
    )
    op.create_table(
        "problems",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_problems")),
    )
    op.create_index(op.f("ix_problems_origin"), "problems", ["origin"], unique=False)
    op.create_table(
        "rejections",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("entry", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_rejections")),
    )
    op.create_index(op.f("ix_rejections_entry"), "rejections", ["entry"], unique=False)
    op.create_table(
        "targets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("entry", sa.Text(), nullable=False),
        sa.Column("sequence_key", sa.BigInteger(), nullable=False),
        sa.Column("resolved_key", sa.BigInteger(), nullable=True),
        sa.Column("released", sa.Date(), nullable=True),
        sa.Column("revealed_at", sa.DateTime(), nullable=True),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("searched", sa.Boolean(), nullable=False),
        sa.Column("sequence", sa.Text(), nullable=False),
        sa.Column("observed", sa.LargeBinary(), nullable=True),
        sa.Column("eight_state", sa.Boolean(), nullable=False),
        sa.Column("cn", sa.LargeBinary(), nullable=True),
        sa.Column("rwco", sa.LargeBinary(), nullable=True),
        sa.Column("annotations", sa.JSON(), nullable=False),
        sa.Column("source_name", sa.Text(), nullable=False),
        sa.Column("source_sha256", sa.LargeBinary(), nullable=False),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.Column("profile", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_targets")),
        sa.UniqueConstraint("name", name=op.f("uq_targets_name")),
    )
    op.create_index(op.f("ix_targets_entry"), "targets", ["entry"], unique=False)
    op.create_index(op.f("ix_targets_released"), "targets", ["released"], unique=False)
    op.create_index(op.f("ix_targets_resolved_key"), "targets", ["resolved_key"], unique=False)
    op.create_index(op.f("ix_targets_sequence_key"), "targets", ["sequence_key"], unique=False)
    op.create_table(
        "waiting",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("entry", sa.Text(), nullable=False),
        sa.Column("sequence_key", sa.BigInteger(), nullable=True),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("seated", sa.Boolean(), nullable=False),
        sa.Column("trained_on", sa.Boolean(), nullable=False),
        sa.Column("source_name", sa.Text(), nullable=False),
        sa.Column("source_sha256", sa.LargeBinary(), nullable=False),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.Column("from_eight", sa.Boolean(), nullable=False),
        sa.Column("sequence", sa.Text(), nullable=True),
        sa.Column("states", sa.LargeBinary(), nullable=False),
        sa.Column("reliability", sa.LargeBinary(), nullable=True),
        sa.Column("probabilities", sa.LargeBinary(), nullable=True),
        sa.Column("states8", sa.LargeBinary(), nullable=True),
        sa.Column("probabilities8", sa.LargeBinary(), nullable=True),
        sa.Column("cn", sa.LargeBinary(), nullable=True),
        sa.Column("rwco", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_waiting")),
    )
    op.create_index(op.f("ix_waiting_entry"), "waiting", ["entry"], unique=False)
    op.create_index(op.f("ix_waiting_sequence_key"), "waiting", ["sequence_key"], unique=False)
    op.create_table(
        "failures",
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("method_id", sa.Integer(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("tried_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["method_id"], ["methods.id"], name=op.f("fk_failures_method_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name=op.f("fk_failures_target_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("target_id", "method_id", name=op.f("pk_failures")),
    )
    op.create_table(
        "predictions",
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("method_id", sa.Integer(), nullable=False),
        sa.Column("trained_on", sa.Boolean(), nullable=False),
        sa.Column("source_name", sa.Text(), nullable=False),
        sa.Column("source_sha256", sa.LargeBinary(), nullable=False),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.Column("from_eight", sa.Boolean(), nullable=False),
        sa.Column("sequence", sa.Text(), nullable=True),
        sa.Column("states", sa.LargeBinary(), nullable=False),
        sa.Column("reliability", sa.LargeBinary(), nullable=True),
        sa.Column("probabilities", sa.LargeBinary(), nullable=True),
        sa.Column("states8", sa.LargeBinary(), nullable=True),
        sa.Column("probabilities8", sa.LargeBinary(), nullable=True),
        sa.Column("cn", sa.LargeBinary(), nullable=True),
        sa.Column("rwco", sa.LargeBinary(), nullable=True),
        sa.Column("placement", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["method_id"], ["methods.id"], name=op.f("fk_predictions_method_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["target_id"], ["targets.id"], name=op.f("fk_predictions_target_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("target_id", "method_id", name=op.f("pk_predictions")),
    )
