import pytest

from eva_jury import evaluate
from eva_jury.core.errors import InputError
from tests.records import noisy_field


@pytest.mark.parametrize("rule", ["winner", "weighted"])
def test_sizes_and_contributions_agree_with_the_leaderboard(rule):
    field = noisy_field(30, {"noise": 0.67, "a": 0.1, "b": 0.2, "c": 0.25})
    evaluation = evaluate(*field, juries=[rule, f"{rule}:a,b,c"])
    q3, found = evaluation.leaderboard.set_index("method").q3, evaluation.jury_sizes(rule)
    best = found.sizes.query("choice == 'best'")
    assert best.members.tolist() == ["a", "a,b", "a,b,c", "noise,a,b,c"]
    assert best.q3.iloc[[0, 2, 3]].tolist() == pytest.approx(q3[["a", f"jury-{rule}:a,b,c", f"jury-{rule}"]].tolist())
    assert found.contributions.difference[0] == pytest.approx(q3[f"jury-{rule}"] - q3[f"jury-{rule}:a,b,c"])
    assert "best 3" in found.verdict


def test_the_luck_of_the_chosen_is_not_counted():
    evaluation = evaluate(*noisy_field(10, {f"m{k}": 0.3 for k in range(12)}), juries="none")
    held_out = evaluation.jury_sizes().sizes.query("size == 1").q3
    assert (held_out < evaluation.leaderboard.query("kind == 'method'").q3.max() - 0.5).all()


def test_too_few_proteins_are_declined():
    with pytest.raises(InputError, match="at least 10"):
        evaluate(*noisy_field(5, {"a": 0.1, "b": 0.2})).jury_sizes()
