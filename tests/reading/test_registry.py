import subprocess
import sys

import pytest

from eva_jury.core.errors import InputError
from eva_predictors.plugins import Settings
from eva_predictors.registry import load_predictor, predictor_names
from tests.formats.samples import SAMPLES

PLUGIN = """
from eva_predictors.formats.residue_table import ResidueTable
adapter = ResidueTable(required="res call", residue="res", state="call")
twin = ResidueTable(required="AA Helix", residue="AA", state="SS")
"""
READ = """
from eva_predictors.reading import read_path
for name in ("a.txt", "b.txt"):
    print(*(getattr(item, "sequence", item) for item in read_path(name, role="any")))
"""


def test_plugins_are_found_and_neither_a_broken_one_nor_a_rival_misleads(tmp_path):
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[eva_jury.formats.v1]\nmine = mine:adapter\ntwin = mine:twin\nbad = gone:x\n"
    )
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "a.txt").write_text("res call\nM C\nK H\n")
    (tmp_path / "b.txt").write_text(SAMPLES["porter.ss3"].text)
    finished = subprocess.run([sys.executable, "-c", READ], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert finished.stdout.splitlines() == ["MK", "b.txt: could be porter or twin; choose with --from"]
    assert finished.stderr.count("the plugin bad (gone:x) cannot be loaded") == 1


def test_an_unknown_predictor_is_refused_with_the_known_ones():
    assert "crn" in predictor_names()
    with pytest.raises(InputError, match="choose from crn"):
        load_predictor("nonesuch", Settings())
