"""The tables. A row per target and per prediction, with residues packed into columns. A change needs a migration."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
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


class AnyText(TypeDecorator[str]):
    """For file names and programs' output. PostgreSQL refuses NUL, and both drivers refuse undecodable bytes."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\\0").encode(errors="backslashreplace").decode()


def _provenance() -> list[Column[Any]]:
    return [
        Column("source_name", AnyText, nullable=False),
        Column("source_sha256", LargeBinary, nullable=False),
        Column("added_at", DateTime, nullable=False),  # UTC, as are all times
    ]


def _owners() -> list[Column[Any]]:
    return [
        Column("target_id", ForeignKey("targets.id", ondelete="CASCADE"), primary_key=True),
        Column("method_id", ForeignKey("methods.id", ondelete="CASCADE"), primary_key=True),
    ]


def _chain() -> list[Column[Any]]:
    return [
        Column("sequence", Text, nullable=False),
        Column("observed", LargeBinary),
        Column("eight_state", Boolean, nullable=False),
        Column("cn", LargeBinary),
        Column("rwco", LargeBinary),
        Column("annotations", JSON, nullable=False),
        *_provenance(),
        Column("profile", LargeBinary),  # last, since it is large and seldom read
    ]


def _answer() -> list[Column[Any]]:
    return [
        Column("trained_on", Boolean, nullable=False),
        *_provenance(),
        Column("from_eight", Boolean, nullable=False),
        Column("sequence", Text),  # NULL where it is the target's, or unknown
        Column("states", LargeBinary, nullable=False),
        Column("reliability", LargeBinary),
        Column("probabilities", LargeBinary),
        Column("states8", LargeBinary),
        Column("probabilities8", LargeBinary),
        Column("cn", LargeBinary),
        Column("rwco", LargeBinary),
    ]


targets = Table(
    "targets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", AnyText, nullable=False, unique=True),
    Column("entry", AnyText, nullable=False, index=True),  # the name less its chain and its letter case
    Column("sequence_key", BigInteger, nullable=False, index=True),
    Column("resolved_key", BigInteger, index=True),  # of the resolved residues' sequence, where that differs
    Column("released", Date, index=True),
    Column("revealed_at", DateTime),  # when its structure was first known; a prediction stored before then is blind
    Column("withdrawn", Boolean, nullable=False),  # kept with its predictions, but no longer predicted or scored
    Column("searched", Boolean, nullable=False),  # for a profile, so that a search that finds nothing is made once
    *_chain(),
)

methods = Table(
    "methods",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", AnyText, nullable=False),
    Column("version", AnyText, nullable=False),
    Column("cutoff", Date),
    Column("seated", Boolean, nullable=False),
    UniqueConstraint("name", "version"),
)

predictions = Table(
    "predictions",
    metadata,
    *_owners(),
    *_answer(),
    Column("placement", LargeBinary),  # NULL where the two sequences agree residue for residue
)

# Targets on which a predictor was run and gave no answer.
failures = Table(
    "failures",
    metadata,
    *_owners(),
    Column("problem", AnyText, nullable=False),
    Column("detail", AnyText, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("tried_at", DateTime, nullable=False),
)

# What the latest import of each path could not take.
problems = Table(
    "problems",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("origin", AnyText, nullable=False, index=True),
    Column("message", AnyText, nullable=False),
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

# The files, entries and weeks that `update` has read, or has tried to.
items = Table(
    "items",
    metadata,
    Column("name", Text, primary_key=True),
    Column("stamp", Text, nullable=False),  # a quick sign of change
    Column("digest", Text, nullable=False),  # a sure one
    Column("records", LargeBinary, nullable=False),  # a short digest of each, to tell which of them are new
    Column("tries", Integer, nullable=False),  # in vain
    Column("tried_at", DateTime, nullable=False),
)

# Chains that were read, and wait to be judged in the order of their release.
arrivals = Table(
    "arrivals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", AnyText, nullable=False),
    Column("released", Date),
    Column("day", Date, index=True),  # of its release, else of its arrival; NULL for a bare sequence
    *_chain(),
)

# Chains that were not admitted, or were withdrawn.
rejections = Table(
    "rejections",
    metadata,
    Column("name", AnyText, primary_key=True),
    Column("entry", AnyText, nullable=False, index=True),
    Column("day", Date),  # as in `arrivals`
    Column("reason", Text, nullable=False),
    Column("detail", AnyText, nullable=False),
)

# Predictions that came before their target.
waiting = Table(
    "waiting",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", AnyText, nullable=False),
    Column("entry", AnyText, nullable=False, index=True),
    Column("sequence_key", BigInteger, index=True),
    Column("method", AnyText, nullable=False),
    Column("version", AnyText, nullable=False),
    Column("seated", Boolean, nullable=False),
    *_answer(),
)

# What `update` remembers between runs. Nothing here is ever run.
facts = Table("facts", metadata, Column("name", Text, primary_key=True), Column("value", JSON, nullable=False))

# The site's learned juries, by a digest of what each was trained on.
jury_models = Table("jury_models", metadata, Column("digest", Text, primary_key=True), Column("model", LargeBinary))

# Alembic's own table, named here so that opening an up-to-date study need not import Alembic.
alembic_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))
