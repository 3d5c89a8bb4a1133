"""The models in the wheel, and users' own, as predictors. Light to import: numba loads with the first model."""

import zipfile
from pathlib import Path

from eva_predictors.plugins import Predictor, Settings

WEIGHTS = Path(__file__).parent / "weights"
HEADER = "eva-jury-model"  # the array that marks a model file


def crn(settings: Settings) -> Predictor:
    """The most accurate model for a profile."""
    return from_file(WEIGHTS / "crn.npz", settings)


def crn_single(settings: Settings) -> Predictor:
    """For a sequence with no profile."""
    return from_file(WEIGHTS / "crn-single.npz", settings)


def crn_paper(settings: Settings) -> Predictor:
    """Kinjo and Nishikawa's 10 networks of 2,000 units. Strict states."""
    return from_file(WEIGHTS / "crn-paper.npz", settings)


def crn_linear(settings: Settings) -> Predictor:
    """Kinjo and Nishikawa's linear window. Strict states."""
    return from_file(WEIGHTS / "crn-linear.npz", settings)


def is_model_file(path: Path) -> bool:
    if not path.is_file():  # opening a pipe would use it up
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{HEADER}.npy" in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def from_file(path: Path, settings: Settings) -> Predictor:
    from eva_predictors.crn.modelfile import load
    from eva_predictors.crn.predictor import CrnPredictor

    model = load(path)
    if "language_model" in model.about:
        from eva_predictors.plm.predictor import LanguagePredictor

        return LanguagePredictor(model, settings)
    single = model if model.recipe.features == "sequence" else load(WEIGHTS / "crn-single.npz", trusted=True)
    return CrnPredictor(model, single, settings)
