import hashlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag

from eva_predictors.crn import solver
from eva_predictors.crn.network import ConvergenceError, Network, draw
from tests.crn import oracle
from tests.crn.samples import chain


def solved(couplings, v, pssm, alpha, beta, tolerance):
    network = Network.arrange([(couplings, v)], alpha)
    return network.states(np.c_[pssm, np.ones(len(pssm))].astype("f"), beta, tolerance)


def test_networks_are_drawn_as_the_paper_says():
    couplings, v = draw(2000, 20, (2, 20), seed=1)
    assert sum(map(len, couplings)) == 2000
    assert {len(block) for block in couplings[:-1]} == set(range(2, 21))
    assert all(np.allclose(block @ block.T, np.eye(len(block))) for block in couplings)
    assert v.shape == (2000, 21)
    assert -1 <= v.min() < -0.99 < 0.99 < v.max() <= 1


@given(
    length=st.integers(1, 14),
    units=st.integers(1, 150),
    largest=st.integers(1, 25),
    alpha=st.sampled_from([0.003, 0.01, 0.1, 2]),
    beta=st.sampled_from([0, 0.1, 0.4, 0.5]),
    seed=st.integers(0, 1000),
)
def test_the_states_are_the_oracles(length, units, largest, alpha, beta, seed):
    couplings, v = draw(units, 20, (1, largest), seed)
    pssm = chain(seed, length).profile
    expected = oracle.states(block_diag(*couplings), v, pssm, alpha, beta)
    assert np.abs(solved(couplings, v, pssm, alpha, beta, 1e-6) - expected).max() < 5e-4


@pytest.mark.parametrize("pssm", [chain(0, 2001).profile, np.zeros((600, 20)), np.full((600, 20), -9)])
def test_long_and_monotonous_chains_satisfy_the_equation(pssm):
    couplings, v = draw(100, 20, (2, 20), 0)
    x = solved(couplings, v, pssm, 0.01, 0.5, 1e-5)
    padded, field = np.pad(x, ((1, 1), (0, 0))), 0.01 * np.c_[pssm, np.ones(len(pssm))] @ v.T
    residual = np.tanh(0.5 * (padded[:-2] + padded[2:]) @ block_diag(*couplings).T + field) - x
    assert np.sqrt((residual**2).mean()) < 5e-5


@given(length=st.integers(1, 40), members=st.integers(1, 4), outputs=st.integers(1, 11), seed=st.integers(0, 1000))
def test_networks_arranged_together_give_the_sum_of_their_shares(length, members, outputs, seed):
    networks = [draw(400, 20, (1, 6), seed + member) for member in range(members)]
    pssm, weights = chain(seed, length).profile, np.random.default_rng(seed).normal(size=(400 * members, outputs))
    states = np.hstack([solved(*each, pssm, 0.01, 0.5, 1e-6) for each in networks])
    together, drive = Network.arrange(networks, 0.01).sharing(weights), np.c_[pssm, np.ones(length)].astype("f")
    found = sum(together.settle(drive, 0.5, 1e-6, part)[0] for part in together.parts)
    np.testing.assert_allclose(found[:, :outputs], states @ weights, atol=1e-2)


@pytest.mark.parametrize(("kernel", "parts"), [("solver", ["lanes", "steps"]), ("readout", ["lanes"])])
def test_an_upgrade_cannot_leave_stale_compiled_code(kernel, parts):
    def source(name):
        return Path(solver.__file__).with_stem(name).read_text(encoding="utf-8")

    digest = hashlib.sha256("".join(map(source, parts)).encode()).hexdigest()[:8]
    assert f"compiled in: {digest}" in source(kernel), f"put {digest} into {kernel}.py"


def test_not_converging_is_an_error():
    with pytest.raises(ConvergenceError):
        solved(*draw(40, 20, (2, 20), 0), chain(0, 20).profile, 0.01, 3, 1e-3)
