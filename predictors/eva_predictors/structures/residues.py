"""The protein residues of a structure's first model, as arrays."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import gemmi
import numpy as np
from numpy.typing import NDArray

from eva_jury.structure.dssp import CA, C, Integers, N, stretches
from eva_jury.structure.neighbours import Coordinates

CB = 4
_ATOMS = np.array([b"N", b"CA", b"C", b"O", b"CB"], "S8").view(np.uint64)
_POLYMER, _NON_POLYMER = 1, 2  # gemmi's entity types
_MIN_HETERO_CHAIN = 5  # a shorter peptide that is all HETATM is a ligand
_CAPS = {"ACE", "FOR", "NH2", "NME"}
_FORCE_FIELD_NAMES = {
    **dict.fromkeys(["HID", "HIE", "HIP", "HSD", "HSE", "HSP"], "H"),
    "CYX": "C",
    "CYM": "C",
    "ASH": "D",
    "GLH": "E",
    "LYN": "K",
}


@dataclass(frozen=True, slots=True)
class Chain:
    """`rows` are its rows of the Model. `full` is the file's own sequence of it, after `caps` leading caps, or ""."""

    name: str
    label: str
    rows: slice
    full: str
    caps: int


@dataclass(frozen=True, slots=True)
class Model:
    """A row per residue, chain after chain. `atoms` holds N, CA, C, O and CB, with NaN for each that is missing.

    `labels` is 0 where the file has no label_seq_id. `repeated` marks a number that its chain uses twice.
    `even_b` says that the backbone atoms of each residue share one B-factor.
    """

    chains: list[Chain]
    letters: str
    atoms: Coordinates
    stretch: Integers
    numbers: Integers
    labels: Integers
    repeated: NDArray[np.bool_]
    b_factors: NDArray[np.float32]
    even_b: bool


def first_model(structure: gemmi.Structure) -> Model | None:
    """None if there is no protein. The structure is used up."""
    del structure[1:]
    structure.remove_waters()
    structure.merge_chain_parts()
    parts = list(structure[0]) if len(structure) else []
    chain_names = [part.name for part in parts]
    for part in parts:
        part.name = ""  # FlatStructure refuses long ones
    residues = [residue for part in parts for residue in part]
    if not residues:
        return None
    flat = gemmi.FlatStructure(structure)
    flat.strings_as_numbers = False
    sizes = np.array([len(residue) for residue in residues])
    starts = sizes.cumsum() - sizes
    chain = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    places = flat.resnums[starts].astype(np.int64) * 256 + flat.icodes[starts] + (chain << 42)
    picks, doubled = _pick_atoms(flat, sizes)
    atoms = np.where(picks[..., None] < 0, np.nan, flat.pos[picks])
    atoms[~np.isfinite(atoms) | (abs(atoms) > 1e6)] = np.nan
    atoms[(atoms[:, N] == atoms[:, CA]).all(axis=1)] = np.nan  # a placeholder, such as all zeros

    # Of two residue types at one position, the first stands.
    rows = np.flatnonzero(np.isfinite(atoms[:, CA, 0]))
    rows = rows[np.diff(places[rows], prepend=-(1 << 62)) != 0]
    names = [name.decode() for name in flat.residue_names[starts[rows]].tolist()]
    kinds = flat.entity_type[starts[rows]]
    written_as_polymer = (kinds == _POLYMER) | ((flat.het_flags[starts[rows]] != ord("H")) & (kinds != _NON_POLYMER))
    protein = _in_protein(atoms[rows], chain[rows], names, written_as_polymer)
    if not len(rows := rows[protein]):
        return None

    parents = {modified.res_id.name: modified.parent_comp_id for modified in structure.mod_residues}
    entities = {entity.name: entity for entity in structure.entities}
    chains = []
    bounds = np.flatnonzero(np.diff(chain[rows], prepend=-1, append=-1)).tolist()
    for start, stop in pairwise(bounds):
        first, name = residues[rows[start]], chain_names[chain[rows[start]]]
        entity = entities.get(first.entity_id or name)
        full, caps = _full_sequence(entity.full_sequence if entity else [], parents)
        chains.append(Chain(name, first.subchain, slice(start, stop), full, caps))
    _, position, uses = np.unique(places[rows], return_inverse=True, return_counts=True)
    b_factors = flat.b_iso[picks[rows, : C + 1]]
    return Model(
        chains,
        letters=_spell([name for name, kept in zip(names, protein.tolist(), strict=True) if kept], parents),
        atoms=atoms[rows],
        stretch=stretches(atoms[rows], chain[rows]),
        numbers=flat.resnums[starts[rows]].astype(np.int64),
        labels=np.array([residues[row].label_seq or 0 for row in rows.tolist()]),
        repeated=doubled[rows] | (uses[position] > 1),
        b_factors=b_factors[:, CA],
        even_b=bool((b_factors == b_factors[:, :1]).all()),
    )


def _pick_atoms(flat: gemmi.FlatStructure, sizes: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """The first of each wanted atom in each residue, or -1; and the residues that are two far apart, run together."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    picks = np.full((len(sizes), len(_ATOMS)), -1)
    kinds, found = np.nonzero(_ATOMS[:, None] == flat.atom_names.view(np.uint64))
    picks[owner[found[::-1]], kinds[::-1]] = found[::-1]
    alphas = found[kinds == CA]
    firsts = picks[owner[alphas], CA]
    strays = (flat.altlocs[alphas] == flat.altlocs[firsts]) & (alphas != firsts)
    doubled = np.zeros(len(sizes), bool)
    for stray, first in zip(alphas[strays], firsts[strays], strict=True):
        doubled[owner[stray]] |= not np.allclose(flat.pos[stray], flat.pos[first], atol=3)
    return picks, doubled


def _in_protein(
    atoms: Coordinates, chain: Integers, names: list[str], written_as_polymer: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Amino acids of a polymer, and whatever is peptide-bonded to them. TER records are too often wrong to decide."""
    stretch = stretches(atoms, chain)
    amino_acid = np.array([bool(_letter(name)) for name in names], bool) | np.isfinite(atoms[:, [N, C], 0]).all(axis=1)
    anchored = np.bincount(stretch, amino_acid & written_as_polymer) > 0
    kept: NDArray[np.bool_] = (anchored | (np.bincount(stretch) >= _MIN_HETERO_CHAIN))[stretch]
    return kept


def _full_sequence(monomers: list[str], parents: dict[str, str]) -> tuple[str, int]:
    names = [monomer.partition(",")[0] for monomer in monomers]
    caps = int(bool(names) and names[0] in _CAPS)
    end = -1 if names and names[-1] in _CAPS else None
    return _spell(names[caps:end], parents), caps


def _spell(names: list[str], parents: dict[str, str]) -> str:
    letters = {name: _letter(parents.get(name, "")) or _letter(name) or "X" for name in set(names)}
    return "".join(map(letters.__getitem__, names))


@lru_cache(1024)
def _letter(name: str) -> str:
    """The letter of an amino acid, or of its parent; "" for anything else."""
    known = gemmi.find_tabulated_residue(name)
    if name not in _FORCE_FIELD_NAMES and known and known.is_amino_acid():
        return str(known.one_letter_code).strip().upper() or "X"
    return _FORCE_FIELD_NAMES.get(name, "")
