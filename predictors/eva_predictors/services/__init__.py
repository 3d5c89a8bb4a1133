"""Clients of the wwPDB, of RCSB's search and of prediction servers."""
