from pathlib import Path

import pytest

import eva_jury

SMALLEST = "facebook/esm2_t6_8M_UR50D"
STRUCTURES = Path(eva_jury.__file__).parent / "demo/structures"


@pytest.fixture(scope="session")
def torch():
    for module in ("safetensors", "huggingface_hub"):
        pytest.importorskip(module, reason="needs the extra plm")
    return pytest.importorskip("torch", reason="needs the extra plm")


@pytest.fixture(scope="session")
def esm(torch):
    from eva_predictors.plm.hub import load_esm

    return load_esm(SMALLEST)


@pytest.fixture(scope="session")
def esm_folder(esm):
    from huggingface_hub import try_to_load_from_cache

    return Path(try_to_load_from_cache(SMALLEST, "config.json")).parent


@pytest.fixture(scope="session")
def chains():
    """Real chains with every residue resolved, shortest first."""
    whole = (chain for chain in eva_jury.read(STRUCTURES) if (chain.cn >= 0).all())
    return sorted(whole, key=lambda chain: len(chain.sequence))
