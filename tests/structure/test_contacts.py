import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eva_jury.core.errors import InputError
from eva_jury.structure.contacts import contacts
from eva_jury.structure.neighbours import close_pairs


def random_walk(seed, length, missing=0.0):
    random = np.random.default_rng(seed)
    steps = random.normal(size=(length, 3))
    points = np.cumsum(3.8 * steps / np.linalg.norm(steps, axis=1, keepdims=True), axis=0)
    points[random.random(length) < missing] = np.nan
    return points


def distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


walks = st.builds(random_walk, st.integers(0, 1000), st.integers(1, 300), st.sampled_from([0, 0.2, 1]))


@given(walks)
def test_close_pairs_are_those_of_the_full_distance_matrix(points):
    assert sorted(close_pairs(points, 9.0).tolist()) == np.argwhere(np.triu(distances(points) < 9, 1)).tolist()


@given(walks)
def test_contacts_equal_the_definition_summed_over_all_pairs(points):
    separation = abs(np.arange(len(points))[:, None] - np.arange(len(points)))
    weights = np.nan_to_num(1 / (1 + np.exp(np.minimum(3 * (distances(points) - 12), 500)))) * (separation > 2)
    unresolved = points[:, 0] * 0
    cn, rwco = contacts(points)
    np.testing.assert_allclose(cn, weights.sum(1) + unresolved, rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(rwco, (weights * separation).sum(1) + unresolved, rtol=1e-6, atol=1e-4)


def test_a_gap_counts_in_the_contact_order():
    cn, rwco = contacts([[0, 0, 0], *[[np.nan] * 3] * 5, [12, 0, 0]])
    assert (cn[0], cn[6], rwco[0], rwco[6]) == (0.5, 0.5, 3, 3)


def test_a_chain_as_long_as_titin_needs_no_square_matrix():
    cn, _ = contacts(np.arange(35_000)[:, None] * [4.0, 0, 0])
    np.testing.assert_allclose(cn[10:-10], 1, atol=1e-4)


def test_residues_on_top_of_each_other_are_refused():
    with pytest.raises(InputError, match="on top of each other"):
        contacts(np.zeros((5000, 3)))
