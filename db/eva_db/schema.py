"""The tables. A row per target and per prediction, with residues packed into columns. A change needs a migration."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
)

REVISION = "0001"  # the newest migration

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def _provenance() -> list[Column[Any]]:
    return [
        Column("source_name", Text, nullable=False),
        Column("source_sha256", LargeBinary, nullable=False),
        Column("added_at", DateTime, nullable=False),  # UTC
    ]


def _owners() -> list[Column[Any]]:
    return [
        Column("target_id", ForeignKey("targets.id", ondelete="CASCADE"), primary_key=True),
        Column("method_id", ForeignKey("methods.id", ondelete="CASCADE"), primary_key=True),
    ]


targets = Table(
    "targets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("entry", Text, nullable=False, index=True),  # the name less its chain and its letter case
    Column("sequence", Text, nullable=False),
    Column("sequence_key", BigInteger, nullable=False, index=True),
    Column("resolved_key", BigInteger, index=True),  # of the resolved residues' sequence, where that differs
    Column("observed", LargeBinary),
    Column("eight_state", Boolean, nullable=False),
    Column("cn", LargeBinary),
    Column("rwco", LargeBinary),
    Column("released", Date, index=True),
    Column("annotations", JSON, nullable=False),
    *_provenance(),
    Column("profile", LargeBinary),  # last, since it is large and seldom read
)

methods = Table(
    "methods",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("cutoff", Date),
    Column("seated", Boolean, nullable=False),
    UniqueConstraint("name", "version"),
)

predictions = Table(
    "predictions",
    metadata,
    *_owners(),
    Column("sequence", Text),  # NULL where it is the target's
    Column("placement", LargeBinary),  # NULL where the two agree residue for residue
    Column("states", LargeBinary, nullable=False),
    Column("reliability", LargeBinary),
    Column("probabilities", LargeBinary),
    Column("states8", LargeBinary),
    Column("probabilities8", LargeBinary),
    Column("cn", LargeBinary),
    Column("rwco", LargeBinary),
    Column("from_eight", Boolean, nullable=False),
    Column("trained_on", Boolean, nullable=False),
    *_provenance(),
)

# Targets on which a predictor was run and gave no answer.
failures = Table(
    "failures",
    metadata,
    *_owners(),
    Column("problem", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("added_at", DateTime, nullable=False),
)

# What the latest import of each path could not take.
problems = Table(
    "problems",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("origin", Text, nullable=False, index=True),
    Column("message", Text, nullable=False),
)

juries = Table(
    "juries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("rule", Text, nullable=False),
    Column("members", JSON, nullable=False),
    Column("model", LargeBinary),  # a learned jury's weights
)

# Alembic's own table, named here so that opening an up-to-date study need not import Alembic.
alembic_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))
