import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import eva_jury
from eva_jury.core.errors import InputError, PredictionError
from eva_jury.core.records import Target
from eva_jury.core.states import decode
from eva_predictors.crn.modelfile import load
from eva_predictors.crn.shipped import WEIGHTS
from tests.crn import oracle
from tests.crn.samples import UBIQUITIN, chain, pssm_text

MODELS = ["crn", "crn-linear", "crn-paper", "crn-single"]


def test_a_bare_sequence_is_answered_by_crn_single():
    [answer] = eva_jury.predict(UBIQUITIN.lower())
    assert (answer.method, answer.target, answer.sequence) == ("crn-single", "sequence1", UBIQUITIN)
    assert decode(answer.states[[3, 26, 28]]) == "EHH"  # the first strand, and the helix
    assert answer.cn[2] > answer.cn[75]  # Ile3 is in the core, Gly76 in the tail


def test_a_search_with_no_hits_is_answered_by_crn_single(tmp_path):
    database = tmp_path / "db.fasta"
    database.write_text(f">relative\n{UBIQUITIN.replace('K', 'R').replace('I', 'V')}\n")
    assert [p.method for p in eva_jury.predict([UBIQUITIN, chain(1).sequence], database=database)] == [
        "crn",
        "crn-single",
    ]


@pytest.mark.parametrize("model", MODELS)
def test_answers_are_whole_at_any_length(model):
    targets = [chain(1, 1), chain(2, 2), replace(chain(3, 9), sequence="AXUZB*OJK"), chain(4, 70)]
    for target, answer in zip(targets, eva_jury.predict(targets, model), strict=True):
        assert (answer.method, answer.target) == (model, target.id)
        assert answer.probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
        assert np.array_equal(answer.states, answer.probabilities.argmax(axis=1))
        assert min(answer.cn.min(), answer.rwco.min(), answer.reliability.min()) >= 0


@pytest.mark.parametrize("model", ["crn", "crn-paper"])
def test_answers_depend_on_neither_threads_nor_company(model):
    targets = [chain(seed, 40 + 31 * seed) for seed in range(5)]
    alone = [eva_jury.predict(target, model, threads=1)[0] for target in targets]
    for threads in (1, 3, 8):
        for a, b in zip(alone, eva_jury.predict(targets, model, threads=threads), strict=True):
            assert np.array_equal(a.probabilities, b.probabilities)
            assert np.array_equal(a.rwco, b.rwco)


def test_crn_paper_holds_the_papers_networks():
    model, target = load(WEIGHTS / "crn-paper.npz"), chain(5, 12)
    exacting = replace(model, recipe=replace(model.recipe, tolerance=1e-6))
    assert exacting.outputs(target.profile) == pytest.approx(oracle.outputs(model, target.profile), abs=5e-4)


def test_strict_states_are_fewer_and_a_version_of_their_own():
    [standard], [strict] = (eva_jury.predict(chain(6, 200), reduction=name) for name in (None, "strict"))
    assert strict.probabilities[:, 2].mean() > standard.probabilities[:, 2].mean() + 0.01
    assert (standard.version.split("-")[1], strict.version.split("-")[1]) == ("standard", "strict")


def test_memory_grows_linearly_up_to_titin():
    peaks = []
    for length in (100, 7000, 35_000):
        tracemalloc.start()
        [answer] = eva_jury.predict(Target("t", (UBIQUITIN * 500)[:length]), threads=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert np.isfinite(answer.rwco).all()
    assert peaks[2] < min(5.5 * peaks[1], 1e9)


def test_a_training_chain_is_marked_and_a_test_chain_is_not(shared):
    from training import corpus

    rows = corpus.table(shared / "data/astral40/domains.tsv").set_index("id")
    splits = corpus.table(shared / "data/astral40/splits.tsv").set_index("id")["split"]
    names = ["d12asa_", splits[splits == "test"].index[0]]
    assert [p.trained_on for p in eva_jury.predict(list(rows.loc[names, "sequence"]))] == [True, False]


def test_faults_are_raised_by_the_api():
    with pytest.raises(PredictionError, match="not a finite number"):
        eva_jury.predict(replace(chain(0), profile=np.full((60, 20), np.inf, "f")))
    with pytest.raises(InputError, match="no sequence"):
        eva_jury.predict(Target("t", "XXXX"))
    with pytest.raises(eva_jury.EvaJuryError, match="profiles"):
        eva_jury.predict("profiles")


def test_the_command_goes_on_past_a_bad_file(cli, tmp_path):
    (tmp_path / "a.pssm").write_text(pssm_text(chain(0)))
    finished = cli("predict", "missing.pssm", "a.pssm", "--model", "crn-linear", "--to", "json")
    assert finished.status == 1
    assert "missing.pssm" in finished.err
    assert "trained on strict states" in finished.err
    assert [row["states"] for row in json.loads(finished.out)] == [
        decode(eva_jury.predict(chain(0), "crn-linear")[0].states)
    ]


def test_predicting_does_not_import_torch():
    code = f"import sys, eva_jury; eva_jury.predict('{UBIQUITIN}'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
