"""mkdssp as the oracle. Its output is read here by slices, without the product's reader."""

import gzip
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import eva_jury
from eva_jury.core.records import Source
from eva_jury.core.states import decode
from eva_jury.structure.dssp import CA
from eva_predictors.formats.coordinates import adapter
from eva_predictors.plugins import Document
from eva_predictors.structures.entries import parse_mmcif, parse_pdb
from eva_predictors.structures.placing import place
from eva_predictors.structures.residues import first_model

DEMO = Path(eva_jury.__file__).parent / "demo" / "structures"
MODIFIED = "(?:MSE|M3L|PH8)"


def read_text(path):
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()


def targets(text):
    return list(adapter.read(Document(text, Source("structure"), "structure", "", "observed", trust_models=True)))


def mkdssp(path):
    """(chain, residue number, Cα, state) of each row; none if mkdssp fails."""
    run = subprocess.run(["mkdssp", "--output-format", "dssp", path], capture_output=True, text=True)
    rows = [row for row in run.stdout.partition("  #  RESIDUE")[2].splitlines()[1:] if row[13] != "!"]
    return [
        (row[11].strip(), int(row[5:10]), list(map(float, row[115:136].split())), "C" if row[16] in " P" else row[16])
        for row in rows
    ]


@dataclass
class Agreement:
    """Counts over all of mkdssp's rows: one that we lack is a disagreement."""

    same: int = 0
    total: int = 0

    def add(self, text, rows):
        """Add a structure, and return the number of its residues that differ."""
        model = first_model((parse_mmcif if text.startswith("data_") else parse_pdb)(text, "").structure)
        ours = {}
        for chain, target in zip(model.chains, targets(text), strict=True):
            states = decode(target.observed[place(model, chain)[1]])
            for number, atoms, state in zip(model.numbers[chain.rows], model.atoms[chain.rows], states, strict=True):
                ours.setdefault((chain.name, number), []).append((atoms[CA], state))
        same = 0
        for name, number, alpha, state in rows:  # residues that share a number are told apart by where they lie
            _, our_state = min(
                ours.get((name, number), [(0, "?")]), key=lambda ours: np.linalg.norm(ours[0] - np.array(alpha))
            )
            same += our_state == state
        self.same += same
        self.total += len(rows)
        return len(rows) - same

    @property
    def percent(self):
        return 100 * self.same / self.total


def with_plain_residues(text):
    """A PDB file with its modified residues as alanine. mkdssp drops those that its dictionary lacks."""
    if text.startswith("data_"):
        return text
    return re.sub(rf"\b{MODIFIED}\b", "ALA", re.sub(rf"HETATM(?=.{{11}}{MODIFIED})", "ATOM  ", text))
