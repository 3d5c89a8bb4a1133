"""Made-up fields that between them fill every part of a report."""

from dataclasses import replace

import numpy as np

from eva_jury import evaluate
from tests.records import noisy_field, prediction, target

HOSTILE = ["</script><b>", "=1+1", "../x", "constructor"]
VOTING = ["winner", "simple", "weighted"]


def full_field(names=("good", "fair", "poor", "bad"), ids=(), column="source"):
    """Twelve proteins with contacts and a column of the user's. The first method gives all that a method can."""
    targets, predictions = noisy_field(12, dict(zip(names, (0.1, 0.15, 0.2, 0.4), strict=True)))
    random, renamed = np.random.default_rng(0), dict(zip((each.id for each in targets), ids, strict=False))
    contacts = {each.id: random.uniform(5, 40, 80).astype(np.float32) for each in targets}
    for k, each in enumerate(targets):
        notes = {column: names[k % 2], "sccs": "ab"[k % 3 > 0] + ".1.1.1"}
        targets[k] = replace(each, id=renamed.get(each.id, each.id), cn=contacts[each.id], annotations=notes)
    for k, each in enumerate(predictions):
        if each.method == names[0]:
            chances = np.eye(3, dtype=np.float32)[each.states] * 0.7 + 0.1
            noise = random.normal(0, 5, 80).astype(np.float32)
            each = replace(each, probabilities=chances, cn=np.abs(contacts[each.target] + noise))
        predictions[k] = replace(each, target=renamed.get(each.target, each.target))
    return targets, predictions


def learned_field():
    """Enough proteins for a learned jury. Only `good` gives probabilities and contacts; `seer` is the best."""
    targets, predictions = noisy_field(32, {"good": 0.15, "poor": 0.5, "seer": 0.03})
    random = np.random.default_rng(0)
    targets = [replace(each, cn=random.uniform(5, 40, 80).astype(np.float32)) for each in targets]
    for k, each in enumerate(targets):
        chances = np.eye(3, dtype=np.float32)[predictions[k].states] * 0.55 + 0.15
        predictions[k] = replace(predictions[k], probabilities=chances, cn=each.cn + random.random(80, np.float32))
    return targets, predictions


def odd_evaluations():
    one, two = target("one", "CHHHHCCEEC"), target("two", "CCEEEECCHH")
    first = [prediction("one", "a", "CHHHCCCEEC"), prediction("two", "a", "CCEEECCCHH")]
    return {
        "one protein": evaluate([one], [first[0], prediction("one", "b", "CCCCCCCCCC")]),
        "one method": evaluate([one, two], first),
        "no common protein": evaluate([one, two], [first[0], prediction("two", "b", "CCEEECCCHH")]),
    }
