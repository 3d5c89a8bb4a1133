import numpy as np
import pytest
from scipy import stats

from eva_jury.scores import significance
from eva_jury.scores.significance import LEVEL, bootstrap, eva_threshold, holm

TRIALS = 600


def simulated_field(random, proteins, methods, copies):
    """Equal methods whose Q3 is skewed like real ones, with a mean of 76; copies differ by a residue or so."""
    scores = 100 * random.beta(19, 6, (proteins, 1)) + 4 * random.standard_t(5, (proteins, methods))
    groups = np.repeat(np.arange(proteins), random.integers(1, copies + 1, proteins))
    return scores[groups] + random.normal(0, 0.5, (len(groups), methods)), groups


@pytest.mark.parametrize(("proteins", "methods", "copies"), [(8, 2, 1), (40, 2, 1), (40, 2, 8), (40, 6, 4)])
def test_equal_methods_differ_in_about_one_trial_in_twenty_and_intervals_cover(proteins, methods, copies, monkeypatch):
    monkeypatch.setattr(significance, "RESAMPLES", 300)
    random = np.random.default_rng(1)
    alarms = covered = 0
    for trial in range(TRIALS):
        result = bootstrap(*simulated_field(random, proteins, methods, copies), seed=trial)
        alarms += (holm(result.differences().p) < LEVEL).any()
        covered += abs(result.mean[0] - 76) <= result.means().margin[0]
    assert alarms / TRIALS <= 0.07  # 5%, and two standard errors of the simulation
    assert 0.925 <= covered / TRIALS <= 0.975


@pytest.mark.parametrize("proteins", [30, 5000])
def test_independent_proteins_give_the_paired_t_test(proteins):
    scores = np.random.default_rng(2).normal([76, 76.1], 4, (proteins, 2))
    difference = bootstrap(scores, np.arange(proteins)).differences()
    low, high = stats.ttest_rel(*scores.T).confidence_interval()
    assert difference.value[0, 1] == pytest.approx((low + high) / 2)
    assert difference.margin[0, 1] == pytest.approx((high - low) / 2, rel=0.06)


def test_too_few_proteins_show_nothing():
    scores = np.array([[80.0, 70.0]] * 6)
    assert np.isnan(bootstrap(scores, np.zeros(6)).differences().p[0, 1])
    assert bootstrap(scores[:5], np.arange(5)).differences().p[0, 1] > LEVEL
    assert bootstrap(scores, np.arange(6)).differences().p[0, 1] < LEVEL


def test_holm_by_hand():
    p = np.array([[1, 0.01, 0.04], [0.01, 1, 0.03], [0.04, 0.03, 1]])
    np.testing.assert_allclose(holm(p), [[1, 0.03, 0.06], [0.03, 1, 0.06], [0.06, 0.06, 1]])


def test_evas_rule_is_one_standard_error():
    assert eva_threshold(np.array([[70.0], [74.0], [78.0], [82.0]])) == pytest.approx(np.sqrt(80 / 3) / 2)
