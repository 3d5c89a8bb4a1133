import json
from dataclasses import fields
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eva_jury.core.errors import InputError
from eva_jury.core.records import AMINO_ACIDS, Prediction, Source, Target
from eva_jury.core.states import decode, encode
from eva_predictors.writing import WRITERS, write
from tests.formats.samples import SEQUENCE, STATES, STATES8, read, states_of

READABLE = [format for format in WRITERS if format != "jalview"]
RELIABILITY_ERROR = {"tsv": 0, "json": 0, "casp": 6e-4, "psipred": 2e-3, "psipred-horiz": 0.056}


@st.composite
def predictions(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    length = draw(st.integers(1, 130))
    states = encode("H" + "".join(random.choice(list(draw(st.sampled_from(["HEC", "HEC?", "C"]))), length - 1)))
    numbers = np.where(states == 8, np.nan, random.random(length)).astype(np.float32)
    scores = (random.dirichlet([1, 1, 1], length) + 0 * numbers[:, None]).astype(np.float32)
    extras = draw(st.sampled_from([{}, {"reliability": numbers}, {"probabilities": scores}]))
    sequence = draw(st.sampled_from([None, "M" + "".join(random.choice(list(AMINO_ACIDS), length - 1))]))
    name = draw(st.sampled_from(["1abc_A", "NA", "1e10", "=1+1", "'=x", "sp|P1|é", "#7", "-a"]))
    return Prediction(name, "mine", states, sequence=sequence, **extras)


def round_trip(tmp_path, records, format, role="any"):
    return read(tmp_path, "mine" + WRITERS[format].suffix, "".join(write(records, format)), role)


@pytest.mark.parametrize("format", READABLE)
@given(st.lists(predictions(), min_size=1, max_size=2))
def test_what_is_written_reads_back(tmp_path, format, written):
    for before, after in zip(written, round_trip(tmp_path, written, format), strict=True):
        assert (after.target, after.sequence, states_of(after)) == (before.target, before.sequence, states_of(before))
        if before.reliability is None or format == "fasta":
            assert after.reliability is None
        else:
            np.testing.assert_allclose(after.reliability, before.reliability, atol=RELIABILITY_ERROR[format])
        if before.probabilities is None:
            assert after.probabilities is None
        elif format in ("json", "psipred"):
            np.testing.assert_allclose(after.probabilities, before.probabilities, atol=2e-3)


def test_json_keeps_every_field(tmp_path):
    random = np.random.default_rng(1)
    cn, rwco, reliability = random.random((3, 24), np.float32)
    cn[3] = np.nan
    three, eight = (random.dirichlet([1] * width, 24).astype(np.float32) for width in (3, 8))
    source, profile = Source("first.cif", "ab12"), random.random((24, 20), np.float32)
    records = [
        Target("t", SEQUENCE, encode(STATES8), True, cn, rwco, profile, date(2020, 1, 2), {"q3": "a\n=b"}, source),
        Target("unsolved", SEQUENCE, source=source),
        Prediction(
            "t",
            "m",
            encode(STATES),
            reliability,
            SEQUENCE,
            three,
            encode(STATES8),
            eight,
            True,
            cn,
            rwco,
            "v2",
            True,
            False,
            source,
        ),
    ]
    assert len(json.loads("".join(write(records, "json")))) == 3
    for before, after in zip(records, round_trip(tmp_path, records, "json", "observed"), strict=True):
        for field in fields(before):
            np.testing.assert_equal(getattr(after, field.name), getattr(before, field.name), field.name)


def test_tsv_has_one_header_with_only_the_columns_in_use():
    plain = Prediction.from_letters("=a", "m", "CHH", "MKV")
    assert "".join(write([plain], "tsv")) == "id\tsequence\tstates\n'=a\tMKV\tCHH\n"
    assert "".join(
        write([plain, Prediction.from_letters("b", "n", "GHB")], "tsv", reduction="strict")
    ).splitlines() == [
        "id\tsequence\tstates\tstates8",
        "'=a\tMKV\tCHH\t",
        "b\t\tCHC\tGHB",
    ]


def test_a_field_survives_tsv(tmp_path):
    cn = np.float32([1.5, np.nan, 3])
    field = [Target("a", "MKV", encode("G?E"), True, cn, 2 * cn), Prediction.from_letters("a", "net", "CHH", "MKV")]
    target, prediction = round_trip(tmp_path, field, "tsv", "observed")
    assert (decode(target.observed), target.eight_state, prediction.method) == ("G?E", True, "net")
    np.testing.assert_equal([target.cn, target.rwco], [cn, 2 * cn])


def test_psipreds_layouts_are_spaced_as_other_programs_expect():
    prediction = Prediction(
        "p", "m", encode("H?"), sequence="MK", probabilities=np.float32([[0.7, 0.1, 0.2], [np.nan] * 3])
    )
    header, *rows = "".join(write([prediction], "ss2")).splitlines()
    assert header.split()[:4] == ["#", "PSIPRED", "VFORMAT", "(PSIPRED"]
    assert rows == ["", "   1 M H   0.200  0.700  0.100", "   2 K C   0.333  0.333  0.333"]
    assert "\nConf: 40\nPred: HC\n  AA: MK\n" in "".join(write([prediction], "horiz"))


def test_jalview_gets_a_row_of_glyphs_and_a_bar_graph_for_each_sequence():
    prediction = Prediction("p", "my\tnet", encode("CHE"), np.float32([0.5, 1, np.nan]))
    assert "".join(write([prediction], "jalview")).splitlines() == [
        "JALVIEW_ANNOTATION",
        "",
        "SEQUENCE_REF\tp",
        "NO_GRAPH\tmy_net\tSecondary structure\t|H|E|",
        "BAR_GRAPH\tmy_net reliability\tFrom 0 to 1\t0.500|1.000||",
    ]


def test_an_unknown_format_is_refused_before_anything_is_written():
    with pytest.raises(InputError, match="choose from tsv"):
        write([], "docx")
