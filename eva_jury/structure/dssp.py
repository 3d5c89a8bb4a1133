"""Secondary structure from a backbone, by the method of Kabsch and Sander (1983) with the priorities of DSSP 4.

Departure: DSSP 4's polyproline state is not assigned. It only ever replaces coil, and would count as coil.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.jit import kernel
from eva_jury.core.states import COIL, EIGHT, HELIX, STRAND, UNKNOWN, States
from eva_jury.structure.neighbours import Coordinates, Pairs, close_pairs

Integers = NDArray[np.int64]

N, CA, C, O = range(4)  # noqa: E741
_MAX_PEPTIDE_BOND = 2.5  # Å

_HELIX_3, _HELIX_5, _BRIDGE, _TURN, _BEND = map(EIGHT.index, "GIBTS")
_BOND_REACH = 9.0  # Å between Cα atoms
_COUPLING = 27.888  # kcal Å / mol
_MAX_ENERGY, _MIN_ENERGY = -0.5, -9.9
_BEND_COSINE = math.cos(math.radians(70))
_PARALLEL, _ANTIPARALLEL = 1, -1  # the step along the second strand


def assign(backbone: Coordinates, proline: NDArray[np.bool_], chain: Integers) -> States:
    """Eight states for all residues of a model at once, so that sheets between chains count.

    `backbone` has the shape (residues, 4, 3), for N, CA, C and O; `chain` numbers each residue's chain.
    A residue that lacks one of the four atoms, given as NaN, is UNKNOWN.
    """
    states = np.full(len(backbone), UNKNOWN, np.uint8)
    complete = np.isfinite(backbone).all(axis=(1, 2))
    atoms = backbone[complete]
    stretch = stretches(atoms, chain[complete])
    pairs = close_pairs(atoms[:, CA], _BOND_REACH)
    acceptors = np.full((len(atoms), 2), -1)
    _find_bonds(atoms, proline[complete], pairs, acceptors, np.full(acceptors.shape, _MAX_ENERGY))
    found = np.full(len(atoms), COIL, np.uint8)
    _mark_sheets(_ladders(pairs, acceptors, stretch), found)
    _mark_helices(acceptors, stretch, found)
    _mark_bends(atoms, stretch, found)
    states[complete] = found
    return states


def stretches(atoms: Coordinates, chain: Integers) -> Integers:
    """Each residue's number of the unbroken stretch of chain that it lies in."""
    linked = np.ones(len(atoms), bool)
    linked[1:] = (np.linalg.norm(atoms[1:, N] - atoms[:-1, C], axis=1) <= _MAX_PEPTIDE_BOND) & (chain[1:] == chain[:-1])
    return np.cumsum(~linked)


@kernel
def _distance(atoms: Coordinates, residue: int, atom: int, x: float, y: float, z: float) -> float:
    place = atoms[residue, atom]
    return math.sqrt((place[0] - x) ** 2 + (place[1] - y) ** 2 + (place[2] - z) ** 2)


@kernel
def _energy(atoms: Coordinates, donor: int, acceptor: int) -> float:
    """The amide H lies 1 Å from N, along the previous residue's O→C direction."""
    x, y, z = atoms[donor, N, 0], atoms[donor, N, 1], atoms[donor, N, 2]
    on, cn = _distance(atoms, acceptor, O, x, y, z), _distance(atoms, acceptor, C, x, y, z)
    carbon, oxygen = atoms[donor - 1, C], atoms[donor - 1, O]
    length = _distance(atoms, donor - 1, O, carbon[0], carbon[1], carbon[2])
    x += (carbon[0] - oxygen[0]) / length
    y += (carbon[1] - oxygen[1]) / length
    z += (carbon[2] - oxygen[2]) / length
    oh, ch = _distance(atoms, acceptor, O, x, y, z), _distance(atoms, acceptor, C, x, y, z)
    if min(on, cn, oh, ch) < 0.5:
        return _MIN_ENERGY
    return max(float(np.rint(1000 * _COUPLING * (1 / on + 1 / ch - 1 / oh - 1 / cn))) / 1000, _MIN_ENERGY)


@kernel
def _find_bonds(
    atoms: Coordinates, proline: NDArray[np.bool_], pairs: Pairs, acceptors: Integers, energies: Coordinates
) -> None:
    """Keep each donor's two best acceptors; of two that are as good, the earlier."""
    for pair in range(len(pairs)):
        for side in range(2):
            donor, acceptor = int(pairs[pair, side]), int(pairs[pair, 1 - side])
            if donor == 0 or proline[donor] or acceptor == donor - 1:
                continue
            energy = _energy(atoms, donor, acceptor)
            for rank in range(2):
                kept, partner = energies[donor, rank], acceptors[donor, rank]
                if energy < kept or (energy == kept and acceptor < partner):
                    energies[donor, rank], acceptors[donor, rank] = energy, acceptor
                    energy, acceptor = kept, partner


@kernel
def _bonded(acceptors: Integers, donor: int, acceptor: int) -> bool:
    return bool(acceptors[donor, 0] == acceptor or acceptors[donor, 1] == acceptor)


@kernel
def _find_bridges(pairs: Pairs, acceptors: Integers, stretch: Integers, directions: Integers) -> None:
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1]
        if i < 1 or j < i + 3 or j + 1 >= len(acceptors):
            continue
        if stretch[i - 1] != stretch[i + 1] or stretch[j - 1] != stretch[j + 1]:
            continue
        if (_bonded(acceptors, i + 1, j) and _bonded(acceptors, j, i - 1)) or (
            _bonded(acceptors, j + 1, i) and _bonded(acceptors, i, j - 1)
        ):
            directions[pair] = _PARALLEL
        elif (_bonded(acceptors, i + 1, j - 1) and _bonded(acceptors, j + 1, i - 1)) or (
            _bonded(acceptors, j, i) and _bonded(acceptors, i, j)
        ):
            directions[pair] = _ANTIPARALLEL


@dataclass(slots=True)
class _Ladder:
    """Bridges from (first_i, first_j) to (last_i, last_j). i rises, and j moves in `direction`."""

    direction: int
    first_i: int
    first_j: int
    last_i: int
    last_j: int


def _ladders(pairs: Pairs, acceptors: Integers, stretch: Integers) -> list[_Ladder]:
    directions = np.zeros(len(pairs), np.int64)
    _find_bridges(pairs, acceptors, stretch, directions)
    bridges = directions.nonzero()
    ends: dict[tuple[int, int, int], _Ladder] = {}
    ladders = []
    for (i, j), direction in sorted(zip(pairs[bridges].tolist(), directions[bridges].tolist(), strict=True)):
        ladder = ends.pop((i - 1, j - direction, direction), None)
        if ladder is None:
            ladders.append(ladder := _Ladder(direction, i, j, i, j))
        ladder.last_i, ladder.last_j = i, j
        ends[i, j, direction] = ladder
    return _join_over_bulges(ladders, stretch)


def _join_over_bulges(ladders: list[_Ladder], stretch: Integers) -> list[_Ladder]:
    """Join ladders, given in the order of first_i, that skip at most one residue on a strand and four on the other."""
    joined: list[_Ladder] = []
    within_reach: list[_Ladder] = []
    for later in ladders:
        within_reach = [ladder for ladder in within_reach if later.first_i - ladder.last_i < 6]
        for ladder in within_reach:
            steps = later.first_i - ladder.last_i, (later.first_j - ladder.last_j) * ladder.direction
            if (
                ladder.direction == later.direction
                and steps[0] > 0
                and 0 <= min(steps) < 3
                and max(steps) < 6
                and stretch[ladder.last_i] == stretch[later.first_i]
                and stretch[ladder.last_j] == stretch[later.first_j]
            ):
                ladder.last_i, ladder.last_j = later.last_i, later.last_j
                break
        else:
            joined.append(later)
            within_reach.append(later)
    return joined


def _mark_sheets(ladders: list[_Ladder], states: States) -> None:
    for ladder in sorted(ladders, key=lambda ladder: ladder.last_i > ladder.first_i):  # E overwrites B
        state = STRAND if ladder.last_i > ladder.first_i else _BRIDGE
        low, high = sorted((ladder.first_j, ladder.last_j))
        states[ladder.first_i : ladder.last_i + 1] = states[low : high + 1] = state


@kernel
def _turns(acceptors: Integers, stretch: Integers, start: int, size: int) -> bool:
    return bool(stretch[start] == stretch[start + size] and _bonded(acceptors, start + size, start))


@kernel
def _mark_helices(acceptors: Integers, stretch: Integers, states: States) -> None:
    """Two turns in a row make a helix. H overwrites all; G needs a free stretch; I may overwrite H. Then turns."""
    for size, helix in ((4, HELIX), (3, _HELIX_3), (5, _HELIX_5)):
        for start in range(1, len(states) - size):
            if _turns(acceptors, stretch, start - 1, size) and _turns(acceptors, stretch, start, size):
                free = True
                for i in range(start, start + size):
                    free &= states[i] == COIL or states[i] == helix or (helix == _HELIX_5 and states[i] == HELIX)
                if free or helix == HELIX:
                    states[start : start + size] = helix
    for size in range(3, 6):
        for start in range(len(states) - size):
            if _turns(acceptors, stretch, start, size):
                for i in range(start + 1, start + size):
                    if states[i] == COIL:
                        states[i] = _TURN


def _mark_bends(atoms: Coordinates, stretch: Integers, states: States) -> None:
    if len(states) > 4:
        steps = atoms[2:, CA] - atoms[:-2, CA]
        lengths = np.linalg.norm(steps, axis=1)
        bent = (steps[:-2] * steps[2:]).sum(axis=1) < _BEND_COSINE * lengths[:-2] * lengths[2:]
        states[2:-2][bent & (stretch[:-4] == stretch[4:]) & (states[2:-2] == COIL)] = _BEND
