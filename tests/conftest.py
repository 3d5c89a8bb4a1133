import io
import os
import uuid
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from eva_jury.cli.main import main
from tests.mock_services import MockServices
from tests.stores import execute

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=50, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of a test's name: an archive holds the time, and parallel workers must agree on every name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def shared():
    """Reference data that may not be redistributed, in a folder beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference data folder ../shared is absent")
    return folder


@pytest.fixture
def postgres():
    """The URL of an empty schema."""
    if not (server := os.environ.get("EVA_JURY_TEST_POSTGRES")):
        pytest.skip("EVA_JURY_TEST_POSTGRES names no PostgreSQL server")
    name = f"test_{uuid.uuid4().hex}"
    execute(server, f"CREATE SCHEMA {name}")
    yield f"{server}?options=-csearch_path%3D{name}"
    execute(server, f"DROP SCHEMA {name} CASCADE")


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """Where to make a study, on each kind of database in turn."""
    return str(tmp_path / "study.db") if request.param == "sqlite" else request.getfixturevalue("postgres")


@pytest.fixture
def mock():
    with MockServices() as services:
        yield services


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EVA_JURY_DB", raising=False)

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Finished(status, *capsys.readouterr())

    return run


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def table(self):
        """The output of `--format tsv`, indexed by its first column."""
        return pd.read_csv(io.StringIO(self.out), sep="\t", index_col=0, converters={0: str})
