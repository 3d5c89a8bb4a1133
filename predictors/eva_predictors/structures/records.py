"""A parsed entry's chains as Targets or, for a 3D model, as Predictions."""

from collections.abc import Iterator

import numpy as np

from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import Prediction, Record, Target
from eva_jury.core.states import COIL, EIGHT, STRAND, UNKNOWN, Floats, States, encode, reduce_states
from eva_jury.structure.contacts import beta_carbons, contacts
from eva_jury.structure.dssp import assign
from eva_predictors.chain_ids import chain_id
from eva_predictors.plugins import Document
from eva_predictors.structures.entries import Entry, gemmi_errors
from eva_predictors.structures.placing import place
from eva_predictors.structures.residues import CB, Chain, Model, first_model


def records(entry: Entry, document: Document) -> Iterator[Record | FormatError]:
    source = document.source.name
    with gemmi_errors(source):
        model = first_model(entry.structure)
    if model is None:
        raise FormatError(source, None, "no protein chain with coordinates")
    plddt = _plddt(entry, model)
    modelled = entry.modelled or plddt is not None
    if modelled and document.role == "observed" and not document.trust_models:
        reason = "its header says so" if entry.modelled else "it names no experiment, and its B-factors look like pLDDT"
        problem = f"a predicted model, not a solved structure ({reason}). Give it as a method, or pass --trust-models"
        raise FormatError(source, None, problem)
    letters = np.frombuffer(model.letters.encode(), "S1")
    try:
        states = assign(model.atoms[:, :CB], letters == b"P", model.stretch)
    except InputError as error:
        raise FormatError(source, None, str(error)) from error
    betas = beta_carbons(model.atoms, letters == b"G")

    for chain in model.chains:
        name = chain_id(entry.id, document.stem, chain.name, alone=len(model.chains) == 1, model=modelled)
        try:
            _check(model, chain, states[chain.rows])
            sequence, positions = place(model, chain)
            points = np.full((len(sequence), 3), np.nan)
            points[positions] = betas[chain.rows]
            cn, rwco = contacts(points)
        except InputError as error:
            yield FormatError(source, None, f"chain {chain.name or 'without an id'} is unusable: {error}")
            continue
        states8 = np.full(len(sequence), UNKNOWN, np.uint8)
        states8[positions] = _as_annotated(entry, model, chain, states[chain.rows])
        cn[states8 == UNKNOWN] = rwco[states8 == UNKNOWN] = np.nan
        if document.role == "predicted" or (modelled and document.role == "any"):
            reliability = None
            if plddt is not None:
                reliability = np.full(len(sequence), np.nan, np.float32)
                reliability[positions] = plddt[chain.rows]
                reliability[states8 == UNKNOWN] = np.nan
            yield Prediction(
                name,
                document.method,
                reduce_states(states8),
                reliability,
                sequence,
                states8=states8,
                from_eight=True,
                cn=cn,
                rwco=rwco,
                source=document.source,
            )
        elif modelled and document.role == "input":
            yield Target(name, sequence, source=document.source)
        else:
            yield Target(
                name,
                sequence,
                states8,
                eight_state=True,
                cn=cn,
                rwco=rwco,
                released=None if modelled else entry.released,
                annotations=entry.annotations,
                source=document.source,
            )


def _check(model: Model, chain: Chain, states: States) -> None:
    if (states == UNKNOWN).all():
        raise InputError("it has only C-alpha atoms or broken backbones, and DSSP needs N, CA, C and O")
    if (repeated := model.numbers[chain.rows][model.repeated[chain.rows]]).size:
        raise InputError(f"residue number {repeated[0]} is used twice; give each chain an id of its own")


def _plddt(entry: Entry, model: Model) -> Floats | None:
    """pLDDT from 0 to 1, which folding programs write in place of B-factors, on a scale to 1 or to 100.

    Their files often have no header. Such a file is known by an unbroken chain without a crystal, whose
    B-factors are fractions, or the same over each residue's atoms.
    """
    values = model.b_factors
    if not 0 <= values.min() <= values.max() <= 100 or not values.any():
        return None
    scale = 1 if values.max() <= 1 else 100
    if not entry.plddt:
        solved = entry.experiment or entry.id or entry.structure.cell.is_crystal()
        whole = all(model.numbers[c.rows][[0, -1]].tolist() == [1, c.rows.stop - c.rows.start] for c in model.chains)
        patterned = model.even_b or (scale == 1 and values.min() > 0)
        if solved or not (whole or entry.modelled) or not patterned or values.min() == values.max():
            return None
    return values / np.float32(scale)


def _as_annotated(entry: Entry, model: Model, chain: Chain, own: States) -> States:
    """The states that mkdssp wrote into the file, if it did. Its ranges do not tell B from E, so ours do."""
    if not entry.dssp:
        return own
    labels, states = model.labels[chain.rows], np.full_like(own, COIL)
    for first, last, state in entry.dssp.get(chain.label, []):
        states[(first <= labels) & (labels <= last)] = encode(state)
    return np.where((own == UNKNOWN) | ((states == STRAND) & (own == EIGHT.index("B"))), own, states)
