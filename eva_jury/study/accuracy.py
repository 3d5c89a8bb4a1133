"""The CRN paper's measures for predictions that are already paired with their targets."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from eva_jury.core.panel import offsets_of
from eva_jury.core.records import Prediction, Target
from eva_jury.core.states import decode, reduce_states, reduction_label
from eva_jury.scores.contacts import cor_and_deva
from eva_jury.scores.pairs import score
from eva_jury.study.sources import batched

MEASURES = ["q3", "sov", "cn_cor", "cn_deva", "rwco_cor", "rwco_deva"]


def accuracy(pairs: Iterable[tuple[Target, Prediction]], reduction: str) -> pd.DataFrame:
    """A row for each pair. Contact scores are NaN where either side has no contacts."""
    tables = []
    for batch in batched(pairs, 500):
        targets, answers = zip(*batch, strict=True)
        lengths = [len(target.sequence) for target in targets]
        observed = [decode(reduce_states(target.observed, reduction)) for target in targets]
        table = score(observed, [decode(answer.states) for answer in answers])
        table["reduction"] = [reduction_label(reduction, target.eight_state) for target in targets]
        for name in ("cn", "rwco"):
            seen, guessed = (
                np.concatenate(
                    [
                        np.full(length, np.nan, np.float32) if (values := getattr(record, name)) is None else values
                        for record, length in zip(side, lengths, strict=True)
                    ]
                )
                for side in (targets, answers)
            )
            table[f"{name}_cor"], table[f"{name}_deva"] = cor_and_deva(seen, guessed, offsets_of(lengths))
        tables.append(table.assign(id=[target.id for target in targets])[["id", *MEASURES, "reduction"]])
    return pd.concat(tables, ignore_index=True)
