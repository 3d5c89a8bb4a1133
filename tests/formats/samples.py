"""One made-up protein in every format, and a way to read such text."""

import gzip
import json
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from eva_jury.core.records import AMINO_ACIDS, Target
from eva_jury.core.states import EIGHT, THREE, decode, reduce_states
from eva_predictors.reading import read_path

SEQUENCE = "MKDAYWRNQAGVVKVNFDPARYMA"
STATES = "CCHHHHHHHCCEEEEECCCHHHCC"
STATES8 = "CCHHHHHHHTSEEEEBTTCGGGSC"
DIGITS = "981234567890123456789012"

# No two columns are alike, so a wrong order shows.
_THREE = {"H": (0.7, 0.1, 0.2), "E": (0.05, 0.8, 0.15), "C": (0.3, 0.1, 0.6)}
PROBABILITIES = np.array([_THREE[state] for state in STATES])
PROBABILITIES8 = np.array([np.roll([0.72, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07], EIGHT.index(s)) for s in STATES8])


class Sample(NamedTuple):
    """`has` lists what the format holds beyond three states."""

    name: str
    format: str
    text: str
    has: str


def read(folder, name, text, role="any", **options):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(read_path(path, role=role, **options))


def states_of(record):
    return decode(reduce_states(record.observed) if isinstance(record, Target) else record.states)


def _scores(index, order, separator=" ", spec=".3f", scale=1):
    table, letters = (PROBABILITIES, THREE) if len(order) == 3 else (PROBABILITIES8, EIGHT)
    return separator.join(format(table[index, letters.index(state)] * scale, spec) for state in order)


def _rows(row):
    """`row` takes an index, a residue, a state and a state of eight."""
    return "".join(row(i, *letters) + "\n" for i, letters in enumerate(zip(SEQUENCE, STATES, STATES8, strict=True)))


def _loop(letters):
    return letters.replace("C", "L")


def _named(name, cells):
    return f"{name}:{','.join(map(str, cells))},\n"


_TAB = "\t"
_DASHED = STATES.replace("C", "-")
_SS2_ROWS = _rows(lambda i, aa, s, _: f"{i + 1:4d} {aa} {s}   {_scores(i, 'CHE', '  ')}")
_JNET = _named("jnetpred", _DASHED) + _named("JNETCONF", DIGITS)
_JNET += "".join(_named(f"JNETPROP{state}", PROBABILITIES[:, THREE.index(state)]) for state in "EHC")
_LOG_ODDS = [[4 if letter == residue else -1 for letter in AMINO_ACIDS] for residue in SEQUENCE]
_NAMES = dict(zip("MKDAYWRNQGVFP", "MET LYS ASP ALA TYR TRP ARG ASN GLN GLY VAL PHE PRO".split(), strict=True))  # noqa: SIM905

_ALL = [
    Sample("p.ss2", "psipred", f"# PSIPRED VFORMAT (PSIPRED V4.0)\n\n{_SS2_ROWS}", "sequence scores"),
    Sample("first_pass.ss", "psipred", _SS2_ROWS, "sequence scores"),
    Sample(
        "p.horiz",
        "psipred-horiz",
        "# PSIPRED HFORMAT (PSIPRED V4.0)\n"
        + "".join(
            f"\nConf: {DIGITS[part]}\nPred: {STATES[part]}\n  AA: {SEQUENCE[part]}\n              10\n\n"
            for part in (slice(15), slice(15, None))
        ),
        "sequence digits",
    ),
    Sample(
        "p.casp",
        "casp",
        "From: a mail header\nPFRMAT SS\nTARGET p\nAUTHOR 0000-0000-0000 and more\nREMARK\nMETHOD made up\nMODEL  1\n"
        + _rows(lambda i, aa, s, _: f"{aa}  {s} {int(DIGITS[i]) / 9:.4f}")
        + "ENDDAT 1.1\nEND\n",
        "sequence digits",
    ),
    Sample("scratch.ss", "fasta", f">p\n{STATES}\n", ""),
    Sample("scratch.ss8", "fasta", f">p\n{STATES8}\n", "states8"),
    Sample("sspro.ss_sa", "fasta", f"p\n{SEQUENCE}\n{STATES}\n{'eb' * 12}\n", "sequence"),
    Sample(
        "s4pred.fas",
        "fasta",
        f">p a title\n{SEQUENCE}\n{STATES}\n"
        + "".join(" ".join(map(str, PROBABILITIES[:, THREE.index(state)])) + "\n" for state in "CHE"),
        "sequence scores",
    ),
    Sample("alone.jnet", "jpred", "\n" + _JNET, "scores digits"),
    Sample("p.concise", "jpred", _named("align1;QUERY", SEQUENCE) + _JNET, "sequence scores digits"),
    Sample(
        "p.concise.fasta",
        "jpred",
        f">QUERY\n{SEQUENCE}\n>jnetpred\n{_DASHED}\n>JNETCONF\n{DIGITS}\n",
        "sequence digits",
    ),
    Sample(
        "p.rdbProf",
        "prof",
        "# Perl-RDB\n# VALUE    PROT_ID   : query\n# NOTATION PHEL : predicted\n"
        "No\tAA\tOHEL\tPHEL\tRI_S\tpH\tpE\tpL\tOtH\tOtE\tOtL\n4N\t1S\t1S\t1S\t1N\t1N\t1N\t1N\t3N\t3N\t3N\n"
        + _rows(
            lambda i, aa, s, _: (
                f"{i + 1:4}\t{aa}\tL\t{_loop(s)}\t{DIGITS[i]}\t3\t3\t3\t{_scores(i, 'HEC', _TAB, '3.0f', 100)}"
            )
        ),
        "sequence scores digits",
    ),
    Sample(
        "p.reprof",
        "prof",
        "##General\n# No\t: Residue number\nNo\tAA\tPHEL\tRI_S\tpH\tpE\tpL\tPACC\n"
        + _rows(
            lambda i, aa, s, _: f"{i + 1}\t{aa}\t{_loop(s)}\t{DIGITS[i]}\t{_scores(i, 'HEC', _TAB, '.0f', 100)}\t50"
        ),
        "sequence scores digits",
    ),
    Sample(
        "sam.rdb",
        "sam",
        "# TARGET 17\n# 6 (1 EBGHTL )\nPos\tAA\tE\tH\tL\n10N\t1S\t5N\t5N\t5N\n"
        + _rows(lambda i, aa, *_: f"{i:8}\t{aa}\t{_scores(i, 'EHC', _TAB, '8.3g')}"),
        "sequence scores",
    ),
    Sample(
        "porter.ss3",
        "porter",
        "#\tAA\tSS\tHelix\tSheet\tCoil\n" + _rows(lambda i, aa, s, _: f"{i + 1}\t{aa}\t{s}\t{_scores(i, 'HEC', _TAB)}"),
        "sequence scores",
    ),
    Sample(
        "porter.ss8",
        "porter8",
        "#\tAA\tSS\tG\tH\tI\tE\tB\tC\tS\tT\n"
        + _rows(lambda i, aa, _, s: f"{i + 1}\t{aa}\t{s}\t{_scores(i, 'GHIEBCST', _TAB)}"),
        "sequence states8 scores8",
    ),
    Sample(
        "p.spd3",
        "spider",
        "#\tAA\tSS\tASA\tPhi\tP(C)\tP(E)\tP(H)\n"
        + _rows(lambda i, aa, s, _: f"{i + 1}\t{aa}\t{s}\t 63.4\t -71.3\t{_scores(i, 'CEH', _TAB)}"),
        "sequence scores",
    ),
    Sample(
        "p.spd33",
        "spider",
        "# SEQ SS ASA Theta(i-1=>i+1) P(C) P(H) P(E)\n"
        + _rows(lambda i, aa, s, _: f"{i + 1:<3} {aa} {s} 155.0  114.7 {_scores(i, 'CHE')}"),
        "sequence scores",
    ),
    Sample(
        "p.spot1d",
        "spot1d",
        "#\tAA\tSS3\tSS8\tASA \tP(3-C)\tP(3-E)\tP(3-H)\t"
        + "\t".join(f"P(8-{state})" for state in "CSTHGIEB")
        + "\n"
        + _rows(
            lambda i, *row: _TAB.join(
                [str(i), *row, "9", *(_scores(i, o, _TAB, scale=100) for o in ("CEH", "CSTHGIEB"))]
            )
        ),
        "sequence scores states8 scores8",
    ),
    Sample(
        "spot.csv",
        "spot1d-csv",
        ",AA,SS3,SS8,CN,P3C,P3E,P3H,P8C,P8S,P8T,P8H,P8G,P8I,P8E,P8B\n"
        + _rows(lambda i, *row: ",".join([str(i), *row, "9", *(_scores(i, o, ",", "e") for o in ("CEH", "CSTHGIEB"))])),
        "sequence scores states8 scores8",
    ),
    Sample(
        "p.rsa",
        "netsurfp",
        "# Column 8: Probability for Alpha-Helix\n"
        + _rows(lambda i, aa, *_: f"{'EB'[i % 2]} {aa}  p  {i + 1:4}  0.682 136.837  -0.926  {_scores(i, 'HEC')}"),
        "sequence scores",
    ),
    Sample(
        "netsurfp.csv",
        "netsurfp-csv",
        "id, seq, n, q3, p[q3_H], p[q3_E], p[q3_C], q8, "
        + ", ".join(f"p[q8_{state}]" for state in "GHIBESTC")
        + "\n"
        + _rows(
            lambda i, aa, s, s8: (
                f">p TITLE,{aa},{i + 1},{s},{_scores(i, 'HEC', ',')},{s8},{_scores(i, 'GHIBESTC', ',')}"
            )
        ),
        "sequence scores states8 scores8",
    ),
    Sample(
        "netsurfp.json",
        "netsurfp-json",
        json.dumps(
            {
                "q8": STATES8,
                "q8_prob": PROBABILITIES8[:, [EIGHT.index(state) for state in "GHIBEST"]].tolist(),
                "q3": STATES,
                "q3_prob": PROBABILITIES.tolist(),
                "id": "0000_p",
                "desc": "p",
                "seq": SEQUENCE,
            }
        ),
        "sequence scores states8 scores8",
    ),
    Sample(
        "raptorx.ss3",
        "raptorx",
        "#DeepConCNF_SS3: three classes\n#probabilities are in the order of H E C, as in DSSP\n"
        + _rows(lambda i, aa, s, _: f"{i + 1:4} {aa} {s}   {_scores(i, 'HEC')} "),
        "sequence scores",
    ),
    Sample(
        "raptorx.ss8",
        "raptorx",
        "#DeepConCNF_SS8: eight classes\n#probabilities are in the order of H G I E B T S L(loops)\n\n"
        + _rows(lambda i, aa, _, s: f"{i + 1:4} {aa} {_loop(s)}   {_scores(i, 'HGIEBTSC')} "),
        "sequence states8 scores8",
    ),
    Sample(
        "crnpred.out",
        "crnpred",
        f">prediction for: inputs/p.prof\n\nAA:       {SEQUENCE}\nSS:       {STATES}\nCN:       {'BE' * 12}\n//\n\n"
        ">#   AA : SS P_H P_E P_C : CN     : RWCO\n"
        + _rows(
            lambda i, aa, s, _: f"{i + 1:5} {aa} : {s}  {_scores(i, 'HEC', ' ', '3.0f', 100)} : B {i:4} : {10 * i:4}"
        ),
        "sequence scores contacts",
    ),
    Sample(
        "p.tsv",
        "table",
        f"id\tsequence\tstates\tstates8\treliability\np\t{SEQUENCE}\t{STATES}\t{STATES8}\t{DIGITS}\n",
        "sequence states8 digits",
    ),
    Sample(
        "p.json",
        "json",
        json.dumps([{"id": "p", "sequence": SEQUENCE, "states": STATES, "probabilities": PROBABILITIES.tolist()}]),
        "sequence scores",
    ),
    Sample(
        "p.dssp",
        "dssp",
        "==== Secondary Structure Definition by the program DSSP ====\n  #  RESIDUE AA STRUCTURE BP1 BP2  ACC\n"
        + _rows(
            lambda i, aa, _, s: f"{i + 1:5}{i + 1:5} A {aa}  {s.replace('C', ' ')}           0   0  100      0, 0.0"
        ),
        "sequence states8",
    ),
    Sample(
        "p.stride",
        "stride",
        _rows(
            lambda i, aa, _, s: (
                f"ASG  {_NAMES[aa]} A {i + 1:4} {i + 1:4}    {s}          Name    -60.00    -40.00      50.0      ~~~~"
            )
        ),
        "sequence states8",
    ),
    Sample(
        "ss.txt",
        "rcsb-ss",
        f">1ABC:A:sequence\n{SEQUENCE}\n>1ABC:A:secstr\n{STATES8.replace('C', ' ')}\n",
        "sequence states8",
    ),
]
WITH_STATES = {sample.name: sample for sample in _ALL}

_OTHERS = [
    Sample("p.fasta", "fasta", f">p\n{SEQUENCE}\n", ""),
    Sample("p.a3m", "alignment", f">p\n{SEQUENCE}\n>hit\n--{SEQUENCE[2:9]}aa{SEQUENCE[9:-1]}G\n", ""),
    Sample("p.sto", "stockholm", f"# STOCKHOLM 1.0\np   {SEQUENCE}\nhit ..{SEQUENCE[2:-1]}G\n//\n", ""),
    Sample(
        "p.pssm",
        "pssm",
        "\nLast position-specific scoring matrix computed\n         "
        + "".join(f"{letter:>4}" for letter in 2 * AMINO_ACIDS)
        + "\n"
        + _rows(
            lambda i, aa, *_: f"{i + 1:5} {aa}  " + "".join(f"{n:4}" for n in _LOG_ODDS[i] + [5] * 20) + "  0.50 0.10"
        )
        + "\n                      K         Lambda\n",
        "",
    ),
    Sample("p.mtx", "mtx", f"{len(SEQUENCE)}\n{SEQUENCE}\n" + "1.0e-02\n" * 12 + _rows(lambda *_: " -100" * 28), ""),
    Sample(
        "p.pdb",
        "coordinates",
        gzip.decompress((files("eva_jury") / "demo/structures/1ejg_A.pdb.gz").read_bytes()).decode(),
        "",
    ),
]
SAMPLES = WITH_STATES | {sample.name: sample for sample in _OTHERS}
