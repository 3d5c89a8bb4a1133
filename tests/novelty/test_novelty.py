import csv
import gzip
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import AMINO_ACIDS, Target
from eva_predictors.novelty import Relative, Rule, screen, search
from eva_predictors.novelty.rule import hssp_curve
from eva_predictors.reading import read_path

THESEUS = Path("/usr/share/doc/theseus/examples")
TAG = "MGSSHHHHHHSSGLVPRGSHM"


def protein(seed, length=100):
    return "".join(random.Random(seed).choices(AMINO_ACIDS, k=length))


def mutated(sequence, every):
    """Each so many-th residue is another; the ends stay."""
    places = range(every // 2, len(sequence) - 1, every)
    return "".join(AMINO_ACIDS[AMINO_ACIDS.index(r) - 1] if at in places else r for at, r in enumerate(sequence))


def verdicts(sequences, earlier=None, reference=None, **options):
    return screen([Target(f"c{n}", each) for n, each in enumerate(sequences)], earlier or {}, reference, **options)


@pytest.mark.parametrize(
    ("length", "identity"),
    {
        11: 100,
        12: 98.784,
        20: 71.916,
        50: 41.727,
        100: 28.983,
        200: 21.981,
        300: 20.014,
        450: 19.537,
        451: 19.5,
    }.items(),
)
def test_the_curve_is_rosts(length, identity):
    assert hssp_curve(length) == pytest.approx(identity, abs=5e-4)


def test_a_rejection_names_the_relative_and_the_alignment():
    related, new = verdicts([mutated(protein(1), 10), protein(2)], {"old": protein(1)})
    assert new is None
    assert str(related) == "related to old (an earlier target): 90% identical over 100 residues, HSSP value 61.0"


def test_gap_columns_do_not_count():
    [relative] = verdicts([protein(1)[:50] + "PPPPP" + protein(1)[50:]], {"old": protein(1)})
    assert (relative.identity, relative.length) == (100, 100)


def test_both_the_curve_and_significance_must_be_met():
    pair = [mutated(protein(1), 10)], {"old": protein(1)}
    assert verdicts(*pair, rule=Rule(hssp=61)) != [None]
    assert verdicts(*pair, rule=Rule(hssp=61.1)) == [None]
    assert verdicts(*pair, rule=Rule(e_value=1e-200)) == [None]


def test_within_the_week_every_better_chain_counts_admitted_or_not():
    a, b, c = (protein(seed) for seed in range(3))
    found = verdicts([a, a + b, b, a, a + b, c, mutated(b, 5)])
    assert [each and each.id for each in found] == [None, "c0", "c1", "c0", "c0", None, "c2"]
    assert found[1].where == "of the same week"


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.integers(14, 40), st.integers(2, 5))
def test_the_verdict_on_a_pair_depends_on_nothing_else(seed, length, every):
    old = protein(seed, length)  # so short that it may be significant or not
    crowd = [(f"other{n}", protein(-n - 1.5)) for n in range(2000)]
    crowd.insert(seed % 2000, ("old", old))
    [alone], [crowded] = (verdicts([mutated(old, every)], known) for known in ({"old": old}, dict(crowd)))
    assert alone == crowded


def test_a_relative_that_shares_no_word_is_found_in_any_block(monkeypatch):
    monkeypatch.setattr(search, "BLOCK", 4)
    known = {f"old{n}": protein(n) for n in range(10)}
    assert [each.id for each in verdicts([mutated(known[name], 4) for name in known], known, threads=2)] == [*known]


@pytest.mark.parametrize("tagged", [TAG + "{}", "{}ENLYFQGLEHHHHHH", "MDYKDDDDKGSAWSHPQFEKGGGSGGGSGGSAWSHPQFEK{}"])
def test_a_shared_tag_makes_no_relatives_and_hides_none(tagged):
    stranger, relative = verdicts(map(tagged.format, [protein(2), protein(1)[:40]]), {"old": tagged.format(protein(1))})
    assert (stranger, relative.id) == (None, "old")


@pytest.mark.parametrize("start", [0, 1450, 2900])
def test_a_domain_is_found_anywhere_in_a_long_chain(start):
    long = protein(1, 3000)
    domain = mutated(long[start : start + 100], 10)
    assert verdicts([domain], {"old": long}) == [Relative("old", "an earlier target", 90, 100)]
    assert verdicts([long], {"old": domain})[0].identity == 90


@pytest.mark.parametrize("odd", ["M", "X" * 50, "GPP" * 20, "HHHHHH", "UOBZJ" + protein(1)])
def test_an_odd_chain_is_new_once(odd):
    first, second = verdicts([odd, odd], {"old": protein(9), "blank": "X" * 60})
    assert (first, second.id) == (None, "c0")


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: ("\ufeff" + text.replace("\n", "\r\n\r\n")).encode(),
        lambda text: f"Known chains\n{text.lower().rstrip()}*".encode(),
    ],
)
def test_the_reference_is_read_however_it_was_saved(tmp_path, saved):
    text = f">1dna_a mol:na length:6  DNA\nAC05GT\n>1old_a mol:protein\n{protein(1)[:60]}\n{protein(1)[60:]}\n"
    (tmp_path / "known").write_bytes(saved(text))
    found = verdicts([mutated(protein(1), 10), protein(2)], reference=tmp_path / "known")
    assert found == [Relative("1old_a", "in the reference", 90, 100), None]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "cannot be read"),
        (b"", "holds no protein"),
        (">a\nMKV\n".encode("utf-16"), "UTF-8"),
        (b">a\nMKV\n>b\nMK7V\n", "known:3: unknown amino acid '7'"),
        (gzip.compress(b">a\nMKV\n")[:-4], "cannot be read"),
    ],
)
def test_a_bad_reference_admits_nothing(tmp_path, content, words):
    if content is not None:
        (tmp_path / "known").write_bytes(content)
    with pytest.raises(FormatError, match=words):
        verdicts([protein(1)], reference=tmp_path / "known")


def test_a_reference_that_holds_the_candidate_itself_is_pointed_out(tmp_path, caplog):
    (tmp_path / "known").write_text(f">1ABC_A\n{protein(1)}\n")
    assert screen([Target("1abc_B", protein(1))], {}, tmp_path / "known") != [None]
    assert "holds 1abc_B itself" in caplog.text


@pytest.mark.parametrize("setting", [{"hssp": float("nan")}, {"e_value": 0}])
def test_an_impossible_rule_is_refused(setting):
    with pytest.raises(InputError):
        Rule(**setting)


@pytest.mark.skipif(not THESEUS.is_dir(), reason="Debian's theseus-examples is not installed")
def test_one_chain_of_each_family_is_admitted():
    families = {
        target: family
        for family in ("cytochromes", "ldh", "trypsins")
        for path in sorted((THESEUS / family).glob("*.pdb.gz"))[:25]
        for target in read_path(path, role="observed")
    }
    found = screen([*families], {})
    admitted = [family for family, relative in zip(families.values(), found, strict=True) if relative is None]
    assert admitted == ["cytochromes", "ldh", "trypsins"]


@pytest.mark.skipif(not shutil.which("blastp"), reason="BLAST+ is not installed")
def test_nearly_all_of_blasts_relatives_are_found(shared):
    from benchmarks.novelty import blast_pairs, our_pairs

    rows = csv.DictReader((shared / "data/astral40/domains.tsv").read_text().splitlines(), delimiter="\t")
    known = {row["id"]: row["sequence"] for row in rows}
    queries = dict(random.Random(1).sample([*known.items()], 100))
    theirs = blast_pairs(queries, known)
    assert len(theirs & our_pairs(queries, known)) >= 0.95 * len(theirs) > 50
