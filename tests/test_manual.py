"""The manual is true: its `sh` and `python` examples run, in order, and its links lead somewhere.

A `console` block, or one with a title, is not run here: it needs a download or a service, or is a file to be saved.
"""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import eva_jury
from eva_jury.core.residues import residue_codes
from eva_jury.study.demo import FOLDER
from eva_predictors.crn.features import blosum62
from eva_predictors.profiles.ascii import ascii_pssm

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (*ROOT.glob("docs/*.md"), ROOT / "README.md")}
EXAMPLES = {name: re.findall(r"```(sh|python)\n(.*?)```", path.read_text(), re.DOTALL) for name, path in PAGES.items()}
del EXAMPLES["adding-a-predictor.md"]  # it has a test of its own


@pytest.fixture
def folder(tmp_path):
    """The demo's files, and one chain as each kind of input to a predictor."""
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    [chain] = eva_jury.read(FOLDER / "structures/1a8o_A.pdb.gz")
    alone = f">{chain.id}\n{chain.sequence}\n"
    family = f"{alone}>kin\n{chain.sequence.replace('E', 'D').replace('L', 'I')}\n"
    (tmp_path / "sequences.fasta").write_text(alone)
    (tmp_path / "1a8o_A.a3m").write_text(family)
    (tmp_path / "swissprot.fasta.gz").write_bytes(gzip.compress(family.encode()))
    (tmp_path / "1a8o_A.pssm").write_text(ascii_pssm(chain.sequence, blosum62()[residue_codes(chain.sequence)]))
    return tmp_path


@pytest.mark.parametrize("page", sorted(name for name, blocks in EXAMPLES.items() if blocks))
def test_the_examples_run(page, folder):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    environment.pop("EVA_JURY_DB", None)
    for language, code in EXAMPLES[page]:
        command = ["bash", "-eo", "pipefail"] if language == "sh" else [sys.executable]
        finished = subprocess.run([*command, "-c", code], cwd=folder, env=environment, capture_output=True, text=True)
        assert finished.returncode == 0, f"{code}\n{finished.stderr}"


@pytest.mark.parametrize("page", sorted(PAGES))
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        path = PAGES[page].parent / (file or page)
        assert path.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
