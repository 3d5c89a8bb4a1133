from dataclasses import replace

import numpy as np
import pytest

from eva_jury import Study, evaluate
from eva_jury.core.errors import InputError
from eva_jury.study.reporting import comparison_page
from tests.records import noisy_field, prediction, target

RATES = {"x": 0.25, "y": 0.25, "z": 0.3, "new": 0.1, "twin": 0.1}
TARGETS, PREDICTIONS = noisy_field(20, RATES)


def of(*methods):
    return [each for each in PREDICTIONS if each.method in methods]


@pytest.fixture
def study():
    with Study() as study:
        study.add_targets(TARGETS)
        study.add_predictions(of("x", "y", "z"))
        yield study


def jury_q3(*methods):
    return evaluate(TARGETS, of(*methods), juries="weighted").leaderboard.set_index("method").q3["jury-weighted"]


def test_the_jury_never_contains_the_newcomer_and_files_are_not_stored(study):
    from_files = study.compare(of("new"))
    assert study.list("methods").method.tolist() == ["x", "y", "z"]
    study.add_predictions(of("new"))
    assert study.compare("new").differences.equals(from_files.differences)
    rows = from_files.differences.set_index(["method", "other"])
    assert rows.q3_other["new", "jury-weighted"] == jury_q3("x", "y", "z")
    assert rows.q3["jury-weighted+new", "jury-weighted"] == jury_q3("x", "y", "z", "new")
    assert from_files.verdict.startswith(f"new has a Q3 of {from_files.q3:.1f} on 20 proteins: +")
    assert from_files.rank == 1


def test_no_version_of_the_newcomer_sits_on_the_jury(study):
    comparison = study.compare([replace(each, method="x") for each in of("new")])
    assert (comparison.method, comparison.evaluation.juries[0].members) == ("x@new", ("y", "z"))
    study.add_jury("panel", ["x", "y"])
    with pytest.raises(InputError, match="x sits on the jury panel"):
        study.compare("x", jury="panel")


def test_a_small_difference_says_how_many_proteins_would_settle_it(study):
    study.add_predictions(of("new", "twin"))
    comparison = study.compare("new", "twin")
    [row] = comparison.differences.to_dict("records")
    gaps = np.subtract(*comparison.evaluation.scorecard.q3(["new", "twin"]).T)
    assert not row["significant"]
    assert row["proteins_needed"] == pytest.approx((2.8 * gaps.std(ddof=1) / gaps.mean()) ** 2, rel=0.15)
    assert [row[name] for name in ("wins", "ties", "losses")] == [sum(gaps > 0), sum(gaps == 0), sum(gaps < 0)]
    assert "would settle it" in comparison.verdict


def test_the_page_says_that_its_ceiling_leaves_the_newcomer_out(study):
    [board] = [
        part for part in comparison_page(study.compare(of("new"))).parts() if getattr(part, "name", "") == "leaderboard"
    ]
    assert board.footnotes[board.marks["best-per-protein"]].endswith("It leaves out new.")


def test_only_a_significant_loss_is_worse(study):
    study.add_predictions(of("new", "twin"))
    assert [study.compare("z").is_worse_than(name) for name in ("new", "jury", "best")] == [True] * 3
    assert not any(study.compare(a).is_worse_than(b) for a, b in [("new", "twin"), ("twin", "new"), ("new", "z")])
    with pytest.raises(InputError, match="choose from"):
        study.compare("z").is_worse_than("nobody")


def test_errors_by_hand():
    with Study() as study:
        study.add_targets(target("a", "CHHHHCEEEC"))
        study.add_predictions([prediction("a", "old", "CCHHHCEEEE"), prediction("a", "new", "CCHHCCECEC")])
        comparison = study.compare("new")
    assert comparison.overlap.values.tolist() == [["old", pytest.approx(100 / 3), 50, 1]]
    failures = comparison.failures.set_index("group")
    groups = ["helix", "coil", "helix ends", "helix cores", "strand ends", "strand cores", "1 to 99"]
    assert failures.q3[groups].tolist() == [50, 100, 0, 100, 100, 0, 70]
    assert comparison.worst.values.tolist() == [["a", 10, 70, 80, -10]]
    assert comparison.is_worse_than("old")
