"""What file names and titles say: a target's id, and what kind of file to expect."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COMPRESSED = _words("gz bz2 xz")
ARCHIVES = _words("zip tar tgz tbz tbz2 txz xlsx xlsm")
SEQUENCES = _words("fasta fa faa fas fsa seq")
ALIGNMENTS = _words("a3m a2m afa aln msa")
ONE_TARGET = _words(
    "ss2 ss3 ss_sa ss3_simp ss8_simp psipred_ss2 horiz jnet concise reprof rdbprof spd3 spd33 spot1d "
    "dssp stride pdb ent cif mmcif"
)
# A file with such a suffix is meant to hold states, so it is faulty, not stray, if it cannot be read.
STATES = ONE_TARGET | _words("ss ss8 casp")
# Predictors write these beside their states, in the same layouts and partly in the same letters.
OTHER_FEATURES = {
    **dict.fromkeys(_words("acc acc20 acc_simp"), "accessibility"),
    **dict.fromkeys(_words("diso diso_simp"), "disorder"),
    **dict.fromkeys(_words("tm2 tm2_simp tm8 tm8_simp phdhtm"), "membrane helices"),
}
_KNOWN = (
    COMPRESSED
    | ARCHIVES
    | SEQUENCES
    | ALIGNMENTS
    | STATES
    | OTHER_FEATURES.keys()
    | _words("txt out tsv csv tab json jsonl dat pred result rdb prof prof_rdb phd psipred s4pred netsurfp rsa")
    | _words("crnpred pssm profile ascii mtx sto stk sth stockholm ali 3line")
)
_NEVER_DATA = re.compile(r"[.~]|__MACOSX$|(read_?me|licen[cs]e|copying|makefile|changelog)(\.|$)", re.IGNORECASE)
_NO_ID = re.compile(r"(query|input|stdin|unk|unknown|unnamed|none|te?mp|t000_|-)?", re.IGNORECASE)


def split_name(name: str) -> tuple[str, str]:
    """A file's name less its known suffixes, and its last suffix in lower case. Compression and .txt hide none.

    >>> split_name("e1gk9.1A.fasta.SS2.gz"), split_name("run.log")
    (('e1gk9.1A', 'ss2'), ('run.log', 'log'))
    """
    stem, suffix = name, ""
    while True:
        before, _, last = stem.rpartition(".")
        if not before:
            return stem, suffix
        last = last.lower()
        if last not in COMPRESSED and (not suffix or (suffix == "txt" and last in _KNOWN)):
            suffix = last
        if last not in _KNOWN:
            return stem, suffix
        stem = before


def is_never_data(name: str) -> bool:
    """Whether this is a hidden file or folder, an editor's lock or backup, or a README and its like."""
    return name.endswith("~") or _NEVER_DATA.match(name) is not None


def title_id(title: str, default: str) -> str:
    """The first word of a title, unless it is a placeholder that programs put on every query. A path gives its stem.

    >>> title_id(">1abc_A lysozyme", "file"), title_id("query", "file"), title_id("runs/1abc.prof", "file")
    ('1abc_A', 'file', '1abc')
    """
    word = "".join(title.lstrip("> \t").split(maxsplit=1)[:1])
    folder, _, name = word.rpartition("/")
    if word.startswith(("/", "./")) or (folder and split_name(name)[0] != name):
        word = split_name(name)[0]
    return default if _NO_ID.fullmatch(word) else word
