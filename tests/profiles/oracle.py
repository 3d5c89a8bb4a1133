"""psiblast as the oracle for the profile of an alignment."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from eva_jury.core.records import Source
from eva_predictors.formats.pssm import adapter
from eva_predictors.plugins import Document


def psiblast_profile(rows):
    """From equally long rows, the query first."""
    columns = [column for column, letter in enumerate(rows[0]) if letter.isalpha()]
    rows = ["".join(row[column] for column in columns).upper().replace(".", "-") for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "msa").write_text("".join(f">s{number}\n{row}\n" for number, row in enumerate(rows)))
        Path(folder, "subject").write_text(f">s\n{rows[0]}\n")
        arguments = ["psiblast", "-in_msa", "msa", "-subject", "subject", "-out_ascii_pssm", "pssm"]
        offline = os.environ | {"BLAST_USAGE_REPORT": "false"}
        subprocess.run(arguments, cwd=folder, env=offline, check=True, capture_output=True)
        [target] = adapter.read(Document(Path(folder, "pssm").read_text(), Source("pssm"), "query", ""))
    return target.profile


def agreement(ours, theirs):
    """Slope, offset and correlation of our scores on PSI-BLAST's, and the share that are equal."""
    ours, theirs = np.concatenate(ours, axis=None), np.concatenate(theirs, axis=None)
    slope, offset = np.polyfit(theirs.astype(float), ours, 1)
    return slope, offset, np.corrcoef(ours, theirs)[0, 1], (ours == theirs).mean()
