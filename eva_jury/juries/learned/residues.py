"""What the sequence alone tells a jury. Predictors that read only a profile never saw it."""

from collections.abc import Iterator, Sequence

import numpy as np

from eva_jury.core.records import AMINO_ACIDS
from eva_jury.core.residues import ONE_HOT, residue_codes
from eva_jury.core.states import Floats
from eva_jury.juries.learned.chains import Chains

# In the order of AMINO_ACIDS, after Fauchère and Pliska (1983), Pace and Scholtz (1998), and Chou and Fasman (1978).
# Proline has a trait of its own, so its values in the first two are tame.
_HYDROPHOBICITY = ".31 -1.01 -.6 -.77 1.54 -.22 -.64 0 .13 1.8 1.7 -.99 1.23 1.79 0 -.04 .26 2.25 .96 1.22"
_HELIX_COST = "0 .21 .65 .69 .68 .39 .4 1 .61 .41 .21 .26 .24 .54 1 .5 .66 .49 .53 .61"
_STRAND_PROPENSITY = ".83 .93 .89 .54 1.19 1.1 .37 .75 .87 1.6 1.3 .74 1.05 1.38 .55 .75 1.19 1.37 1.47 1.7"
_TURNS = ((100, 5), (170, 3))  # degrees from one side chain to the next in a helix and in a strand, and a reach


def _traits() -> Floats:
    scales = [np.array(scale.split(), float) for scale in (_HYDROPHOBICITY, _HELIX_COST, _STRAND_PROPENSITY)]
    proline, glycine, caps, basic, acidic = (
        np.isin([*AMINO_ACIDS], [*group]).astype(float) for group in ("P", "G", "DNST", "KR", "DE")
    )
    table = np.array([*scales, proline, glycine, caps, basic - acidic], np.float32)
    standard: Floats = (table - table.mean(axis=1, keepdims=True)) / table.std(axis=1, keepdims=True)
    return standard @ ONE_HOT.T  # other letters get 0


_TRAITS = _traits()


def sequence_evidence(sequences: Sequence[str], chains: Chains) -> Iterator[Floats]:
    types = residue_codes(*sequences)
    traits = _TRAITS.take(types, axis=1)
    yield 1.5 * ONE_HOT.T.take(types, axis=1)
    yield from chains.neighbours(0.4 * traits, -2, -1, 0, 1, 2)
    yield from chains.neighbours(0.25 * traits, -4, -3, 3, 4)
    yield chains.smoothed(traits, 5)
    yield chains.means(traits)
    for degrees, reach in _TURNS:
        angle = np.deg2rad(degrees * chains.before % 360).astype(np.float32)
        direction = np.array([np.cos(angle), np.sin(angle)])
        moment = chains.smoothed(direction * traits[0], reach)
        yield np.array([2 * np.hypot(*moment), 1.2 * (moment * direction).sum(axis=0)])  # its size, and who faces it
