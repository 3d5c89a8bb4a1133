import io
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from eva_jury.cli.main import main

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=50, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """Reference data that may not be redistributed, in a folder beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference data folder ../shared is absent")
    return folder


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
