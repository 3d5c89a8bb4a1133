"""Small structures built from torsion angles, and their text as PDB or mmCIF."""

from typing import NamedTuple

import numpy as np
from Bio.SeqUtils import seq3

from eva_jury.core.records import Source
from eva_predictors.formats import coordinates
from eva_predictors.plugins import Document

ALPHA, THREE_TEN, PI, EXTENDED = (-57, -47), (-49, -26), (-57, -70), (-140, 135)
SEQUENCE = "MKVLADEWRQIYSTFN"
HELIX = "C" + "H" * 14 + "C"


class Atom(NamedTuple):
    name: str
    residue: str
    number: int
    xyz: tuple
    chain: str = "A"
    insertion: str = ""
    altloc: str = ""
    record: str = "ATOM"
    b: float = 20.0


def _next_atom(a, b, c, length, angle, torsion):
    angle, torsion = np.radians([angle, torsion])
    along = (c - b) / np.linalg.norm(c - b)
    normal = np.cross(b - a, along)
    normal /= np.linalg.norm(normal)
    across = np.cos(torsion) * np.cross(normal, along) + np.sin(torsion) * normal
    return c + length * (np.sin(angle) * across - np.cos(angle) * along)


def peptide(sequence=SEQUENCE, torsions=ALPHA, chain="A", shift=0.0):
    atoms = []
    n, alpha, c = np.array([[0, 0, 0], [1.458, 0, 0], [2.005, 1.424, 0]])
    angles = np.broadcast_to(torsions, (len(sequence), 2))  # one pair of phi and psi, or a pair for each residue
    for number, letter in enumerate(sequence, 1):
        psi, phi = angles[number - 1, 1], angles[number % len(sequence), 0]
        places = {"N": n, "CA": alpha, "C": c, "O": _next_atom(n, alpha, c, 1.231, 120.5, psi + 180)}
        if letter != "G":
            places["CB"] = _next_atom(c, n, alpha, 1.53, 110.5, -122.5)
        atoms += [Atom(name, seq3(letter).upper(), number, tuple(xyz + shift), chain) for name, xyz in places.items()]
        n_next = _next_atom(n, alpha, c, 1.329, 116.2, psi)
        alpha_next = _next_atom(alpha, c, n_next, 1.458, 121.7, 180)
        n, alpha, c = n_next, alpha_next, _next_atom(c, n_next, alpha_next, 1.525, 111.2, phi)
    return atoms


def changed(atoms, at, **fields):
    return [atom._replace(**fields) if atom.number == at else atom for atom in atoms]


def seqres(names, chain="A"):
    names = [seq3(name).upper() if len(name) == 1 else name for name in names]
    rows = [" ".join(names[start : start + 13]) for start in range(0, len(names), 13)]
    return "".join(f"SEQRES {number:3} {chain} {len(names):4}  {row}\n" for number, row in enumerate(rows, 1))


def pdb(atoms):
    return "".join(
        f"{a.record:6}{serial:5}  {a.name:3}{a.altloc:1}{a.residue:>3} {a.chain:1}{a.number:4}{a.insertion:1}   "
        f"{a.xyz[0]:8.3f}{a.xyz[1]:8.3f}{a.xyz[2]:8.3f}  1.00{a.b:6.2f}           {a.name[0]}\n"
        for serial, a in enumerate(atoms, 1)
    )


def mmcif(atoms, header="", label=None, first_label=1):
    """With no `label`, the label ids are `?`, as some programs write them."""
    columns = "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_entity_id"
    columns += " label_seq_id Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv auth_seq_id auth_asym_id"
    rows = [
        f"{a.record} {serial} {a.name[0]} {a.name} {a.altloc or '.'} {a.residue} "
        + (f"{label} 1 {a.number - atoms[0].number + first_label}" if label else "? ? ?")
        + f" {a.xyz[0]:.3f} {a.xyz[1]:.3f} {a.xyz[2]:.3f} 1 {a.b} {a.number} {a.chain}"
        for serial, a in enumerate(atoms, 1)
    ]
    return "\n".join(["data_made", header, "loop_", *(f"_atom_site.{name}" for name in columns.split()), *rows, ""])


def read(text, adapter=coordinates.adapter, role="observed", stem="file", trust_models=False):
    assert adapter.recognises(text)
    return list(adapter.read(Document(text, Source("file"), stem, "method", role, trust_models)))
