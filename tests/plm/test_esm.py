import shutil

import pytest

from eva_jury.core.errors import InputError
from tests.plm.conftest import SMALLEST

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
SEQUENCES = [UBIQUITIN, "M", "ACDXBZUOKLM"]


@pytest.fixture(scope="module")
def load(torch):
    from eva_predictors.plm.hub import load_esm

    return load_esm


def states(esm, sequences):
    return [chain.cpu() for chain in esm.embed(sequences, [esm.depth - 2], lambda *_: None)]


def test_states_and_attention_are_those_of_the_transformers_library(torch, load, esm_folder):
    transformers = pytest.importorskip("transformers")
    reference = transformers.EsmModel.from_pretrained(esm_folder, attn_implementation="eager").eval()
    tokeniser = transformers.EsmTokenizer(str(esm_folder / "vocab.txt"))
    attention = {}
    ours = load(SMALLEST, dtype=torch.float32).embed(
        SEQUENCES, [4], lambda layer, chain, maps: attention.update({(layer, chain): maps.cpu()})
    )
    for chain, sequence in enumerate(SEQUENCES):
        with torch.no_grad():
            tokens = tokeniser(sequence, return_tensors="pt")
            theirs = reference(**tokens, output_hidden_states=True, output_attentions=True)
        expected = torch.nn.functional.layer_norm(theirs.hidden_states[5][0, 1:-1], (320,))
        torch.testing.assert_close(ours[chain][:, 0].cpu(), expected, atol=2e-3, rtol=0)
        for layer, maps in enumerate(theirs.attentions):
            torch.testing.assert_close(attention[layer, chain], maps[0], atol=2e-3, rtol=0)


def test_quicker_arithmetic_stays_close_to_float32(torch, load, esm):
    [exact] = states(load(SMALLEST, dtype=torch.float32), [UBIQUITIN])
    for model in esm, load(SMALLEST, dtype=torch.bfloat16):
        [quick] = states(model, [UBIQUITIN])
        assert (quick - exact).norm() < 0.1 * exact.norm()


def test_a_chain_is_embedded_alike_alone_and_in_a_batch(esm):
    [alone], [*_, together] = states(esm, [UBIQUITIN]), states(esm, SEQUENCES[::-1])
    assert (alone - together).norm() < 0.02 * alone.norm()


def test_a_letter_that_the_model_lacks_is_read_as_x(esm):
    assert states(esm, ["ACJDE"])[0].equal(states(esm, ["ACXDE"])[0])


def test_a_folder_that_lacks_files_is_told_which(load, esm_folder, tmp_path):
    shutil.copy(esm_folder / "config.json", tmp_path)
    with pytest.raises(InputError, match=r"has no vocab\.txt or model\.safetensors"):
        load(SMALLEST, tmp_path)


@pytest.mark.parametrize("name", ["config.json", "vocab.txt", "model.safetensors"])
def test_a_damaged_file_is_refused(load, esm_folder, tmp_path, name):
    shutil.copytree(esm_folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="holds no sound ESM-2 model"):
        load(SMALLEST, tmp_path)


def test_a_failed_download_says_how_to_do_without_it(load, monkeypatch):
    def unreachable(*arguments, **options):
        raise ConnectionError("no route")

    monkeypatch.setattr("eva_predictors.plm.hub.hf_hub_download", unreachable)
    with pytest.raises(InputError, match=r"cannot download nobody/nothing \(no route\).*--weights"):
        load("nobody/nothing")
