"""Every choice that goes into a model. The defaults are those of Kinjo and Nishikawa (2005)."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from eva_jury.core.errors import InputError
from eva_jury.core.states import reduction_table

# The least and the greatest value of each number.
_RANGES = {
    **dict.fromkeys(["window", "rwco_window", "context"], (0, 100)),
    **dict.fromkeys(["networks", "stages"], (0, 100)),
    **dict.fromkeys(["smallest_block", "largest_block"], (1, 200)),
    **dict.fromkeys(["alpha", "beta", "learning_rate", "weight_decay"], (0, 100)),
    **dict.fromkeys(["ridge", "cn_ridge", "rwco_ridge"], (1e-6, 1e12)),
    "units": (1, 20_000),
    "tolerance": (1e-9, 0.1),
    "seed": (0, 400_000),
    **dict.fromkeys(["epochs", "readout_only"], (0, 10_000)),
    "readouts": (1, 100),
    "stage_share": (0, 1),
    "width": (32, 2048),
    **dict.fromkeys(["dropout", "input_dropout"], (0, 0.9)),
}


@dataclass(frozen=True, slots=True)
class Recipe:
    features: str = "pssm"  # a key of features.FEATURES, or the name of another package's source
    reduction: str = "strict"  # of the three states given by default
    eight_states: bool = False  # learn all eight, so that any reduction can be given
    seed: int = 0

    stages: int = 1  # each later stage also sees the outputs of the one before
    networks: int = 10  # in each stage; 0 leaves the linear part alone
    units: int = 2000
    alpha: float = 0.01
    beta: float = 0.5
    smallest_block: int = 2
    largest_block: int = 20
    tolerance: float = 1.2e-4
    window: int = 9  # half-width, over the features
    rwco_window: int = 26
    context: int = 9  # half-width, over the outputs of the stage before
    global_features: bool = False  # the features' mean, the length and the position
    ridge: float = 0.5  # the paper has none; these keep small sets solvable
    cn_ridge: float = 0.5
    rwco_ridge: float = 5.0

    epochs: int = 0  # of the non-linear read-out; 0 is none
    readouts: int = 1  # trained from different seeds, and averaged
    stage_share: float = 0.0  # of the last stage in CN and RWCO, beside the read-outs
    readout_only: int = 0  # so many of the features' last columns go past the stages, to the read-out alone
    width: int = 128
    layers: str = "ccrcr"  # c is a convolution and r a bidirectional LSTM
    dropout: float = 0.15
    input_dropout: float = 0.0
    learning_rate: float = 0.01
    weight_decay: float = 0.05

    def __post_init__(self) -> None:
        reduction_table(self.reduction)
        for name, (least, most) in _RANGES.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"{name} must lie between {least} and {most}, not {getattr(self, name)}")
        for broken, rule in (
            (self.smallest_block > self.largest_block, "smallest_block must not exceed largest_block"),
            (not self.stages and not self.epochs, "a model needs stages or epochs"),
            (self.width % 32, "width must be a multiple of 32"),
            (set(self.layers) - set("cr"), "layers takes only the letters c and r"),
        ):
            if broken:
                raise InputError(rule)

    @property
    def outputs(self) -> int:
        """The states, CN and RWCO."""
        return 10 if self.eight_states else 5

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with other values, which may be given as text.

        >>> Recipe().changed({"beta": "0.1"}).beta
        0.1
        """
        known = [field.name for field in fields(self)]
        values: dict[str, Any] = {}
        for given, value in changes.items():
            if (name := given.strip().lower().replace("-", "_")) not in known:
                raise InputError(f"unknown parameter {given!r}; choose from {', '.join(known)}")
            kind = type(getattr(self, name))
            try:
                text = str(value).strip().lower()
                values[name] = {"true": True, "false": False}[text] if kind is bool else kind(text)
            except (KeyError, ValueError):
                expected = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
                raise InputError(f"{name} takes {expected}, not {value!r}") from None
        return replace(self, **values)


PAPER = Recipe()
DEEP = Recipe(
    features="profile",
    reduction="standard",
    eight_states=True,
    stages=2,
    networks=1,
    units=600,
    alpha=0.04,
    window=7,
    rwco_window=7,
    global_features=True,
    ridge=10.0,
    cn_ridge=100.0,
    rwco_ridge=300.0,
)
PRESETS = {
    "deep": DEEP,
    "single": replace(DEEP, features="sequence"),
    "paper": PAPER,
    "linear": replace(PAPER, networks=0),
}
