import numpy as np
import pytest

from eva_jury.core.panel import offsets_of
from eva_jury.core.residues import residue_codes
from eva_jury.scores.contacts import cor_and_deva, q2, totals_by_type, two_state_counts
from eva_jury.scores.measures import ratio


def test_cor_and_deva_follow_their_definitions_and_skip_gaps():
    random = np.random.default_rng(0)
    observed, predicted = random.uniform(0, 40, (2, 50)).astype(np.float32)
    observed[3] = predicted[30] = np.nan
    cor, deva = cor_and_deva(observed, predicted, offsets_of([20, 30]))
    for protein, span in enumerate([np.delete(np.arange(20), 3), np.delete(np.arange(20, 50), 10)]):
        x, y = observed[span], predicted[span]
        assert cor[protein] == pytest.approx(np.corrcoef(x, y)[0, 1])
        assert deva[protein] == pytest.approx(np.sqrt(np.mean((x - y) ** 2)) / x.std())


def test_constant_or_missing_values():
    observed = np.array([1, 2, 3, 5, 5, 1, 2], np.float32)
    predicted = np.array([2, 2, 2, 1, 2, np.nan, np.nan], np.float32)
    cor, deva = cor_and_deva(observed, predicted, offsets_of([3, 2, 2]))
    np.testing.assert_allclose([cor, deva], [[0, np.nan, np.nan], [1, np.nan, np.nan]])


def test_q2_splits_each_amino_acid_at_its_own_mean():
    observed, predicted = np.array([[10, 20, 1, 3, np.nan], [14, 16, 2.5, 9, 1]], np.float32)
    types = residue_codes("AAG", "GG")
    thresholds = ratio(*totals_by_type(observed, types))[types]
    assert thresholds.tolist() == [15, 15, 2, 2, 2]
    assert q2(two_state_counts(observed, predicted, thresholds, offsets_of([3, 2]))) == pytest.approx([200 / 3, 100])
