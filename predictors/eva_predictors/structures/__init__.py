"""From a PDB or mmCIF file to chains with observed structure. These modules load gemmi and numba."""
