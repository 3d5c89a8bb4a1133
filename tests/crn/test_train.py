import sys
from dataclasses import replace

import numpy as np
import pytest

import eva_jury
from eva_jury.core.states import reduce_states
from tests.crn.samples import chain, write_set

SMALL = {"units": 20, "window": 2, "rwco_window": 2, "context": 2}
SET = [f"--set={name}={value}" for name, value in SMALL.items()]


@pytest.fixture(autouse=True)
def chains(tmp_path):
    write_set(tmp_path, map(chain, range(24)))


def test_a_trained_model_is_used_by_path(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    trained = cli("train", "observed.tsv", "--profiles", "pssm", "--out", "mine.npz", "--format", "tsv", *SET)
    assert trained.status == 0
    assert trained.table.loc["all", "q3"] > 70
    assert eva_jury.predict(chain(0), "mine.npz")[0].cn is None  # the table had no contacts to learn
    scored = cli("evaluate", "observed.tsv", "mine.npz", "--profiles", "pssm", "--ignore-cutoffs", "--format", "tsv")
    assert scored.table.loc["mine", "q3_own"] > 80
    assert sum(answer.trained_on for answer in eva_jury.predict("pssm", "mine.npz")) in (21, 22)


def test_cross_validation_keeps_each_group_in_one_fold(cli):
    options = "--groups", "Family", "--folds", 3, "--per-protein", "--format", "tsv"
    folds = cli("train", "observed.tsv", "--profiles", "pssm", *options, *SET).table["fold"]
    assert len(folds) == 24
    assert len({(int(name[1:]) % 3, fold) for name, fold in folds.items()}) == folds.nunique() == 3


def test_copies_of_a_chain_cannot_leak_into_its_training_set():
    random = np.random.default_rng(0)
    noise = [replace(chain(seed), observed=random.integers(0, 3, 60, np.uint8)) for seed in range(6)]
    copies = [replace(target, id=f"{target.id}-{copy}") for target in noise for copy in range(4)]
    summary = eva_jury.train(copies, preset="linear", folds=3).summary.set_index("fold")
    assert summary.loc["all", "n"] == 24
    assert summary.loc["all", "q3"] < 45
    assert summary.loc["all", "cn_cor"] > 0.2


def test_three_state_sequences_train_a_three_state_model(tmp_path):
    bare = [
        replace(t, observed=reduce_states(t.observed), eight_state=False, profile=None) for t in map(chain, range(20))
    ]
    training = eva_jury.train(bare, out=tmp_path / "bare.npz", parameters=SMALL)
    [answer] = eva_jury.predict(chain(50).sequence, training.path)
    assert (answer.method, answer.states8) == ("bare", None)
    assert np.corrcoef(answer.cn, chain(50).cn)[0, 1] > 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--preset", "paper"], "no chain has a profile"),
        (["--preset", "best"], "unknown preset"),
        (["--set", "beta"], "NAME=VALUE"),
        (["--set", "features=dna"], "unknown features"),
        (["--groups", "fold"], "columns are: family"),
        (["--groups", "family"], "3 groups"),
        (["--out", "crn.npz"], "a predictor already"),
        (["--out", "taken.npz"], "--force"),
        (["--out", "pssm"], "is a folder"),
        (["--set", "epochs=1"], "pip install"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_overwritten(cli, tmp_path, monkeypatch, options, message):
    monkeypatch.setitem(sys.modules, "torch", None)
    (tmp_path / "taken.npz").write_text("precious")
    finished = cli("train", "observed.tsv", *options)
    assert (finished.status, finished.out) == (1, "")
    assert message in finished.err
    assert (tmp_path / "taken.npz").read_text() == "precious"
