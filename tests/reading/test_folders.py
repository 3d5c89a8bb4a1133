import io
import logging
import os
import sys

import numpy as np
import pytest

from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import Prediction, Target
from eva_jury.core.states import decode
from eva_predictors.reading import members, read_path
from tests.formats.samples import DIGITS, PROBABILITIES, SAMPLES, SEQUENCE, STATES, STATES8, states_of

SS2 = SAMPLES["p.ss2"].text


@pytest.fixture
def folder(tmp_path):
    """Writes files, each given as text or as a sample's name, into a folder `mine`, and reads it."""

    def read(files, role="predicted", **options):
        for name, text in files.items():
            path = tmp_path / "mine" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(SAMPLES[text].text if text in SAMPLES else text)
        return list(read_path(tmp_path / "mine", role=role, **options))

    return read


def names(records):
    return [(record.method, record.target) for record in records]


def test_a_folder_is_one_method_and_each_sub_folder_another(folder):
    files = dict.fromkeys(["b.ss2", "a.fasta.ss2", "run/one/a.ss2", "two/out/a.ss2", "three/out/a.ss2"], SS2)
    expected = [("mine", "a"), ("mine", "b"), ("one", "a"), ("three/out", "a"), ("two/out", "a")]
    assert names(folder(files)) == expected
    assert {record.method for record in folder({}, method="named")} == {"named"}


def test_a_folder_for_each_target_is_no_method(folder):
    assert names(folder({"one/a/a.ss2": SS2, "one/b/b.ss2": SS2})) == [("one", "a"), ("one", "b")]


def test_strays_are_passed_over_with_one_notice(folder, caplog):
    strays = {"README.txt": "id,sequence\n", ".DS_Store": "\0", "._a.ss2": "\0", "run.log": "done", ".git/b.ss2": SS2}
    companions = {
        "a.fasta": "p.fasta",
        "a.pssm": "p.pssm",
        "a.a3m": "p.a3m",
        "a.acc": ">a\n-ee-\n",
        "a.acc.txt": ">a\n-e\n",
    }
    with caplog.at_level(logging.INFO, "eva_jury"):
        records = folder({"a.ss2": SS2, "truth.tsv": "id\tseq\tobserved\na\tMKV\tCHH\n", **strays, **companions})
    assert names(records) == [("mine", "a")]
    assert len(caplog.records) == 1


@pytest.mark.parametrize(
    ("suffix", "text"), [("ss2", ""), ("ss2", "Segmentation fault"), ("txt", "<html>"), ("fas", ">a\nMKVAY\n")]
)
def test_a_broken_file_like_its_siblings_is_an_error_and_stops_no_other(folder, suffix, text):
    good, error = folder({f"a.{suffix}": text, f"b.{suffix}": SS2})
    assert (good.target, type(error), error.source.endswith(f"a.{suffix}")) == ("b", FormatError, True)


def test_a_path_with_nothing_to_use_is_an_error(folder, tmp_path):
    assert "holds no file that can be used" in str(*folder({"run.log": "done", "p.pssm": "p.pssm"}))
    assert "No such file" in str(*read_path(tmp_path / "absent", role="any"))


def test_from_applies_to_the_data_and_not_to_what_lies_beside_it(folder):
    bare = SAMPLES["raptorx.ss3"].text.split("\n", 2)[2]
    assert names(folder({"a.ss3": bare, "a.fasta": "p.fasta", "run.log": "done"}, format="raptorx")) == [("mine", "a")]
    with pytest.raises(InputError, match="choose from"):
        folder({}, format="nonesuch")


def test_psipreds_three_files_are_one_prediction_with_the_best_of_each(folder):
    first_pass = SAMPLES["first_pass.ss"].text.replace("   1 M C", "   1 M H")
    (prediction,) = folder({"a.ss": first_pass, "a.ss2": SS2, "a.horiz": "p.horiz"})
    assert states_of(prediction) == STATES
    np.testing.assert_allclose(prediction.probabilities, PROBABILITIES, atol=1e-6)
    np.testing.assert_allclose(prediction.reliability * 9, list(map(int, DIGITS)), atol=1e-5)


def test_a_methods_own_three_states_stand_beside_its_eight(folder):
    (prediction,) = folder({"a.ss3": SAMPLES["porter.ss3"].text.replace("M\tC", "M\tH", 1), "a.ss8": "porter.ss8"})
    assert (states_of(prediction), decode(prediction.states8)) == ("H" + STATES[1:], STATES8)
    assert not prediction.from_eight
    assert prediction.probabilities8 is not None


def test_records_of_files_with_many_are_paired_by_id_even_where_sequences_repeat(folder):
    other = STATES[::-1]
    files = {
        "out.ss": f">a\n{STATES}\n>b\n{other}\n",
        "out.ss8": f">b\n{other}\n>a\n{STATES8}\n",
        "input.fasta": f">a\n{SEQUENCE}\n>b\n{SEQUENCE}\n",
    }
    found = [(each.target, each.sequence, decode(each.states8)) for each in folder(files)]
    assert found == [("a", SEQUENCE, STATES8), ("b", SEQUENCE, other)]


def test_two_programs_that_disagree_in_one_folder_are_refused(folder):
    (error,) = folder({"a.ss2": SS2.replace("   1 M C", "   1 M H"), "a.spd3": "p.spd3"})
    assert "give each method a folder of its own" in str(error)


def test_a_lone_file_takes_its_sequence_from_the_fasta_of_its_name(folder, tmp_path):
    folder({"a.jnet": "alone.jnet", "a.fa": f">another title\n{SEQUENCE}\n", "b.jnet": "alone.jnet"})
    sequences = [next(read_path(tmp_path / f"mine/{name}.jnet", role="any")).sequence for name in "ab"]
    assert sequences == [SEQUENCE, None]


def test_a_fasta_of_another_length_is_an_error(folder):
    assert "24 states, but 3 residues" in str(*folder({"a.jnet": "alone.jnet", "a.fa": ">a\nMKV\n"}))


def test_observed_states_take_their_sequence_from_a_fasta_too(folder):
    (target,) = folder({"p.dssp": f">p\n{STATES8}\n", "p.fasta": "p.fasta"}, "observed")
    assert (target.sequence, decode(target.observed)) == (SEQUENCE, STATES8)


def test_a_sequence_and_its_profile_are_one_input_and_must_agree(folder):
    (target,) = folder({"p.fasta": "p.fasta", "p.a3m": "p.a3m", "p.pssm": "p.pssm"}, "input")
    assert target.profile.max() == 4
    assert "different sequences" in str(*folder({"p.fasta": f">title\nW{SEQUENCE[1:]}\n"}, "input"))


def test_with_no_role_sequences_are_read_only_where_no_states_are(folder):
    assert [type(record) for record in folder({"all.fasta": "p.fasta"}, "any")] == [Target]
    assert [type(record) for record in folder({"a.ss2": SS2}, "any")] == [Prediction]


def test_a_predictors_output_is_refused_as_observed(folder):
    assert "a predictor's output (psipred), not observed" in str(*folder({"a.ss2": SS2}, "observed"))


def test_part_of_a_folder_can_be_read(folder, tmp_path):
    folder({"one/a.ss2": SS2, "one/b.ss2": SS2, "README": "", "run.log": ""})
    assert list(members(tmp_path / "mine")) == ["one/a.ss2", "one/b.ss2", "run.log"]
    assert names(folder({}, members=["one/b.ss2"])) == [("one", "b")]
    assert folder({}, members=["run.log"]) == []


def test_links_are_followed_without_looping_and_pipes_are_not_opened(folder, tmp_path):
    folder({"one/a.ss2": SS2})
    (tmp_path / "mine/one/up").symlink_to("..")
    (tmp_path / "mine/one/b.ss2").symlink_to("a.ss2")
    (tmp_path / "mine/one/c.ss2").symlink_to("gone")
    os.mkfifo(tmp_path / "mine/one/d.ss2")
    *records, error = folder({})
    assert names(records) == [("one", "a"), ("one", "b")]
    assert "c.ss2: cannot be read" in str(error)


def test_standard_input_is_read(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SS2.encode())))
    assert names(read_path("-", role="predicted")) == [("stdin", "stdin")]
