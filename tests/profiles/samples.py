"""Made-up protein families, and small profile files."""

import numpy as np

from eva_jury.core.records import AMINO_ACIDS
from eva_predictors.profiles.blosum import BACKGROUND, ODDS

LETTERS = np.array(list(AMINO_ACIDS))
SEQUENCE = "MXC"
SCORES = np.array([np.arange(-12, 8), np.full(20, -1), np.arange(12, -8, -1)])


def family(seed, size=30, length=120, change=0.5):
    """Equally long rows, the first being the ancestor. Substitutions follow BLOSUM62."""
    random = np.random.default_rng(seed)
    ancestor = random.choice(20, length, p=BACKGROUND / BACKGROUND.sum())
    chances = (ODDS * BACKGROUND).cumsum(axis=1)[ancestor]
    drawn = (random.random((size, length, 1)) * chances[:, -1:] > chances).sum(axis=2)
    rows = np.where(random.random((size, length)) < change, drawn, ancestor)
    return ["".join(LETTERS[row]) for row in [ancestor, *rows]]


def fasta(rows):
    return "".join(f">s{number}\n{row}\n" for number, row in enumerate(rows))


def pssm(width):
    letters = "".join(f"{letter:>{width}}" for letter in AMINO_ACIDS) + "".join(f"{a:>4}" for a in AMINO_ACIDS)
    rows = [
        f"{number:5} {letter}  " + "".join(f"{score:{width}}" for score in row) + " " + "   5" * 20 + "  0.66 inf"
        for number, (letter, row) in enumerate(zip(SEQUENCE, SCORES, strict=True), 1)
    ]
    footer = ["", "                      K         Lambda", "PSI Gapped           0.0536     0.2670", ""]
    return "\n".join(["", "Last position-specific scoring matrix computed", " " * 9 + letters, *rows, *footer])


def mtx(order="-ABCDEFGHIKLMNPQRSTVWXYZU*OJ"):
    rows = [
        "  ".join(str(100 * row[AMINO_ACIDS.index(a)] if a in AMINO_ACIDS and letter != "X" else -32768) for a in order)
        for letter, row in zip(SEQUENCE, SCORES, strict=True)
    ]
    return "\n".join(["3", SEQUENCE, *["2.670000e-03"] * 12, *rows, ""])


A3M = "#8\t1\n>ss_pred\nCCHHHHCC\n>9xyz_A\tnote\nMKVL\nADEW\n>b\nMRVwwLAD-W\n>c\n--ILSDEFgg\n"
ALIGNED = ">9xyz_A\nMKV--LADEW--\n>b\nmrvwwlad-w--\n>c\n..I..LSDEFGG\n"
STOCKHOLM = """\
# STOCKHOLM 1.0
#=GF ID made
9xyz_A  MKV..L
b       MRVwwL
#=GR b SS CCCCCC
c       --I..L

9xyz_A  ADEW..
b       AD-W..
c       SDEFgg
//
"""
