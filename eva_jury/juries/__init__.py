"""Juries: pure functions from members' tracks to a verdict."""
