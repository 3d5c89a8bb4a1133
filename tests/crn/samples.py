"""Made-up chains whose structure follows from their sequence, so that a model has something to learn."""

from datetime import date

import numpy as np

from eva_jury.core.records import AMINO_ACIDS, Target
from eva_jury.core.residues import residue_codes
from eva_jury.core.states import decode, encode
from eva_predictors.crn.examples import Example
from eva_predictors.crn.features import FEATURES, blosum62

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
_FAVOURED = {"H": "AELMQ", "E": "VIYFW", "C": "DNS", "T": "GP", "G": "KR"}


def chain(seed, length=60):
    random = np.random.default_rng(seed)
    states = "".join(state * 5 for state in random.choice(list("HHEECCTG"), length // 5 + 1))[:length]
    sequence = "".join(random.choice(list(_FAVOURED[s] if random.random() < 0.7 else AMINO_ACIDS)) for s in states)
    profile = blosum62()[residue_codes(sequence)] + random.integers(-1, 2, (length, 20)).astype("f")
    cn = (20 + 3 * profile[:, AMINO_ACIDS.index("V")] + random.normal(size=length)).astype("f")
    released, notes = date(2001, 1, 1 + seed % 28), {"family": str(seed % 3)}
    return Target(f"c{seed}", sequence, encode(states), True, cn, 15 * cn, profile, released, notes)


def examples(recipe, seeds):
    return [Example(target, FEATURES[recipe.features](target)) for target in map(chain, seeds)]


def pssm_text(target):
    """As BLAST+ lays it out."""
    head = "\nLast position-specific scoring matrix computed\n" + " " * 9 + "".join(f"{a:>4}" for a in 2 * AMINO_ACIDS)
    rows = (
        f"{site:5} {residue}  " + "".join(f"{score:4.0f}" for score in scores) + "   0" * 20 + "  0.00 0.00"
        for site, (residue, scores) in enumerate(zip(target.sequence, target.profile, strict=True), 1)
    )
    return "\n".join([head, *rows, ""])


def write_set(folder, targets):
    """`observed.tsv` and `pssm/`."""
    (folder / "pssm").mkdir()
    rows = ["id\tsequence\tobserved\tfamily\n"]
    for target in targets:
        rows.append(f"{target.id}\t{target.sequence}\t{decode(target.observed)}\tf{target.annotations['family']}\n")
        (folder / "pssm" / f"{target.id}.pssm").write_text(pssm_text(target))
    (folder / "observed.tsv").write_text("".join(rows))
