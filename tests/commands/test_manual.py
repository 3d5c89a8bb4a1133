"""Every example on the page about adding a predictor runs."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest

from eva_predictors import registry

PAGE = (Path(__file__).parents[2] / "docs" / "adding-a-predictor.md").read_text()
COMMANDS = re.findall(r"^eva-jury (.*)", PAGE, re.MULTILINE)
Q3 = {"guesses": 26 / 30, "propensity": 28 / 30, "all-helix": 12 / 30}


@pytest.fixture
def examples(tmp_path, monkeypatch):
    """The page's files, with the plugin's metadata as pip would install it."""
    for name, content in re.findall(r'```\w+ title="(.+?)"\n(.*?)```', PAGE, re.DOTALL):
        (tmp_path / name).write_text(content)
    project = tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"]
    [(group, points)] = project["entry-points"].items()
    (metadata := tmp_path / "helix_plugin-1.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    (metadata / "entry_points.txt").write_text(f"[{group}]\n" + "".join(f"{k} = {v}\n" for k, v in points.items()))
    monkeypatch.syspath_prepend(tmp_path)
    registry._registered.cache_clear()
    yield
    registry._registered.cache_clear()


@pytest.mark.parametrize("command", COMMANDS)
def test_an_example_scores_its_method(command, examples, cli):
    method = command.split()[2].removesuffix(".csv")
    if method == "reprof" and not shutil.which("reprof"):
        pytest.skip("reprof is not installed")
    finished = cli(*command.split(), "--format", "tsv")
    assert finished.status == 0, finished.err
    assert finished.table.loc[method, "n"] == 2
    if method != "reprof":
        assert finished.table.loc[method, "q3"] == pytest.approx(100 * Q3[method])
