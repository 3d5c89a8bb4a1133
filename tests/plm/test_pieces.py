from itertools import pairwise

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from eva_predictors.plm.pieces import WINDOW, blend, cut, pieces


@given(st.integers(1, 40_000))
@example(WINDOW + 1)
@example(2 * WINDOW - 200)
def test_pieces_fit_the_window_and_cover_the_chain_with_overlaps(length):
    parts = pieces(length)
    assert (parts[0].start, parts[-1].stop) == (0, length)
    assert all(part.stop - part.start <= WINDOW for part in parts)
    assert all(first.stop - second.start >= 200 for first, second in pairwise(parts))


def test_a_chain_that_fits_the_window_stays_whole():
    assert cut(["A" * WINDOW, "CD"]) == ["A" * WINDOW, "CD"]


@given(st.integers(1, 6000))
def test_blending_puts_each_row_back_in_its_place(length):
    rows = np.arange(length, dtype=np.float32)[:, None]
    np.testing.assert_allclose(blend(length, [rows[part] for part in pieces(length)]), rows, rtol=1e-6)


def test_one_piece_gives_way_to_the_next_gradually():
    size = pieces(1200)[0].stop
    joined = blend(1200, [np.zeros((size, 1), "f"), np.ones((size, 1), "f")])[:, 0]
    assert (joined[0], joined[-1]) == (0, 1)
    assert np.abs(np.diff(joined)).max() < 0.01
