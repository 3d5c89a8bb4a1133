"""Observed structure from coordinates: pure functions on arrays."""
