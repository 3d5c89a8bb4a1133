"""A year of the weekly cycle on real chains with made-up dates, against one batch evaluation of those admitted.

    python -m benchmarks.weekly DATA [--chains 25]

crn-single runs in the cycle, and two noisy copies of the truth come through the inbox.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import eva_jury
from benchmarks.timing import EVA_JURY, VOTING, run
from eva_jury import Prediction, Target
from eva_jury.core.states import reduce_states
from tests.weekly.drop import Drop, wednesday
from training import corpus

WEEKS, RULES = 52, VOTING[1::2]


def noisy(target: Target, method: str, rate: float, random: np.random.Generator) -> Prediction:
    length = len(target.sequence)
    states = (reduce_states(target.observed) + (random.random(length) < rate) * random.integers(1, 3, length)) % 3
    digits = (random.integers(0, 10, length) / 9).astype(np.float32)
    return Prediction(target.id, method, states.astype(np.uint8), sequence=target.sequence, reliability=digits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds netsurfp2/")
    parser.add_argument("--chains", type=int, default=25, help="in each week")
    options = parser.parse_args()
    random, pool = np.random.default_rng(0), corpus.netsurf(options.data)
    chains, answers, cost, command = [], [], [], {}
    with TemporaryDirectory() as name:
        drop = Drop(Path(name))
        drop.configure("", models=["crn-single"])
        for week, drawn in enumerate(random.choice(len(pool), (WEEKS, options.chains), replace=False), 1):
            new = [replace(pool[k], released=wednesday(week)) for k in drawn]
            handed = [noisy(each, *method, random) for method in (("near", 0.2), ("far", 0.3)) for each in new]
            drop.release(f"week{week}", new)
            drop.hand_in(f"week{week}", handed)
            chains, answers, start = chains + new, answers + handed, time.process_time()
            if week in (2, WEEKS):
                arguments = "update", "--config", drop.config, "--db", drop.location, "--no-site", "--threads", "1"
                command[week] = run([*EVA_JURY, *arguments], drop.root).cpu
            else:
                drop.update()
                cost.append(time.process_time() - start)
        start = time.process_time()
        drop.update(site=True)
        site, admitted, found = time.process_time() - start, set(drop.list("targets").id), drop.scores(juries=RULES)
    kept = [each for each in chains if each.id in admitted]
    methods = {m: [each for each in answers if each.method == m and each.target in admitted] for m in ("far", "near")}
    batch = eva_jury.evaluate(kept, methods | {"crn-single": eva_jury.predict(kept, "crn-single")}, juries=RULES)
    columns = ["n", "q3", "sov", "bad", "mcc_h", "mcc_e"]
    gap = (batch.leaderboard.set_index("method")[columns] - found[columns]).abs().max(skipna=False).max(skipna=False)
    print(f"{len(kept)} of {len(chains)} chains admitted; the largest difference from one batch is {gap:.2g}")
    print(f"the command, CPU seconds: week 2 {command[2]:.2f}, week 52 {command[WEEKS]:.2f}; the site {site:.1f}")
    print(f"with no start-up: weeks 3 to 7 {np.mean(cost[1:6]):.2f}, weeks 47 to 51 {np.mean(cost[-5:]):.2f}")


if __name__ == "__main__":
    main()
