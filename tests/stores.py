"""Looking into a study's database from outside."""

from sqlalchemy import DateTime, NullPool, create_engine, select

from eva_db import schema


def execute(location, statement):
    url = location.replace("postgresql:", "postgresql+psycopg:") if "://" in location else f"sqlite:///{location}"
    with create_engine(url, poolclass=NullPool).begin() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def rows_of(study, *, times=True):
    """Every row of every table."""
    found = {}
    with study.database.reading() as store:
        for table in schema.metadata.sorted_tables:
            columns = [column for column in table.c if times or not isinstance(column.type, DateTime)]
            found[table.name] = store._execute(select(*columns).order_by(*table.primary_key)).all()
    return found
