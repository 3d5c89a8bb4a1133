"""Kinjo and Nishikawa (2005) as printed, in float64 and with no tricks. Equation numbers are theirs."""

import numpy as np
from scipy import sparse

from eva_predictors.crn.lanes import LANES
from eva_predictors.crn.network import draw
from eva_predictors.crn.ridge import network_seed


def matrices(recipe, member):
    couplings, v = draw(
        recipe.units, 20, (recipe.smallest_block, recipe.largest_block), network_seed(recipe, 0, member)
    )
    return sparse.csr_array(sparse.block_diag(couplings)), v


def states(w, v, pssm, alpha, beta):
    """Equations 11 to 14, with the β that 12 and 13 leave out."""
    length = len(pssm)
    field = alpha * np.c_[pssm, np.ones(length)] @ v.T
    x = np.pad(np.tanh(field), ((1, 1), (0, 0)))
    while True:
        for sites in (range(1, length + 1), range(length, 0, -1)):
            before = x.copy()
            for i in sites:
                x[i] = np.tanh(beta * (w @ (x[i - 1] + x[i + 1])) + field[i - 1])
        if np.sqrt(((x - before) ** 2).sum() / field.size) < 1e-7:
            return x[1:-1]


def window(pssm, half):
    """The inputs of equation 4."""
    u = np.zeros((len(pssm), 2 * half + 1, 21))
    for i in range(len(pssm)):
        for m in range(-half, half + 1):
            inside = 0 <= i + m < len(pssm)
            u[i, m + half, :20] = pssm[i + m] if inside else 0
            u[i, m + half, 20] = m == 0 or not inside
    return u.reshape(len(pssm), -1)


def outputs(model, pssm):
    """Equation 6, averaged over the ensemble, with a model's trained weights and networks drawn afresh."""
    recipe, [stage] = model.recipe, model.stages
    total = window(pssm, max(recipe.window, recipe.rwco_window)) @ stage.linear
    for member in range(recipe.networks):
        unit, lane = np.divmod(stage.network.columns.reshape(recipe.networks, -1)[member], LANES)
        weights = stage.network.shares[unit, : recipe.outputs, lane]
        total += states(*matrices(recipe, member), pssm, recipe.alpha, recipe.beta) @ weights
    return total
