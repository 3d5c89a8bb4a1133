"""The learned jury on the reference fields, cross-validated: its accuracy, its reliability and its cost.

    python -m benchmarks.learned_jury DATA [FIELD]... [--witness crn-esm]

With a witness, jpred4 is the sample of 500 whose homologues were kept out of that model's training.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.intervals import mean
from eva_jury.juries.voting import VOTING_RULES
from eva_jury.scores.reliability import accuracy_at_coverage, calibration, rated_counts
from eva_jury.study.evaluation import Evaluation
from eva_jury.study.files import temporary_study
from eva_jury.study.study import Study

FIELDS = ("jpred4", "rs126", "cb513_nets", "recent")
LEARNED = "jury-learned"
TENTHS = np.arange(1, 11) / 10
_RESAMPLES = 100


def study_of(folder: Path) -> Study:
    if (folder / "field.tsv").exists():
        return temporary_study(folder / "field.tsv")
    methods = [*folder.glob("predictions.*")] or sorted(each for each in folder.iterdir() if each.is_dir())
    return temporary_study(folder / "observed.tsv", methods)


def with_witness(study: Study, data: Path, field: str, witness: str) -> Evaluation:
    from benchmarks.plm import cached, predict
    from training.plm_data import held_out_sets

    unseen = held_out_sets(data)[field]
    if others := set(study.list("targets").id) - {target.id for target in unseen}:
        study.remove("targets", others)
    answers = [replace(each, method="witness") for each in predict(*cached(witness), unseen)]
    return study.scores(witnesses=answers)


def show_accuracy(evaluation: Evaluation) -> None:
    board = evaluation.leaderboard.set_index("method")
    print(board[["n", "q3", "sov", "gap_share"]].round(2).to_string())
    for score in ("q3", "sov"):
        each = evaluation.per_protein.query("ranked").pivot(index="id", columns="method", values=score)
        rivals = board[score].drop(LEARNED).groupby(board["kind"]).idxmax()
        print(f"lead in {score}:", "; ".join(f"{mean(each[LEARNED] - each[row], 2)} over {row}" for row in rivals))


def show_reliability(evaluation: Evaluation) -> None:
    """Each member's lead over the jury at each tenth of coverage, with an interval from resampled proteins."""
    parts: dict[str, list[tuple[np.ndarray, ...]]] = {}
    for judged in evaluation.judged():
        for row in (LEARNED, *evaluation.field.members):
            if (track := judged.panel.tracks[row]).reliability is not None:
                columns = (
                    np.split(c, judged.panel.offsets[1:-1]) for c in (judged.truth, track.states, track.reliability)
                )
                parts.setdefault(row, []).extend(zip(*columns, strict=True))

    def counts(row: str, proteins: np.ndarray) -> np.ndarray:
        return rated_counts(*map(np.concatenate, zip(*(parts[row][k] for k in proteins), strict=True)))

    everyone = np.arange(len(parts[LEARNED]))
    draws = [everyone, *np.random.default_rng(0).choice(everyone, (_RESAMPLES, len(everyone)))]
    curves = {row: np.array([accuracy_at_coverage(counts(row, draw), TENTHS) for draw in draws]) for row in parts}
    print(
        f"calibration error {calibration(counts(LEARNED, everyone)).error:.4f}; by tenths:", curves[LEARNED][0].round(1)
    )
    for row in [*parts][1:]:
        leads = curves[row] - curves[LEARNED]
        at = leads[0].argmax()
        print(f"  {row} is at best {leads[0, at]:+.2f} ± {1.96 * leads[1:, at].std():.2f}, at {TENTHS[at]:.0%}")


def show_cost(folder: Path) -> None:
    def seconds(juries: list[str] | None) -> float:
        start = time.process_time()
        assert len(study_of(folder).scores(juries=juries).leaderboard)
        return time.process_time() - start

    voting, learned = seconds([*VOTING_RULES]), seconds(None)
    print(f"from files: {voting:.2f} s of CPU with voting juries, {learned:.2f} s with all ({learned / voting:.1f}x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds fields/")
    parser.add_argument("fields", nargs="*", default=FIELDS)
    parser.add_argument("--witness", help="a language model's name or file; for jpred4 and recent")
    options = parser.parse_args()
    for field in options.fields:
        print(f"\n{field}")
        study = study_of(folder := options.data / "fields" / field)
        evaluation = with_witness(study, options.data, field, options.witness) if options.witness else study.scores()
        show_accuracy(evaluation)
        show_reliability(evaluation)
        if not options.witness:
            show_cost(folder)


if __name__ == "__main__":
    main()
