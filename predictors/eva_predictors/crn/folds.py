"""Dividing chains so that relatives stay together."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from eva_jury.core.progress import Progress, silent
from eva_predictors.crn.threads import cores

_RELATED = 1e-3  # E-value


def families(sequences: Sequence[str], threads: int | None = None, progress: Progress = silent) -> list[int]:
    """A label for each sequence, shared by those that phmmer links, directly or through others."""
    from pyhmmer import easel, hmmer
    from scipy.sparse import coo_array, csgraph

    numbers = {sequence: number for number, sequence in enumerate(dict.fromkeys(sequences))}
    alphabet = easel.Alphabet.amino()
    texts = (easel.TextSequence(name=str(number), sequence=sequence) for sequence, number in numbers.items())
    block = easel.DigitalSequenceBlock(alphabet, (text.digitize(alphabet) for text in texts))
    # A small set is judged as if it were large: one chance link would join two families.
    found = hmmer.phmmer(block, block, cpus=cores(threads), E=_RELATED, Z=max(len(block), 10_000))
    links = [(number, number) for number in range(len(block))]
    for number, hits in enumerate(found):
        links += [(number, int(hit.name)) for hit in hits.reported]
        progress("Finding relatives", number + 1, len(block))
    _, labels = csgraph.connected_components(coo_array((np.ones(len(links)), tuple(np.array(links).T))))
    return [int(labels[numbers[sequence]]) for sequence in sequences]


def deal(groups: Sequence[Hashable], folds: int, seed: int) -> list[set[int]]:
    """The indices in each fold. Whole groups go, largest first, to the fold that is smallest so far."""
    sizes = list(Counter(groups).items())
    shuffled = [sizes[index] for index in np.random.default_rng(seed).permutation(len(sizes))]
    filled, fold_of = [0] * folds, {}
    for group, size in sorted(shuffled, key=lambda pair: -pair[1]):
        fold_of[group] = filled.index(min(filled))
        filled[fold_of[group]] += size
    return [{index for index, group in enumerate(groups) if fold_of[group] == fold} for fold in range(folds)]
