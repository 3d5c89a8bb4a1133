import numpy as np

from eva_predictors.plm.narrowing import COLUMNS, fit_narrowing

STATES = np.random.default_rng(0).normal(3, 2, (40, 250, 300)).astype(np.float32)


def test_the_first_columns_hold_what_tells_the_labels():
    labels = STATES[..., 7:8] - STATES[..., 9:10]
    matrix, offset = fit_narrowing(zip(STATES, labels, strict=True))
    assert abs(np.corrcoef((STATES @ matrix + offset)[..., 0].ravel(), labels.ravel())[0, 1]) > 0.99


def test_without_labels_the_columns_are_centred_and_uncorrelated():
    matrix, offset = fit_narrowing((chain, chain[:, :0]) for chain in STATES)
    columns = np.vstack(STATES @ matrix + offset)
    np.testing.assert_allclose(columns.mean(axis=0), 0, atol=1e-3)
    np.testing.assert_allclose(np.corrcoef(columns.T), np.eye(COLUMNS), atol=1e-3)
