import pytest

from eva_jury.core.records import Target
from eva_jury.core.states import decode
from eva_predictors.formats.titled import kind
from tests.formats.samples import SEQUENCE, STATES, STATES8, read, states_of

SPACED = STATES.replace("C", " ")


def wrapped(letters, width=10):
    return [letters[start : start + width] for start in range(0, len(letters), width)]


LAYOUTS = {
    "plain": [SEQUENCE, STATES],
    "lower case": [SEQUENCE.lower(), STATES.lower()],
    "wrapped": [*wrapped(SEQUENCE), *wrapped(STATES)],
    "wrapped evenly": [*wrapped(SEQUENCE, 12), *wrapped(STATES, 12)],
    "in turns": [row for pair in zip(wrapped(SEQUENCE), wrapped(STATES), strict=True) for row in pair],
    "in turns, evenly": [row for pair in zip(wrapped(SEQUENCE, 12), wrapped(STATES, 12), strict=True) for row in pair],
    "blocks of ten": [" ".join(wrapped(SEQUENCE)), " ".join(wrapped(STATES))],
    "dashes": [SEQUENCE, STATES.replace("C", "-")],
    "loops": [SEQUENCE, STATES.replace("C", "L")],
    "spaces": [SEQUENCE, SPACED],
    "spaces, wrapped": [*wrapped(SEQUENCE, 11), *wrapped(SPACED, 11)],
    "padded": [f"{SEQUENCE}  ", "", f"  {STATES} "],
    "stop": [f"{SEQUENCE}*", STATES],
    "three and eight": [SEQUENCE, STATES, STATES8],
    "a record each": [SEQUENCE, ">p_ss", STATES],
}


@pytest.mark.parametrize("role", ["observed", "predicted"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_chains(tmp_path, layout, role):
    record = "\n".join([">p some words", *LAYOUTS[layout], ""])
    records = read(tmp_path, "x.txt", record + record.replace(">p", ">q"), role)
    assert [(each.sequence, states_of(each)) for each in records] == [(SEQUENCE, STATES)] * 2
    assert [each.id if role == "observed" else each.target for each in records] == ["p", "q"]


@pytest.mark.parametrize("letters", [STATES, SPACED, STATES.replace("C", "-").lower()])
@pytest.mark.parametrize("width", [5, 12, 80])
def test_states_alone_are_no_sequence_however_they_are_wrapped(tmp_path, letters, width):
    (prediction,) = read(tmp_path, "x.txt", "\n".join([">p", *wrapped(letters, width), ""]))
    assert (prediction.sequence, states_of(prediction)) == (None, STATES)


@pytest.mark.parametrize("tail", ["HHHHHH", "LE", "GSGSGSGSGSGSGSGSGSGSGSGS", ""])
def test_a_tag_or_linker_on_the_last_line_is_sequence(tmp_path, tail):
    (target,) = read(tmp_path, "x.fasta", f">p\n{SEQUENCE}\n{tail}\n")
    assert (target.sequence, target.observed) == (SEQUENCE + tail, None)


def test_a_peptide_of_state_letters_is_a_sequence_among_others_or_as_input(tmp_path):
    assert [each.sequence for each in read(tmp_path, "x.fa", f">a\nHELLCEL\n>b\n{SEQUENCE}\n")] == ["HELLCEL", SEQUENCE]
    assert read(tmp_path, "x.fa", ">a\nHELLCEL\n", "input")[0].sequence == "HELLCEL"


def test_states_are_no_input_for_a_predictor(tmp_path):
    assert "no sequence" in str(read(tmp_path, "x.ss", f">p\n{STATES}\n", "input")[0])


def test_eight_states_are_decided_for_the_whole_file(tmp_path):
    targets = read(tmp_path, "x.txt", f">a\n{SEQUENCE}\n{STATES}\n>b\n{SEQUENCE}\n{STATES8}\n", "observed")
    assert [target.eight_state for target in targets] == [True, True]
    assert read(tmp_path, "x.ss8", f">a\n{STATES}\n")[0].from_eight


def test_a_mask_under_observed_states_hides_residues(tmp_path):
    (target,) = read(tmp_path, "x.txt", ">p\nMKVA\nCHHE\n0110\n", "observed")
    assert decode(target.observed) == "?HH?"


def test_plain_fasta_as_observed_is_unsolved_and_keeps_rare_residues(tmp_path):
    (target,) = read(tmp_path, "x.fa", ">NA\nmkvlaugib\nzxojll*\n", "observed")
    assert isinstance(target, Target)
    assert (target.id, target.sequence, target.observed) == ("NA", "MKVLAUGIBZXOJLL", None)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (f"{SEQUENCE}\n{STATES.replace('E', 'X', 1)}", ":6: q: unknown state 'X' at residue 12"),
        (f"{SEQUENCE}\n{STATES[1:]}", ":4: q: 24 residues, but 23 states"),
        (f"{SEQUENCE}\n{SPACED.rstrip()}", ":4: q: 24 residues, but 22 states (if coil is a space"),
        ("MKVAYWRD\nCCHHHHC", ":4: q: 8 residues, but 7 states"),
        (SEQUENCE, ":4: q: a sequence, but no states"),
        (f"{SEQUENCE}\n{STATES}\n{STATES[::-1]}", ":4: q: two rows of states"),
    ],
)
def test_a_faulty_record_costs_only_itself(tmp_path, rows, message):
    good, error = read(tmp_path, "x.txt", f">p\n{SEQUENCE}\n{STATES}\n>q\n{rows}\n", "predicted")
    assert good.target == "p"
    assert str(error).startswith(f"{tmp_path / 'x.txt'}{message}")


def test_s_for_sheet_is_refused_rather_than_read_as_coil(tmp_path):
    assert "write strand as E" in str(read(tmp_path, "x.txt", f">p\n{SEQUENCE}\n{STATES.replace('E', 'S')}\n")[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (">a\nMKVAYW\n>b\nMRVAFW\n", "fasta"),
        (">a\nMKVAYW\n>b\nMRvafW\n", "fasta"),
        (">a\n--HH--\n>b\n-EEE--\n", "fasta"),
        (">a\nMKV\n---\n>b\nMRV\n-H-\n", "fasta"),
        (">a\nMKVAYW\n>b\n-RVAF-\n", "alignment"),
        (">a\nMKVAYW\n>b\nMRVggAFW\n", "alignment"),
    ],
)
def test_only_gaps_or_insertions_make_an_alignment(text, expected):
    assert kind(text) == expected
