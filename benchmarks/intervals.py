"""A mean over proteins, with its 95% interval."""

import numpy as np
import pandas as pd

from eva_jury.scores.significance import bootstrap


def mean(values: pd.Series, digits: int) -> str:
    known = values.dropna().to_numpy()
    if not len(known):
        return ""
    estimate = bootstrap(known[:, None], np.arange(len(known))).means()
    return f"{estimate.value[0]:.{digits}f} ± {estimate.margin[0]:.{digits}f}"
