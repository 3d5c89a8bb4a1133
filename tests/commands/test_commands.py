import os
import pickle
import select
import shutil
import sys
from datetime import date

import pytest

from eva_jury.core.errors import FormatError, PredictionError
from eva_jury.core.records import Method, Target
from eva_jury.core.states import HELIX, decode, reduce_states
from eva_predictors import limits
from eva_predictors.commands import commands_from, load_commands
from eva_predictors.plugins import Settings
from eva_predictors.profiles.log_odds import lone_profile
from tests.structures.oracle import DEMO, read_text, targets

TARGETS = [Target("one", "MKVLADEWRQ"), Target("two", "GSVIVTNGAD")]
PRELUDE = "import os, sys, time; title, sequence = open(sys.argv[1]).read().split()\n"
ANSWER = "print(title, sequence, 'CHHHHHHHHC', sep='\\n')"
SS2 = r"printf '# PSIPRED VFORMAT\n\n   1 M C   0.9 0.1 0.0\n   2 K H   0.1 0.9 0.0\n'"


@pytest.fixture
def command(tmp_path):
    def make(code=None, threads=2, **table):
        if code is not None:
            table["arguments"] = [sys.executable, "-c", PRELUDE + code, "{input}", "{here}"]
        return commands_from({"mine": table}, Settings(threads=threads), source=tmp_path / "x.toml")[0]

    return make


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_answers_come_in_order_under_the_tables_name_and_version_after_pickling(command):
    predictor = pickle.loads(pickle.dumps(command(ANSWER, version="2b", cutoff=date(2020, 1, 2))))
    assert list(predictor.methods) == [Method("mine", "2b", date(2020, 1, 2))]
    found = [(p.target, p.method, p.version, p.sequence, decode(p.states)) for p in predictor.predict(TARGETS)]
    assert found == [(target.id, "mine", "2b", target.sequence, "CHHHHHHHHC") for target in TARGETS]


def test_targets_run_side_by_side_in_folders_of_their_own_that_are_removed(command, tmp_path):
    meet = "open(f'{sys.argv[2]}/{title[1:]}', 'w').write(os.getcwd())\n"
    meet += "while len(os.listdir(sys.argv[2])) < 2: time.sleep(0.01)\n"
    assert [len(answer.states) for answer in command(meet + ANSWER, timeout=20).predict(TARGETS)] == [10, 10]
    folders = {path.read_text() for path in tmp_path.iterdir()}
    assert len(folders) == 2
    assert not any(map(os.path.exists, folders))


def test_a_failure_keeps_its_stderr_and_stops_no_other(command):
    failed, answered = command(f"if title == '>one': sys.exit('no dictionary')\n{ANSWER}").predict(TARGETS)
    assert (failed.target, failed.detail) == ("one", "no dictionary")
    assert str(failed).endswith("exited with status 1: no dictionary")
    assert answered.target == "two"


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("", "wrote nothing to standard output"),
        ("print('hello')", "standard output: is in no known format"),
        ("print(title, sequence[:9], 'CHHHHHHHC', sep='\\n')", "predicted 9 residues of 10"),
        ("sequence = 'W' + sequence[1:]\n" + ANSWER, "residue 1 is W, not M"),
        (f"{ANSWER}; title += 'b'; {ANSWER}", "wrote 2 predictions"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9"),
    ],
)
def test_a_wrong_answer_is_a_failure(command, code, problem):
    [failed] = command(code).predict(TARGETS[:1])
    assert problem in failed.problem


def test_rare_residues_may_come_back_changed_and_stderr_is_no_failure(command):
    code = "sequence = sequence.replace('U', 'C').replace('O', 'X'); print('careful', file=sys.stderr)\n"
    [answer] = command(code + ANSWER).predict([Target("rare", "MKUGIBZXOJ")])
    assert answer.sequence == "MKUGIBZXOJ"


def test_no_shell_sees_an_argument_or_an_id(command, tmp_path):
    text = f"$(touch {tmp_path}/made); *"
    [failed] = command(arguments=[sys.executable, "-c", "import sys; sys.exit(sys.argv[1])", text]).predict(TARGETS[:1])
    [answer] = command(ANSWER).predict([Target(f"../{text}\n>x", "MKVLADEWRQ")])
    assert (failed.detail, answer.target) == (text, f"../{text}\n>x")
    assert not list(tmp_path.iterdir())


@pytest.fixture
def lifeline(tmp_path):
    """A program whose child holds a pipe open for `two`; and a wait for the pipe's next bytes, b"" at its end."""
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    script(tmp_path / "slow", f'grep -q two "$1" || exit 1\n(echo up; sleep 100) > "{tmp_path}/pipe" &\nwait')
    yield lambda: select.select([reader], [], [], 20)[0] and os.read(reader, 10)
    os.close(reader)


def test_a_time_out_kills_the_programs_children_too(command, lifeline):
    [failed] = command(arguments=["./slow", "{input}"], timeout=1).predict(TARGETS[1:])
    assert failed.problem == "slow timed out after 1 s"
    assert (lifeline(), lifeline()) == (b"up\n", b"")


def test_programs_are_killed_when_the_caller_stops_listening(command, lifeline):
    def interrupted():
        yield TARGETS[1]
        assert lifeline() == b"up\n"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(command(arguments=["./slow", "{input}"]).predict(interrupted()))
    assert lifeline() == b""


def test_a_program_that_never_stops_printing_is_stopped(command, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    [failed] = command("while True: print('x' * 999, flush=True); time.sleep(0.01)").predict(TARGETS[:1])
    assert "printed more than" in failed.problem


def test_a_missing_program_or_profile_fails_each_target(command):
    assert "cannot run no-such-program" in next(command(arguments=["no-such-program"]).predict(TARGETS)).problem
    assert "needs a profile" in next(command(ANSWER, input="pssm").predict(TARGETS)).problem


@pytest.mark.skipif(not shutil.which("reprof"), reason="reprof is not installed")
@pytest.mark.parametrize("kind", ["fasta", "pssm"])
def test_reprof_runs_for_real(command, kind):
    [solved] = targets(read_text(DEMO / "1a8o_A.pdb.gz"))
    target = Target(solved.id, solved.sequence, profile=lone_profile(solved.sequence))
    [answer] = command(preset="reprof", input=kind).predict([target])
    assert not isinstance(answer, PredictionError), answer
    assert (answer.states == reduce_states(solved.observed)).mean() > 0.65
    assert answer.probabilities[:, HELIX].max() > 0.8


@pytest.mark.parametrize(
    ("preset", "stand_in"),
    [
        ("psipred", f'#!/bin/sh\n{SS2} > "$(basename "$1" .fasta).ss2"'),
        ("scratch", '#!/bin/sh\n[ "$3" = 1 ] && (head -1 "$1"; echo CH) > "$2.ss"'),
        ("s4pred", f"import os, sys; assert sys.argv[1:3] == ['--outfmt', 'ss2']; os.system({SS2!r})"),
    ],
)
def test_a_preset_drives_a_stand_in_with_the_documented_usage(command, tmp_path, preset, stand_in):
    (tmp_path / "tool").write_text(stand_in)
    (tmp_path / "tool").chmod(0o755)
    [answer] = command(preset=preset, program="./tool").predict([Target("t", "MK")])
    assert decode(answer.states) == "CH"


def test_other_top_level_keys_are_left_alone(tmp_path):
    (path := tmp_path / "x.toml").write_text('\ufeffweeks = 3\n[predictor.a]\npreset = "reprof"\ncutoff = 2011-01-02\n')
    assert load_commands(path, Settings())[0].methods[0] == Method("a", "", date(2011, 1, 2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("arguments = 'prog {input}'", "arguments must be a list"),
        ("arguments = ['prog', 1]", "each word in quotes"),
        ("", "give a preset"),
        ("preset = 'phd'", "unknown preset 'phd'; choose from"),
        ("preset = 's4pred'", "give the key program"),
        ("arguments = ['prog', '{output}']", "give the key output"),
        ("preset = 'reprof'\ntime_out = 5", "unknown key 'time_out'"),
        ("preset = 'reprof'\ntimeout = 0", "above 0"),
        ("preset = 'reprof'\nversion = 1.10", "version must be text"),
        ("preset = 'reprof'\ninput = 'a3m'", "unknown input"),
        ("preset = 'reprof'\nformat = 'nope'", "unknown format"),
        ("preset = 'reprof'\noutput = '../x'", "own folder"),
        ("preset = reprof", "not TOML.*line 2"),
        ("[[predictor.b]]", "as a table"),
    ],
)
def test_a_faulty_configuration_names_its_cause(tmp_path, text, message):
    (path := tmp_path / "x.toml").write_text(f"[predictor.a]\n{text}\n")
    with pytest.raises(FormatError, match=f"x.toml: .*{message}"):
        load_commands(path, Settings())
