"""Scores and statistics: pure functions on arrays."""
