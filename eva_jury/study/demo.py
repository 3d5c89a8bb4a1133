"""The whole job, on real data that ships with the package."""

from pathlib import Path

from eva_jury.core.progress import Progress, silent
from eva_jury.study.evaluation import Evaluation
from eva_jury.study.files import evaluate

FOLDER = Path(__file__).parents[1] / "demo"
CAVEAT = "These chains are old, and the methods may have been trained on them: the demo ranks nothing."


def evaluate_demo(progress: Progress = silent) -> Evaluation:
    methods = [*(str(FOLDER / name) for name in ("psipred", "sspro", "reprof")), "crn-single"]
    evaluation = evaluate(FOLDER / "structures", methods, ignore_cutoffs=True, progress=progress)
    evaluation.notes.append(CAVEAT)
    return evaluation
