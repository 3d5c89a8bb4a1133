"""The language-model CRNs in the wheel, as predictors. Light to import: torch loads with the first prediction."""

from importlib.util import find_spec
from pathlib import Path

from eva_jury.core.errors import InputError
from eva_predictors.crn.shipped import from_file
from eva_predictors.plugins import Predictor, Settings

WEIGHTS = Path(__file__).parent / "weights"


def crn_esm(settings: Settings) -> Predictor:
    """The most accurate model, from the sequence alone, on ESM-2 650M. Needs the extra `plm`."""
    return from_file(WEIGHTS / "crn-esm.npz", settings)


def crn_esm_small(settings: Settings) -> Predictor:
    """The same on ESM-2 150M, for a laptop."""
    return from_file(WEIGHTS / "crn-esm-small.npz", settings)


def require_extra(purpose: str) -> None:
    if not all(map(find_spec, ("torch", "safetensors", "huggingface_hub"))):
        raise InputError(f'{purpose} needs the extra plm; in the clone of eva-jury, run: pip install ".[plm]"')
