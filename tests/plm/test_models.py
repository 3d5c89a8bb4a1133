"""Training and prediction, end to end, on the smallest ESM-2."""

import subprocess
import sys
from dataclasses import replace

import gemmi
import numpy as np
import pytest

import eva_jury
from eva_jury.core.errors import InputError
from eva_jury.core.records import Target
from eva_jury.study.accuracy import accuracy
from eva_predictors.crn.fitting import fit
from eva_predictors.crn.modelfile import save
from eva_predictors.plm.pieces import pieces
from tests.plm.conftest import SMALLEST, STRUCTURES

LEARNED = 14


def beta_carbons(chain):
    residues = gemmi.read_structure(str(STRUCTURES / f"{chain.id}.pdb.gz"))[0][0]
    return np.array([(r.find_atom("CB", "*") or r.find_atom("CA", "*")).pos.tolist() for r in residues], np.float32)


@pytest.fixture(scope="module")
def cache(esm, chains, tmp_path_factory):
    from eva_predictors.plm.cache import FeatureCache
    from eva_predictors.plm.projection import fit_projection

    projection = fit_projection(esm, [chain.sequence for chain in chains[:5]], list(map(beta_carbons, chains[:5])))
    cache = FeatureCache(tmp_path_factory.mktemp("cache"), esm, projection)
    cache.fill(chain.sequence for chain in chains[: LEARNED + 1])
    return cache


@pytest.fixture(scope="module")
def source(cache, chains):
    from eva_predictors.plm.training import fit_source

    return fit_source(SMALLEST, cache, chains[:LEARNED], {c.id: beta_carbons(c) for c in chains[:LEARNED]}, epochs=3)


@pytest.fixture(scope="module")
def model(source, cache, chains, tmp_path_factory):
    from eva_predictors.plm.training import LANGUAGE, examples

    *learned, unseen = examples(source, cache, chains[: LEARNED + 1])
    path = tmp_path_factory.mktemp("model") / "tiny.npz"
    with path.open("wb") as stream:
        save(source.attached_to(fit("tiny", learned, [unseen], replace(LANGUAGE, units=64))), stream)
    return path


def test_the_cache_gives_back_what_was_embedded_and_embeds_nothing_twice(torch, cache, chains):
    from eva_predictors.plm.features import embed

    sequence, reports = chains[0].sequence, []
    cache.fill([sequence, "ACDEF", "ACDEF"], lambda *report: reports.append(report))
    assert reports == [("Embedding", 1, 1)]
    [fresh] = embed(cache.esm, cache.projection, ["ACDEF"])
    torch.testing.assert_close(cache["ACDEF"].states, fresh.states.cpu(), atol=1e-3, rtol=1e-3)
    torch.testing.assert_close(cache["ACDEF"].pairs, fresh.pairs.cpu(), atol=1e-3, rtol=1e-3)


def test_a_true_contact_map_sums_to_the_observed_cn_and_rwco(torch, chains):
    from eva_predictors.plm.contact_network import summarise
    from eva_predictors.plm.projection import contact_maps

    chain, length = chains[5], len(chains[5].sequence)
    summary = summarise(contact_maps(beta_carbons(chain)).logit(), torch.zeros(length, 8)).numpy()
    np.testing.assert_allclose((summary[:, 0] + 4) * np.log(length), chain.cn, atol=0.01)
    np.testing.assert_allclose((summary[:, 1] + 2) * 2 * length, chain.rwco, atol=0.5)


def test_a_saved_model_predicts_unseen_chains_well_above_chance(model, chains):
    unseen = chains[LEARNED + 1 : LEARNED + 6]
    answers = eva_jury.predict(unseen, model)
    scores = accuracy(zip(unseen, answers, strict=True), "standard")
    assert scores.q3.mean() > 55
    assert scores.cn_cor.mean() > 0.4
    assert [(answer.target, answer.trained_on) for answer in answers] == [(chain.id, False) for chain in unseen]


def test_a_training_chain_is_flagged(model, chains):
    assert eva_jury.predict(chains[0], model)[0].trained_on


def test_the_shortest_and_oddest_chains_get_whole_answers(model):
    for answer in eva_jury.predict(["M", "MK", "AXBZJUO"], model):
        assert np.isfinite([answer.cn, answer.rwco]).all()
        np.testing.assert_allclose(answer.probabilities8.sum(axis=1), 1, atol=1e-5)


def test_a_long_chain_is_answered_by_its_pieces(model, chains, monkeypatch):
    monkeypatch.setattr("eva_predictors.plm.pieces.WINDOW", 260)
    sequence = "".join(chain.sequence for chain in chains)[:300]
    first, last = pieces(300)
    whole, start, end = eva_jury.predict([Target("a", s) for s in (sequence, sequence[first], sequence[last])], model)
    np.testing.assert_allclose(whole.rwco[:50], start.rwco[:50], atol=30)
    np.testing.assert_allclose(whole.probabilities[-50:], end.probabilities[-50:], atol=0.05)


def test_weights_from_a_folder_must_be_those_that_the_model_was_trained_on(model, esm_folder):
    assert len(eva_jury.predict("MKTAYIAK", model, weights=esm_folder)[0].states) == 8
    with pytest.raises(InputError, match=r"was trained on facebook/esm2_t30_150M_UR50D, and .* holds other weights"):
        eva_jury.predict("MKTAYIAK", "crn-esm-small", weights=esm_folder)


def test_train_saves_a_model_that_evaluate_takes(cli, esm, chains, monkeypatch, tmp_path):
    monkeypatch.setattr("eva_predictors.plm.training.CACHE", tmp_path)
    files = [STRUCTURES / f"{chain.id}.pdb.gz" for chain in chains]
    trained = cli("train", *files[:12], "--language-model", SMALLEST, "--set", "units=64", "--out", "mine.npz")
    assert trained.status == 0, trained.err
    scored = cli("evaluate", files[13], "mine.npz", "--ignore-cutoffs", "--format", "tsv")
    assert scored.table.q3.iloc[0] > 45


def test_train_refuses_options_that_a_language_model_would_ignore(cli, torch):
    assert "takes the place of --preset" in cli("train", "x", "--language-model", SMALLEST, "--preset", "paper").err
    assert "--weights needs --language-model" in cli("train", "x", "--weights", ".").err


def test_without_the_extra_the_error_gives_the_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for arguments in ("predict", "MKTAYIAK", "--model", "crn-esm-small"), ("train", "x", "--language-model", SMALLEST):
        finished = cli(*arguments)
        assert finished.status != 0
        assert 'pip install ".[plm]"' in finished.err


def test_torch_is_not_imported_until_a_language_model_predicts():
    program = "import sys, eva_jury.study.train, eva_predictors.plm.predictor; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
